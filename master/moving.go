package master

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// The alerts for a site's entries that were taken for a spreadsheet's guests by
// their dates alone. Any of them could be a second guest.
const (
	TakenForGuest AlertKind = "taken_for_guest" // The site's booking, for a row that names no site.
	TakenForBlock AlertKind = "taken_for_block" // An unlabelled range, for the host's own block.
)

// Doubt adds nights to the one alert of that kind that an entry's seller has, so
// that a long sheet is one thing to look over.
func (e *Editor) Doubt(ctx context.Context, kind AlertKind, entry Stay, dates night.Range) error {
	a := Alert{
		Property: e.property.ID, Kind: kind, Room: entry.SoldRoom, Seller: Seller{entry.Seller, entry.Source},
		Subject: entry.SoldRoom.String(), Nights: entry.Nights.Within(dates).From(e.today()),
	}
	e.queue(raiseAlert+` + alerts.nights`, a.args()...) // The statement ends by setting the nights.
	return e.flush(ctx)
}

// Brought is a stay that was made before the property came here.
type Brought struct {
	Claim

	Kind   Kind
	Source string // Direct, or a site, whose connection may then [Editor.Adopt] it.
	Total  Money  // What a direct guest pays; zero if it is not known.
	// SameGuest names the sites' entries that already stand for it.
	SameGuest []StayID
}

// Bring records a stay that has been promised already, so it may have begun, and
// no rule of sale applies. It is refused only if somebody would be left without a bed.
func (e *Editor) Bring(ctx context.Context, b Brought) (Stay, error) {
	coming := b.Claim
	coming.Dates.From = max(b.Dates.From, e.today())
	stay, err := e.newStay(coming, b.Kind, Confirmed)
	if err = cmp.Or(e.property.CheckActive(), err, checkBetween("total", b.Total, 0, maxPrice)); err != nil {
		return Stay{}, err
	}
	if b.Dates.From < e.today().Add(-HorizonDays/2) {
		return Stay{}, BadField("check_in", "is more than a year ago")
	}
	stay.Dates, stay.Source = b.Dates, b.Source
	if b.Source != Direct {
		stay.SoldRoom, stay.Code, stay.Reference = stay.Room, b.Reference, ""
	} else if b.Total > 0 {
		stay.Prices = spread(b.Total/Money(b.Units), b.Dates.Len())
	}
	entries, err := e.sameGuest(ctx, b.SameGuest)
	if err != nil {
		return Stay{}, err
	}
	e.save(stay)
	e.recordStay(stay, "imported", "")
	members := append([]Stay{stay}, entries...)
	if len(entries) > 0 {
		if _, err := e.join(members); err != nil {
			return Stay{}, err
		}
	}
	c := changeOf(members...)
	c.keepGuests = true
	err = e.settle(ctx, c)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == HasStays {
		err = Refuse(NightsTaken, "%s has another guest on %s; check the room, the dates and the site, and if both guests are real, find one another room",
			e.rooms[b.Room].Name, nightList(refusal.Nights)).At("check_in")
	}
	return stay, err
}

// Supersede ends a brought stay in favour of its site's entry for the same guest,
// which takes over whatever was merged with it.
func (e *Editor) Supersede(ctx context.Context, brought, entry StayID) error {
	party, err := e.party(ctx, brought)
	if err != nil {
		return err
	}
	for _, s := range party {
		if s.ID == brought {
			s.State = Cancelled
			e.recordStay(s, "merged", "")
		}
		s.MergedInto = entry
		e.save(s)
	}
	return e.settle(ctx, changeOf(party...))
}

// Refer gives a site's entry the host's own number for the booking, where the feed has none.
func (e *Editor) Refer(ctx context.Context, entry StayID, reference string) error {
	stay, err := e.Stay(ctx, entry)
	if err = cmp.Or(err, CheckLine("reference", reference)); err != nil || stay.Code != "" || stay.Reference != "" || reference == "" {
		return err
	}
	stay.Reference = reference
	e.save(stay)
	return e.flush(ctx)
}

// spread divides an amount among nights. The first takes what is left over.
func spread(amount Money, nights int) []Money {
	prices := make([]Money, nights)
	for i := range prices {
		prices[i] = amount / Money(nights)
	}
	prices[0] += amount % Money(nights)
	return prices
}

// AsOne runs several changes and matches the cases to the overflow only after
// the last, so that a clash which one makes and the next ends is never a case.
func (e *Editor) AsOne(ctx context.Context, changes func() error) error {
	reviewed := map[StayID]bool{}
	e.putOff = func(more map[StayID]bool) { maps.Copy(reviewed, more) }
	err := changes()
	if e.putOff = nil; err != nil {
		return err
	}
	return e.refreshClashes(ctx, reviewed)
}

// CheckActive refuses a property whose host has left.
func (p Property) CheckActive() error {
	if p.Retired {
		return errLeft
	}
	return nil
}

var errLeft = Refuse(Conflict, "this account has left nightbook, so nothing can be added to it or sold")

