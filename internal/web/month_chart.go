package web

import (
	"strconv"

	"nightbook/internal/report"
)

// occupancyChart has a bar for each night of a month.
func (v *visit) occupancyChart(r report.Report) chart {
	columns := make([]column, len(r.Nights))
	for i, n := range r.Nights {
		columns[i] = column{
			Value: n.Occupied, Full: n.Capacity, Coming: n.Date > v.Today(),
			Title: v.Date(n.Date) + ": " + v.T("report.rooms_of", "Occupied", n.Occupied, "Capacity", n.Capacity),
		}
		if i%7 == 0 {
			columns[i].Label = strconv.Itoa(i + 1)
		}
	}
	return newChart(v.T("report.chart", "Month", v.Month(r.Dates.From), "Percent", r.Occupancy()), columns, [3]string{"0%", "50%", "100%"})
}
