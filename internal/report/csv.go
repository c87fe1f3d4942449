package report

import (
	"io"
	"strconv"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/terms"
)

// WriteCSV writes a row for the whole property, then one for each room, site and night.
// The cell of an amount that is not known is empty.
func (r Report) WriteCSV(w io.Writer, siteName func(id string) string) error {
	rows := [][]string{{
		"by", "name", "nights_sold", "nights_priced", "occupied", "capacity", "occupancy_percent", "currency",
		"revenue", "average_price", "cancellation_fees", "taxes", "commission", "owed", "nights_prepaid",
	}}
	amount := func(m terms.Money) string { return spreadsheet.Amount(int64(m), r.Property.Currency) }
	add := func(by, name string, f Figures) {
		revenue, average := amount(f.Revenue), ""
		if f.Unknown() {
			revenue = ""
		}
		if price := f.AveragePrice(); price != nil {
			average = amount(*price)
		}
		rows = append(rows, []string{
			by, name, strconv.Itoa(f.NightsSold), strconv.Itoa(f.NightsPriced), strconv.Itoa(f.Occupied), strconv.Itoa(f.Capacity),
			strconv.FormatFloat(f.Occupancy(), 'f', -1, 64), r.Property.Currency,
			revenue, average, amount(f.CancellationFees), amount(f.Taxes), amount(f.Commission), amount(f.Owed), strconv.Itoa(f.NightsPrepaid),
		})
	}
	add("property", spreadsheet.Text(r.Property.Name), r.Figures)
	for _, room := range r.Rooms {
		add("room", spreadsheet.Text(room.Name), room.Figures)
	}
	for _, site := range r.Sites {
		add("site", spreadsheet.Text(siteName(site.ID)), site.Figures)
	}
	for _, n := range r.Nights {
		add("night", n.Date.String(), n.Figures)
	}
	return spreadsheet.Write(w, rows)
}
