package casereport

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/terms"
)

var (
	countColumns = []string{
		"cases", "possible", "open", "deadlines_met", "deadlines_missed", "housed",
		"median_minutes_to_bed", "p90_minutes_to_bed", "longest_minutes_to_bed", "cost_unknown",
	}
	costColumns = []string{"currency", "cost", "host_share", "platform_share"}
)

// WriteCSV writes a row for all the cases, one for each part, and one for each kind that is left out.
// Costs in a further currency take a row of their own with no counts, so that no count is there twice.
func (n Numbers) WriteCSV(w io.Writer, siteName func(id string) string) error {
	rows := [][]string{slices.Concat([]string{"by", "name", "id"}, countColumns, costColumns)}
	add := func(by, name, id string, f Figures) {
		head, counts := []string{by, name, id}, countCells(f)
		if len(f.Costs) == 0 {
			rows = append(rows, slices.Concat(head, counts, make([]string, len(costColumns))))
		}
		for _, c := range f.Costs {
			rows = append(rows, slices.Concat(head, counts, costCells(c)))
			counts = make([]string, len(countColumns))
		}
	}
	add("all", "", "", n.Figures)
	for _, p := range n.Nights {
		add("night", p.Key.String(), "", p.Figures)
	}
	for _, p := range n.Sites {
		add("site", spreadsheet.Text(siteName(p.Key)), p.Key, p.Figures)
	}
	for _, p := range n.Causes {
		add("cause", string(p.Key), "", p.Figures)
	}
	for _, p := range n.Outcomes {
		add("outcome", cmp.Or(string(p.Key), "open"), "", p.Figures)
	}
	for _, p := range n.Hosts {
		add("host", spreadsheet.Text(p.Key.Name), p.Key.ID.String(), p.Figures)
	}
	for _, p := range n.Properties {
		add("property", spreadsheet.Text(p.Key.Name), p.Key.ID.String(), p.Figures)
	}
	leftOut := func(name string, cases int) {
		rest := make([]string, len(countColumns)+len(costColumns)-1)
		rows = append(rows, append([]string{"left_out", name, "", strconv.Itoa(cases)}, rest...))
	}
	leftOut("false_alarms", n.LeftOut.FalseAlarms)
	leftOut("unconfirmed", n.LeftOut.Unconfirmed)
	leftOut("joined", n.LeftOut.Joined)
	leftOut("reviews", n.LeftOut.Reviews)
	return spreadsheet.Write(w, rows)
}

func countCells(f Figures) []string {
	minutes := func(d time.Duration) string {
		if f.Housed() == 0 {
			return ""
		}
		return strconv.FormatFloat(d.Minutes(), 'f', 1, 64)
	}
	return []string{
		strconv.Itoa(f.Cases), strconv.Itoa(f.Possible), strconv.Itoa(f.Open), strconv.Itoa(f.Met), strconv.Itoa(f.Missed), strconv.Itoa(f.Housed()),
		minutes(f.MedianToBed()), minutes(f.SlowToBed()), minutes(f.LongestToBed()), strconv.Itoa(f.CostUnknown),
	}
}

func costCells(c Cost) []string {
	amount := func(m terms.Money) string { return spreadsheet.Amount(int64(m), c.Currency) }
	return []string{c.Currency, amount(c.Total()), amount(c.Host), amount(c.Platform)}
}
