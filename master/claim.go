package master

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Claim asks for nights directly. It gets all of them or none.
type Claim struct {
	StayDetails
	Pricing
	groupPlace

	Room  RoomID
	Dates night.Range
	Units int
	// Until is when a hold lapses, if a host has picked the time.
	Until *time.Time
	Waive terms.Waiver
	// OverrideAllotment takes nights that another seller may be selling.
	OverrideAllotment bool

	App       string // The booking app that is asking, if any.
	Reference string // The caller's own name for the stay.
	Shopper   string // The app's name for the person, for the cap on holds.
}

// newStay checks a claim and returns the stay that it would make.
func (e *Editor) newStay(c Claim, kind Kind, state State) (Stay, error) {
	room, err := e.rooms.get(c.Room)
	if err != nil {
		return Stay{}, err
	}
	err = cmp.Or(e.checkDates(c.Dates, e.tonight()), checkBetween("units", c.Units, 1, maxUnits), c.check(),
		CheckLine("reference", c.Reference), CheckLine("shopper", c.Shopper))
	if err != nil {
		return Stay{}, err
	}
	if c.App != "" {
		if err := e.property.refuseIfKept(night.SetOf(c.Dates)); err != nil {
			return Stay{}, err
		}
	}
	if len(room.Contains) > 0 && c.Units != 1 {
		return Stay{}, refusal.BadField("units", "room.container_is_one_unit")
	}
	var money StayMoney
	if kind == Booking {
		money.CancellationTerms = e.property.Cancellation
	}
	return Stay{
		StayMoney: money, ID: NewID[Stay](), Property: e.property.ID, Room: c.Room, Kind: kind, State: state, Dates: c.Dates,
		Nights: night.SetOf(c.Dates), Units: c.Units, StayDetails: c.StayDetails, Source: Direct, Created: e.now,
		App: c.App, Reference: c.Reference, Shopper: c.Shopper, Group: c.group, Follows: c.follows,
	}, nil
}

func (e *Editor) checkDates(dates night.Range, earliest night.Night) error {
	switch {
	case dates.Empty():
		return refusal.BadField("check_out", "stay.check_out_is_no_night")
	case dates.From < earliest:
		return refusal.BadField("check_in", "stay.check_in_passed", "Date", dates.From, "Today", e.today())
	case dates.To > e.property.Open.To:
		return refusal.BadField("check_out", "stay.beyond_horizon", "Last", e.property.Open.To, "Days", HorizonDays)
	}
	return nil
}

// take is the only way in which a direct stay gains nights. With one
// conditional UPDATE it adds what the stays in after need beyond what those in
// before already have, and it fails unless every row could give it. It returns
// the rates of after's room on the nights gained.
func (e *Editor) take(ctx context.Context, before, after []Stay, overrideAllotment bool, waive terms.Waiver) (terms.Rates, error) {
	stay := after[0]
	wanted := e.shortfall(before, after)
	var rooms []RoomID
	var nights []night.Night
	var more []int
	for at, units := range wanted {
		rooms, nights, more = append(rooms, at.room), append(nights, at.night), append(more, units)
	}
	rates := terms.Rates{}
	// A row that gives no unit is a containing room's, wanted for its price and
	// its closed flag. A block may lie on a closed, guarded or allotted night. The
	// subqueries hide how many rows there are, or the server would plan it afresh each time.
	e.queue(`
		UPDATE nights n SET version = $5,
			booked  = booked  + CASE $4 WHEN 'booked'  THEN w.more ELSE 0 END,
			held    = held    + CASE $4 WHEN 'held'    THEN w.more ELSE 0 END,
			blocked = blocked + CASE $4 WHEN 'blocked' THEN w.more ELSE 0 END
		FROM unnest((SELECT $1::uuid[]), (SELECT $2::date[]), (SELECT $3::int[])) w (room_id, night, more)
		WHERE n.room_id = w.room_id AND n.night = w.night
			AND (w.more = 0 OR w.more <= `+unsoldSQL+`)
			AND ($4 = 'blocked' OR NOT closed AND (w.more = 0 OR w.more <= CASE WHEN $6 THEN `+unguardedSQL+` ELSE `+leftSQL+` END))
		RETURNING n.room_id, n.night, n.price, n.min_stay`,
		rooms, nights, more, stay.column(), e.property.Version, overrideAllotment).Query(func(rows pgx.Rows) error {
		var at roomNight
		var r terms.Rate
		_, err := pgx.ForEachRow(rows, []any{&at.room, &at.night, &r.Price, &r.MinStay}, func() error {
			delete(wanted, at)
			if at.room == stay.Room {
				rates[at.night] = r
			}
			return nil
		})
		return err
	})
	if err := e.flush(ctx); err != nil {
		return nil, err
	}
	tooClose, err := e.takenFromPreparation(ctx, before, after, overrideAllotment)
	if err != nil {
		return nil, err
	}
	tooClose = e.waivePreparation(tooClose, waive)
	if len(wanted) == 0 && tooClose.Empty() {
		return rates, nil
	}
	if len(wanted) == 0 {
		return nil, refusePreparation(e.rooms[stay.Room], tooClose)
	}
	return nil, e.refuseTaken(ctx, stay.Room, nightsOf(wanted).Union(tooClose), wanted)
}

