package channels

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const (
	wholePrice = 100_00 // In hundredths of a per cent.
	maxMarkup  = 500_00
	minMarkup  = -90_00
)

// Rules shape what one connection is offered.
type Rules struct {
	Markup   int  // Added to every price, in hundredths of a per cent.
	MaxUnits int  // The most that it is offered on any night; zero is no cap.
	KeepLast bool // The last unit of a room is not offered, unless it is allotted to the connection.
	// SetAside is units that it alone may sell, by room. In those rooms it is
	// offered no others, and KeepLast does not apply.
	SetAside map[master.RoomID]int
	// ShareGuests tells it the guest and the total of each booking that it hears of.
	ShareGuests bool
}

func (r Rules) apply(room master.RoomID, state master.NightState) Values {
	v := Values{state.Rate, state.Available, state.Closed}
	if r.KeepLast && r.SetAside[room] == 0 && (state.Allotment == nil || state.Allotment.LastUnits > 0) {
		v.Available = max(0, v.Available-1)
	}
	if r.MaxUnits > 0 {
		v.Available = min(v.Available, r.MaxUnits)
	}
	v.Price = (v.Price*terms.Money(wholePrice+r.Markup) + wholePrice/2) / wholePrice
	return v
}

// GetRules returns a push connection's rules.
func GetRules(ctx context.Context, q master.Querier, c Connection) (Rules, error) {
	var r Rules
	err := q.QueryRow(ctx, `SELECT markup, max_units, keep_last, share_guests FROM pushers WHERE connection_id = $1`, c.ID).
		Scan(&r.Markup, &r.MaxUnits, &r.KeepLast, &r.ShareGuests)
	if err != nil {
		return r, orMissing(err)
	}
	r.SetAside, err = master.SetAsideFor(ctx, q, c.Property, c.ID)
	return r, err
}

// SharesGuests returns a push connection's [Rules.ShareGuests].
func SharesGuests(ctx context.Context, q master.Querier, id master.ConnectionID) (shares bool, err error) {
	err = q.QueryRow(ctx, `SELECT share_guests FROM pushers WHERE connection_id = $1`, id).Scan(&shares)
	return shares, orMissing(err)
}

// SetRules replaces a push connection's rules, and sends again what they change.
func SetRules(ctx context.Context, tx pgx.Tx, e *master.Editor, c Connection, r Rules) error {
	switch {
	case r.Markup < minMarkup || r.Markup > maxMarkup:
		return refusal.BadField("rules.markup_percent", "connection.bad_markup", "Least", minMarkup/100, "Most", maxMarkup/100)
	case r.MaxUnits < 0 || r.MaxUnits > 1<<16:
		return refusal.BadField("rules.max_units", "connection.bad_unit_cap")
	}
	old, err := GetRules(ctx, tx, c)
	if err != nil {
		return err
	}
	if err := e.SetAside(ctx, c.Seller(), r.SetAside); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE pushers SET markup = $2, max_units = $3, keep_last = $4, share_guests = $5 WHERE connection_id = $1`,
		c.ID, r.Markup, r.MaxUnits, r.KeepLast, r.ShareGuests)
	if err != nil {
		return err
	}
	var changed []Stream
	if r.Markup != old.Markup {
		changed = append(changed, Rates)
	}
	if r.MaxUnits != old.MaxUnits || r.KeepLast != old.KeepLast || !maps.Equal(r.SetAside, old.SetAside) {
		changed = append(changed, Counts)
	}
	return Resend(ctx, tx, c.ID, changed...)
}

// readSnapshot reads nights as a connection is offered them.
func readSnapshot(ctx context.Context, tx pgx.Tx, c Connection, since master.ChangeFilter) (Snapshot, error) {
	since.Connection = c.ID
	changes, err := master.ReadChanges(ctx, tx, since)
	s := Snapshot{Property: changes.Property, Today: changes.Today, Rooms: changes.Rooms}
	if err != nil || len(changes.Nights) == 0 {
		return s, err
	}
	rules, err := GetRules(ctx, tx, c)
	if err != nil {
		return s, err
	}
	for _, room := range slices.SortedFunc(maps.Keys(changes.Nights), master.RoomID.Compare) {
		for _, state := range changes.Nights[room] {
			values := rules.apply(room, state)
			if c.Property.IsZero() && s.Property.KeptFromApps {
				values = Values{Rate: terms.Rate{MinStay: 1}, Closed: true} // Its prices are none of an app's business.
			}
			s.Runs = AppendRun(s.Runs, Run{values, room, night.Span(state.Night, 1)})
		}
	}
	return s, nil
}

// AppendRun adds a run, joining it to the last if it carries on with the same values.
func AppendRun(runs []Run, r Run) []Run {
	if n := len(runs) - 1; n >= 0 && runs[n].Room == r.Room && runs[n].Dates.To == r.Dates.From && runs[n].Values == r.Values {
		runs[n].Dates.To = r.Dates.To
		return runs
	}
	return append(runs, r)
}

// Database can begin the read-only transactions in which snapshots are taken.
type Database interface {
	BeginTx(ctx context.Context, opts pgx.TxOptions) (pgx.Tx, error)
}

var snapshotTx = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}

// FullState returns every night of a property, as a connection is offered it.
func FullState(ctx context.Context, db Database, c Connection, property master.PropertyID) (s Snapshot, err error) {
	err = pgx.BeginTxFunc(ctx, db, snapshotTx, func(tx pgx.Tx) error {
		s, err = readSnapshot(ctx, tx, c, master.ChangeFilter{Property: property, CountsAfter: new(int64)})
		return err
	})
	return s, err
}
