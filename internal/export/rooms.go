package export

import (
	"context"
	"slices"
	"strconv"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/internal/bill"
	"nightbook/internal/importer"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
)

const roomHeadings = `property town phone timezone currency latitude longitude takes_rescues refuse_unchecked
	room price sleeps units min_stay grade features contains site link by_hand ignore_blocks end_is_last_night ` + importer.FeedURLColumn + `
	included_guests extra_guest_price max_stay notice_days cut_off preparation_nights unit_names
	taxes stay_discounts cancellation_terms legal_name address gstin last_invoice_series kept_from_apps`

// rooms adds a row for each link, or for a room or a property that has none.
func (x *exporter) rooms(ctx context.Context, p master.Property, rooms []master.Room, named map[master.RoomID]string) error {
	listings, err := x.feeds.Listings(ctx, x.q, channels.Filter{Scope: master.Scope{Property: p.ID}})
	if err != nil {
		return err
	}
	propertyTerms, err := x.propertyTermCells(ctx, p)
	if err != nil {
		return err
	}
	addRow := func(room, link, roomTerms []string) {
		x.add(importer.RoomsFile, propertyCells(p), room, link, roomTerms, propertyTerms)
	}
	noLink := blank(linkCells(feed.Listing{}))
	if len(rooms) == 0 {
		addRow(blank(roomCells(master.Room{}, named, p.Currency)), noLink, blank(roomTermCells(master.Room{}, p.Currency)))
	}
	for _, r := range rooms {
		room, roomTerms := roomCells(r, named, p.Currency), roomTermCells(r, p.Currency)
		own := slices.DeleteFunc(slices.Clone(listings), func(l feed.Listing) bool { return l.Room != r.ID })
		if len(own) == 0 {
			addRow(room, noLink, roomTerms)
		}
		for _, l := range own {
			addRow(room, linkCells(l), roomTerms)
		}
	}
	return nil
}

func blank(cells []string) []string { return make([]string, len(cells)) }

func propertyCells(p master.Property) []string {
	degrees := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	return []string{
		spreadsheet.Text(p.Name), spreadsheet.Text(p.Town), spreadsheet.Text(p.Phone), p.Timezone, p.Currency, ifSet(p.Latitude, degrees), ifSet(p.Longitude, degrees),
		spreadsheet.YesNo(p.TakesRescues), spreadsheet.YesNo(p.RefuseUnchecked),
	}
}

func roomCells(r master.Room, named map[master.RoomID]string, currency string) []string {
	var inside []string
	for _, id := range r.Contains {
		inside = append(inside, named[id])
	}
	return []string{
		spreadsheet.Text(named[r.ID]), major(r.Price, currency), strconv.Itoa(r.Sleeps), strconv.Itoa(r.Units), strconv.Itoa(r.MinStay),
		strconv.Itoa(r.Grade), listCell(r.Features), listCell(inside),
	}
}

func linkCells(l feed.Listing) []string {
	return []string{
		spreadsheet.Text(l.Site), l.Link.Reveal(), spreadsheet.YesNo(l.Kind == manual.Kind), spreadsheet.YesNo(l.IgnoreBlocks), spreadsheet.YesNo(l.EndIsLastNight), l.FeedURL,
	}
}

func roomTermCells(r master.Room, currency string) []string {
	return []string{
		unlessZero(r.IncludedGuests, strconv.Itoa), unlessZero(r.ExtraGuestPrice, inCurrency(currency)), unlessZero(r.MaxStay, strconv.Itoa),
		unlessZero(r.Notice.Days, strconv.Itoa), r.Notice.CutOff, unlessZero(r.PreparationNights, strconv.Itoa), listCell(r.UnitNames),
	}
}

func (x *exporter) propertyTermCells(ctx context.Context, p master.Property) ([]string, error) {
	issuer, err := bill.GetIssuer(ctx, x.q, p.ID)
	if err != nil {
		return nil, err
	}
	series, err := bill.LastSeries(ctx, x.q, p.ID, issuer.GSTIN)
	return []string{
		importer.TaxesCell(p.Taxes, p.Currency), importer.DiscountsCell(p.StayDiscounts), importer.CancellationCell(p.Cancellation),
		spreadsheet.Text(issuer.LegalName), spreadsheet.Text(issuer.Address), spreadsheet.Text(issuer.GSTIN), unlessZero(series, bill.Series.String),
		spreadsheet.YesNo(p.KeptFromApps),
	}, err
}
