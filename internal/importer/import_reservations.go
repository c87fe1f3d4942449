package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// codedRows is one reservation in a download: a row for each room.
type codedRows struct {
	site, code string
	distinct   bool // No other site gives codes of that form.
	rows       []*downloadRow
}

// downloadRow is one room of a reservation.
type downloadRow struct {
	Booking

	said   master.Download
	rooms  []master.RoomID // Those that it may be in, the likeliest first.
	noRoom error           // Why its room is not known, which matters only if its stay is not.
	stay   master.StayID
}

func codeKey(site, code string) string { return site + " " + strings.ToUpper(code) }

func (r *codedRows) cancelled() bool {
	return !slices.ContainsFunc(r.rows, func(row *downloadRow) bool { return !row.Cancelled })
}

// reservationsOf groups each file's rows by their codes. A row for nights on which its reservation
// fills the listing already speaks of that stay again, as when two downloads are pasted together.
func (d *downloadImport) reservationsOf(bookings []Booking) (all []*codedRows) {
	type inFile struct {
		sheet *sheet
		code  string
	}
	latest := map[inFile]*codedRows{}
	for _, b := range bookings {
		key, row := inFile{b.sheet, codeKey(b.Source, b.Reference)}, d.readDownloadRow(b)
		if latest[key] == nil || d.hasNoPlaceFor(latest[key], row) {
			latest[key] = &codedRows{site: b.Source, code: b.Reference, distinct: d.Feeds.Sites.Issuer(b.Reference) == b.Source}
			all = append(all, latest[key])
		}
		latest[key].rows = append(latest[key].rows, row)
	}
	for _, r := range all {
		if !slices.ContainsFunc(d.here.ofReservation(r), func(s master.Stay) bool { return s.Units > 1 }) {
			r.splitUnits()
		}
		r.spreadAmounts()
	}
	return all
}

// mostUnitsApart is the most units of a row that become a stay each.
const mostUnitsApart = 20

// splitUnits gives each unit a row of its own, since a feed has an entry for each. The first keeps the amounts and the party.
func (r *codedRows) splitUnits() {
	var rows []*downloadRow
	for _, row := range r.rows {
		rows = append(rows, row)
		if row.Units > mostUnitsApart && len(row.rooms) < 2 {
			continue
		}
		for ; row.Units > 1; row.Units-- {
			more := *row
			more.Units, more.said.SiteAmounts, more.said.Guest.Party = 1, master.SiteAmounts{}, 0
			rows = append(rows, &more)
		}
	}
	r.rows = rows
}

func (m *propertyImport) readDownloadRow(b Booking) *downloadRow {
	room, err := m.roomNamed("room", b.Room)
	row := &downloadRow{Booking: b, rooms: m.roomsOf(b), noRoom: err}
	row.said = master.Download{StayDetails: b.StayDetails, Site: b.Source, Code: b.Reference, Room: room.ID, Dates: b.Dates}
	if !b.Cancelled {
		f := m.readFacts(b)
		row.said.Guest.Email, row.said.SiteAmounts = f.Email, master.SiteAmounts{Total: f.Total, Payout: f.Payout, Commission: f.Commission}
	}
	if b.Dates.To < night.At(m.now.Add(-m.GuestRetention), time.UTC) { // Such a guest has been erased, or is about to be.
		row.said.StayDetails = master.StayDetails{Guest: b.Guest.Anonymous()}
	}
	return row
}

// spreadAmounts shares each row's amounts with the rooms after it that have none, and would leave the balance unknown.
func (r *codedRows) spreadAmounts() {
	rest := slices.DeleteFunc(slices.Clone(r.rows), func(row *downloadRow) bool { return row.Cancelled })
	for len(rest) > 1 {
		n := 1
		for n < len(rest) && rest[n].said.SiteAmounts == (master.SiteAmounts{}) {
			n++
		}
		spreadByNights(rest[:n])
		rest = rest[n:]
	}
}

func spreadByNights(rooms []*downloadRow) {
	whole := rooms[0].said.SiteAmounts
	payout, commission := orZero(whole.Payout), orZero(whole.Commission)
	weights := make([]terms.Money, len(rooms))
	for i, row := range rooms {
		weights[i] = terms.Money(row.Dates.Len() * row.Units)
	}
	// The total is made from its parts, so that rounding never puts them above it.
	payouts, commissions := payout.Spread(weights), commission.Spread(weights)
	rests := (orZero(whole.Total) - payout - commission).Spread(weights)
	ifGiven := func(whole *terms.Money, part terms.Money) *terms.Money {
		if whole == nil {
			return nil
		}
		return &part
	}
	for i, row := range rooms {
		row.said.SiteAmounts = master.SiteAmounts{
			Total:  ifGiven(whole.Total, payouts[i]+commissions[i]+rests[i]),
			Payout: ifGiven(whole.Payout, payouts[i]), Commission: ifGiven(whole.Commission, commissions[i]),
		}
	}
}

// pairWith gives each row the reservation's stay that is most like it. It returns the standing ones that no row has.
func (r *codedRows) pairWith(stays []master.Stay) []master.Stay {
	stays = slices.Clone(stays)
	for _, fits := range []func(*downloadRow, master.Stay) bool{
		func(row *downloadRow, s master.Stay) bool {
			return s.Live() != row.Cancelled && row.isIn(s) && row.Dates == s.Dates
		},
		func(row *downloadRow, s master.Stay) bool { return s.Live() != row.Cancelled && row.isIn(s) },
		func(row *downloadRow, s master.Stay) bool { return s.Live() && row.isIn(s) },
		func(row *downloadRow, s master.Stay) bool { return len(r.rows) > 1 && row.isIn(s) },
		func(_ *downloadRow, s master.Stay) bool { return s.Live() },
		func(*downloadRow, master.Stay) bool { return true },
	} {
		for _, row := range r.rows {
			if i := slices.IndexFunc(stays, func(s master.Stay) bool { return fits(row, s) }); i >= 0 && row.stay.IsZero() {
				row.stay = stays[i].ID
				stays = slices.Delete(stays, i, i+1)
			}
		}
	}
	return slices.DeleteFunc(stays, func(s master.Stay) bool { return !s.Live() })
}

// isIn reports whether nothing in the row says that the stay is in the wrong room. A guest who was moved here stays moved.
func (row *downloadRow) isIn(s master.Stay) bool {
	return row.noRoom != nil || row.said.Room == s.SoldRoom || row.said.Room == s.Room
}

func (m *propertyImport) cancelledKey(site, code string) []byte {
	return m.Box.Fingerprint(fmt.Append(nil, "cancelled ", codeKey(site, code)))
}

// rememberCancelled stores which reservations are cancelled, so that an older file cannot add
// them. It returns the keys of all that are.
func (m *propertyImport) rememberCancelled(ctx context.Context, reservations []*codedRows) (map[string]bool, error) {
	var keys [][]byte
	for _, r := range reservations {
		if r.cancelled() {
			keys = append(keys, m.cancelledKey(r.site, r.code))
		}
	}
	rows, _ := m.tx.Query(ctx, `
		WITH added AS (INSERT INTO imported_rows (property_id, key) SELECT $1, unnest($2::bytea[]) ON CONFLICT DO NOTHING RETURNING key)
		SELECT key FROM added UNION ALL SELECT key FROM imported_rows WHERE property_id = $1 AND stay_id IS NULL`, m.property.ID, keys)
	cancelled := map[string]bool{}
	var key []byte
	_, err := pgx.ForEachRow(rows, []any{&key}, func() error {
		cancelled[string(key)] = true
		return nil
	})
	return cancelled, err
}