// Retire closes every night of the property for good. Its stays remain.
func (e *Editor) Retire(ctx context.Context) error {
	holds, err := collect(ctx, e.tx, scanStay, selectLiveStays+` AND s.state = 'held'`, e.rooms.ids())
	if err != nil {
		return err
	}
	if len(holds) > 0 {
		return staysInTheWay(holds, "a room at %s is on hold for a guest; try again once the hold has ended", e.property.Name)
	}
	e.property.Retired = true
	e.queue(`UPDATE properties SET retired = true, takes_rescues = false WHERE id = $1`, e.property.ID)
	e.queue(`UPDATE nights SET closed = true, version = $2, rate_version = $2 WHERE room_id = ANY($1) AND night >= $3 AND NOT closed`,
		e.rooms.ids(), e.property.Version, e.property.Tonight(e.now))
	e.record(Line{Action: "property.retired"})
	return e.settle(ctx, change{rooms: e.rooms.ids(), nights: night.SetOf(e.property.Open)})
}

// Special is a run of nights that differ from their room in the same way.
type Special struct {
	NightValues

	Room  RoomID
	Dates night.Range
}

// SpecialNights lists the runs from a night on whose price, minimum stay or units
// are their own, or that the host has closed.
func SpecialNights(ctx context.Context, q Querier, property PropertyID, from night.Night) ([]Special, error) {
	return collect(ctx, q, func(row pgx.Row) (s Special, err error) {
		err = row.Scan(&s.Room, &s.Dates.From, &s.Dates.To, &s.Price, &s.MinStay, &s.Units, &s.Closed)
		return s, err
	}, `
		SELECT room_id, lower(run), upper(run), price, min_stay, units, closed FROM (
			SELECT n.room_id, unnest(range_agg(daterange(night, night + 1))) AS run, own.*
			FROM rooms r JOIN properties p ON p.id = r.property_id JOIN nights n ON n.room_id = r.id AND n.night >= $2,
				LATERAL (SELECT nullif(n.price, r.price) AS price, nullif(n.min_stay, r.min_stay) AS min_stay,
					nullif(n.units, r.units) AS units, nullif(n.closed AND NOT p.retired, false) AS closed) own
			WHERE r.property_id = $1 AND num_nonnulls(own.price, own.min_stay, own.units, own.closed) > 0
			GROUP BY n.room_id, own.price, own.min_stay, own.units, own.closed) runs
		ORDER BY room_id, run`, property, from)
}

// RoomNames returns the names of a property's rooms, the deleted ones too.
func RoomNames(ctx context.Context, q Querier, property PropertyID) (map[RoomID]string, error) {
	names := map[RoomID]string{}
	var id RoomID
	var name string
	rows, _ := q.Query(ctx, `SELECT id, name FROM rooms WHERE property_id = $1`, property)
	_, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error {
		names[id] = name
		return nil
	})
	return names, err
}

// folded is a name in SQL, without what a reader overlooks.
const folded = `lower(regexp_replace(btrim(name), '\s+', ' ', 'g'))`

const likeName = folded + ` = (SELECT ` + folded + ` FROM (SELECT $1::text) given (name))`

// AccountsNamed returns the accounts with a name, in any case.
func AccountsNamed(ctx context.Context, q Querier, name string) ([]Account, error) {
	return collect(ctx, q, scanAccount, `SELECT `+accountColumns+` FROM accounts WHERE `+likeName, name)
}

// PropertiesNamed returns an account's properties with a name, in any case. It stops at two.
func PropertiesNamed(ctx context.Context, q Querier, account AccountID, name string) ([]Property, error) {
	if name == "" {
		return Properties(ctx, q, Scope{Account: account}, Page[Property]{Limit: 2})
	}
	return collect(ctx, q, scanProperty,
		`SELECT `+propertyColumns+` FROM properties p WHERE `+likeName+` AND account_id = $2 AND deleted_at IS NULL LIMIT 2`, name, account)
}

// SetLeaving starts or calls off an account's leaving, or with left completes it.
func SetLeaving(ctx context.Context, tx pgx.Tx, id AccountID, leaving, left bool) error {
	tag, err := tx.Exec(ctx, `
		UPDATE accounts SET leaving_at = CASE WHEN $2 THEN coalesce(leaving_at, nightbook_now()) END, left_at = CASE WHEN $3 THEN nightbook_now() END,
			is_default = is_default AND NOT $3
		WHERE id = $1 AND left_at IS NULL AND (leaving_at IS NOT NULL OR NOT $3)`, id, leaving, left)
	if err == nil && tag.RowsAffected() == 0 {
		return Refuse(Conflict, "the account has left already, or its leaving has been called off")
	}
	return err
}

// checkStaying refuses an account that has left, and keeps it from leaving until tx ends.
func checkStaying(ctx context.Context, tx pgx.Tx, id AccountID) error {
	account, err := scanAccount(tx.QueryRow(ctx, `SELECT `+accountColumns+` FROM accounts WHERE id = $1 FOR SHARE`, id))
	if err == nil && account.Left != nil {
		return errLeft
	}
	return err
}