func nightsOf(units map[roomNight]int) night.Set {
	var nights []night.Night
	for at := range units {
		nights = append(nights, at.night)
	}
	return night.Collect(nights...)
}

// column names the count that the stay adds to.
func (s Stay) column() string {
	switch {
	case s.State == Held:
		return "held"
	case s.Kind == Block:
		return "blocked"
	default:
		return "booked"
	}
}

// shortfall returns the units that after needs beyond before, from tonight on,
// and a zero for each row of after's own room that before was not in.
func (e *Editor) shortfall(before, after []Stay) map[roomNight]int {
	coming := night.SetOf(e.property.Open).From(e.tonight())
	had := tally(e.rooms.uses(before), coming)
	wanted := map[roomNight]int{}
	for at, d := range tally(e.rooms.uses(after), coming) {
		if more := d.taken() - had[at].taken(); more > 0 {
			wanted[at] = more
		}
	}
	for _, s := range after {
		nights := s.Nights.Intersect(coming)
		for _, old := range before {
			if old.Room == s.Room {
				nights = nights.Minus(old.Nights)
			}
		}
		for n := range nights.All() {
			wanted[roomNight{s.Room, n}] += 0
		}
	}
	return wanted
}

// refuseTaken names the nights, and the sites' entries on them that are not
// known to be guests, since those may be the very guest who is being booked.
// Unmet is the units that each row would not give.
func (e *Editor) refuseTaken(ctx context.Context, room RoomID, nights night.Set, unmet map[roomNight]int) error {
	s, err := e.snapshot(ctx, []RoomID{room}, nights)
	if err != nil {
		return err
	}
	return s.refuseTaken(room, nights, unmet)
}

func (s *snapshot) refuseTaken(room RoomID, nights night.Set, unmet map[roomNight]int) error {
	refused := refusal.New(refusal.NightsTaken, "nights.not_available", "Room", s.rooms[room].Name, "Nights", nights)
	if left := s.leastLeft(room, unmet); left > 0 {
		refused = refusal.New(refusal.NightsTaken, "nights.too_few_left", "Room", s.rooms[room].Name, "Left", left, "Nights", nights)
	}
	refused.Nights, refused.Allotted = nights, len(unmet) > 0
	for at, more := range unmet {
		c := s.rows[at]
		refused.Allotted = refused.Allotted && !c.closed && more <= c.unguarded()
	}
	for _, stay := range s.staysOn(room, nights) {
		if !stay.Connection.IsZero() && stay.Kind != Booking {
			refused.Stays = append(refused.Stays, uuid.UUID(stay.ID))
		}
	}
	return refused
}

// leastLeft returns the fewest units of a room that are for sale on the rows which refused a claim.
func (s *snapshot) leastLeft(room RoomID, unmet map[roomNight]int) int {
	var left []int
	for at := range unmet {
		c := s.rows[at]
		if at.room != room || c.closed {
			return 0
		}
		left = append(left, c.forSale())
	}
	if len(left) == 0 {
		return 0
	}
	return slices.Min(left)
}
