package web

import "fmt"

// The plot's top and height, in pixels, and its left edge as a percentage. Widths are
// percentages too, so that the chart fits any screen while its labels keep their size.
const (
	plotTop, plotHeight = 8, 120
	plotLeft            = 11.0
)

// chart is upright bars, as parts/chart.html draws them.
type chart struct {
	Description string // For somebody who cannot see it.
	Bars        []chartBar
	Rules       []chartRule
}

// column is what one bar shows.
type column struct {
	Value, Full int    // Full would reach the top of the plot.
	Title       string // The value in words.
	Label       string // Goes below it. Few bars have room for one.
	Coming      bool   // Its nights are still to come.
}

type chartBar struct {
	column

	X, Middle, Width string
	Y, Height        int
}

// chartRule is a level line across the plot.
type chartRule struct {
	Label string
	Y     int
}

func percentage(n float64) string { return fmt.Sprintf("%.2f%%", n) }

// newChart takes as its scale the labels of the plot's foot, middle and top.
func newChart(description string, columns []column, scale [3]string) chart {
	c := chart{Description: description}
	for i, label := range scale {
		c.Rules = append(c.Rules, chartRule{label, plotTop + plotHeight - plotHeight*i/2})
	}
	step := (100 - plotLeft) / float64(len(columns))
	for i, col := range columns {
		left := plotLeft + step*float64(i)
		b := chartBar{column: col, X: percentage(left + step*.12), Middle: percentage(left + step/2), Width: percentage(step * .76)}
		if col.Value > 0 {
			b.Height = max(2, plotHeight*col.Value/col.Full)
		}
		b.Y = plotTop + plotHeight - b.Height
		c.Bars = append(c.Bars, b)
	}
	return c
}
