package web

import (
	"fmt"

	"nightbook/internal/report"
	"nightbook/master/night"
)

// The plot's top and height, in pixels, and its left edge as a percentage. Widths are
// percentages too, so that the chart fits any screen while its labels keep their size.
const (
	plotTop, plotHeight = 8, 120
	plotLeft            = 11.0
)

// chart is the bars of each night's occupancy.
type chart struct {
	Bars  []chartBar
	Rules []chartRule
}

type chartBar struct {
	report.Night

	X, Middle, Width string
	Y, Height        int
	Day              int  // Of the month, on the bars that are labelled.
	Coming           bool // The night is still to come.
}

// chartRule is a level line across the plot.
type chartRule struct{ Percent, Y int }

func occupancyChart(nights []report.Night, today night.Night) (c chart) {
	for _, percent := range []int{0, 50, 100} {
		c.Rules = append(c.Rules, chartRule{percent, plotTop + plotHeight*(100-percent)/100})
	}
	step := (100 - plotLeft) / float64(len(nights))
	across := func(percent float64) string { return fmt.Sprintf("%.2f%%", percent) }
	for i, n := range nights {
		left := plotLeft + step*float64(i)
		b := chartBar{Night: n, X: across(left + step*.12), Middle: across(left + step/2), Width: across(step * .76), Coming: n.Date > today}
		if n.Occupied > 0 {
			b.Height = max(2, plotHeight*n.Occupied/n.Capacity)
		}
		b.Y = plotTop + plotHeight - b.Height
		if i%7 == 0 {
			b.Day = i + 1
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}
