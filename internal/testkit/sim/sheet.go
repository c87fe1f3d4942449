package sim

import (
	"context"
	"fmt"
	"slices"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/night"
)

// oneImportIn is how rare a run with a spreadsheet is: about one in six host-months.
const oneImportIn = 10

// sheet is the host's spreadsheet of bookings.
type sheet struct {
	first bool // It is imported before any site is connected.
	rows  []*row
}

// row has the room and the dates of a site's guest.
type row struct {
	name    string
	repeats *reservation // That guest, unless the row is somebody else.
}

// planImport has some hosts import a sheet, before connecting or while trading. The
// partner is left out, since its audit knows a direct booking by its stay, and so are no-shows.
func (r *run) planImport() {
	if !r.oneIn(oneImportIn) && !r.AlwaysImports || r.Partner != (PartnerFaults{}) || r.Prepares {
		return
	}
	if r.sheet.first = r.oneIn(3); r.sheet.first {
		r.reserveOnSite(guest)
		return
	}
	r.after(tradeFor/2+r.upTo(tradeFor/2), r.importSheet)
}

func (r *run) importFirst(ctx context.Context) error {
	if !r.sheet.first {
		return nil
	}
	return r.importSheet(ctx)
}

// importSheet imports a row for each of one or two of the sites' guests.
func (r *run) importSheet(ctx context.Context) error {
	known := slices.DeleteFunc(slices.Clone(r.ledger), func(v *reservation) bool {
		return v.purpose != guest || v.listing == nil || v.rehoused() || v.dates.To <= r.today() ||
			!r.sheet.first && !night.SetOf(v.dates).From(r.today()).Minus(v.told).Empty()
	})
	order := r.rand.Perm(len(known))
	for _, i := range order[:min(len(order), 1+r.rand.IntN(2))] {
		if err := r.importRow(ctx, known[i]); err != nil {
			return err
		}
	}
	return nil
}

// importRow imports a site's guest again, or another guest of the host's own on the
// same dates. A row that is left out is reported to the host, and is no guest.
func (r *run) importRow(ctx context.Context, like *reservation) error {
	entered := &row{name: fmt.Sprint("Diary guest ", like.number)}
	site, reference := master.Direct, fmt.Sprint("DIARY-", like.number)
	if !r.oneIn(3) {
		entered.repeats, site = like, like.listing.id
		if like.listing.codes && r.oneIn(2) {
			reference = like.code()
		}
	}
	headings := "Property,Room,Check-in,Check-out,Guest,Reference"
	cells := fmt.Sprintf("%s,%s,%s,%s,%s,%s", r.houseName(), like.room.name, like.dates.From, like.dates.To, entered.name, reference)
	if r.oneIn(2) {
		headings, cells = headings+",Site", cells+","+site
	}
	report, err := r.importFile(ctx, headings+"\n"+cells+"\n")
	if err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		r.count(RefusedRows, 1, "%s: %v", cells, report.Problems)
		return nil
	}
	r.count(ImportedRows, 1, "%s; repeats guest %d: %t", cells, like.number, entered.repeats != nil)
	r.sheet.rows = append(r.sheet.rows, entered)
	if entered.repeats == nil {
		r.sold(r.ledger.add(reservation{purpose: guest, room: like.room, dates: like.dates, told: night.SetOf(like.dates), fromSheet: true}))
	}
	return nil
}

func (r *run) importFile(ctx context.Context, text string) (importer.Report, error) {
	if err := r.wake(ctx); err != nil {
		return importer.Report{}, err
	}
	im, err := r.daemon.PlanImport(ctx, account.Admin, []importer.File{{Name: "bookings.csv", Data: []byte(text)}}, importer.Options{}, false)
	if err != nil {
		return importer.Report{}, err
	}
	err = r.daemon.Import(ctx, account.Admin, im, func() bool { return true })
	return im.Report, err
}

// rowOf returns the row whose guest a stay names, or nil.
func (r *run) rowOf(stay master.Stay) *row {
	for _, entered := range r.sheet.rows {
		if entered.name == stay.Guest.Name {
			return entered
		}
	}
	return nil
}
