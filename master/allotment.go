package master

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Lot is some nights of a room, and the one seller who is to have them.
type Lot struct {
	Room   RoomID
	Nights night.Set
	Seller Seller // With no ID and the site [Direct], for direct sale.
	// LastUnits, if set, narrows a lot for direct sale to the last few of a room's
	// identical units. Sellers that are pushed counts share them; the others are
	// closed once no more than these remain.
	LastUnits int
	// OneEach are sellers whose listing closes with its first sale. LastUnits has a
	// unit for each, which is no longer kept back on nights that it has sold.
	OneEach []ConnectionID
}

// Allotment is a lot in force. It covers the room's beds, so it closes linked
// rooms to other sellers too.
type Allotment struct {
	Lot

	ID       AllotmentID
	Property PropertyID
	// Waiting is the nights that nobody may sell, because another seller may not
	// have stopped yet.
	Waiting  night.Set
	Festival FestivalID // Zero if a person made it.
	Version  int64      // The property's, when it was made.
	Created  time.Time
	Opened   *time.Time // When some of its nights last opened.
	Forced   bool       // A person opened some without waiting.
}

// Admits reports whether a seller, or a direct guest if seller is zero, may sell
// all that is left of one of the allotment's nights.
func (a Allotment) Admits(seller ConnectionID, n night.Night) bool {
	return !a.Waiting.Contains(n) && (a.Seller.ID == seller || a.LastUnits > 0)
}

const allotmentColumns = `a.id, a.property_id, a.room_id, a.seller_id, a.source, a.nights, a.waiting, a.last_units,
	a.one_each, a.festival_id, a.version, a.created_at, a.opened_at, a.forced`

const selectAllotments = `SELECT ` + allotmentColumns + ` FROM allotments a WHERE a.property_id = $1 `

func (a *Allotment) fields() []any {
	return []any{&a.ID, &a.Property, &a.Room, &a.Seller.ID, &a.Seller.Site, &a.Nights, &a.Waiting, &a.LastUnits,
		&a.OneEach, &a.Festival, &a.Version, &a.Created, &a.Opened, &a.Forced}
}

func scanAllotment(row pgx.Row) (Allotment, error) {
	var a Allotment
	err := row.Scan(a.fields()...)
	return a, orMissing(err, "allotment")
}

// AllotmentState is an allotment, with what is left of it from today on.
type AllotmentState struct {
	Allotment

	Unsold night.Set
	// Pending is the waiting nights that are being handed over: the unsold ones,
	// and for the last few units, only once no more remain.
	Pending night.Set
}

// AllotmentFilter selects allotments that have not passed. A zero field does not narrow.
type AllotmentFilter struct {
	Scope

	ID       AllotmentID
	Room     RoomID
	Festival FestivalID
	Dates    night.Range
	Pending  bool
}

// fromAllotmentStates takes [HorizonDays] as $3: the horizon is rolled daily, so
// it gives the property's date.
const fromAllotmentStates = `
	FROM allotments a JOIN properties p ON p.id = a.property_id AND upper(a.nights) > p.horizon - $3::int
	CROSS JOIN LATERAL (
		SELECT coalesce(range_agg(daterange(night, night + 1)), '{}') AS unsold,
			a.waiting * coalesce(range_agg(daterange(night, night + 1)) FILTER (WHERE a.last_units = 0 OR units <= a.last_units - (
				SELECT count(DISTINCT seller_id) FROM stays s
				WHERE s.room_id = a.room_id AND s.state = 'confirmed' AND s.seller_id = ANY(a.one_each) AND upper(s.nights) > night AND night <@ s.nights)
			), '{}') AS pending
		FROM ` + UnsoldNightsSQL + ` WHERE room_id = a.room_id AND night >= greatest(lower(a.nights), p.horizon - $3::int)
			AND night < upper(a.nights) AND night <@ a.nights AND units > 0) state
	WHERE ` + inScope

const isPending = `NOT isempty(a.waiting) AND NOT isempty(state.pending)`

// Allotments lists allotments, oldest first.
func Allotments(ctx context.Context, q Querier, f AllotmentFilter, page Page[Allotment]) ([]AllotmentState, error) {
	return list(ctx, q, func(row pgx.Row) (AllotmentState, error) {
		var a AllotmentState
		err := row.Scan(append(a.fields(), &a.Unsold, &a.Pending)...)
		return a, err
	}, `SELECT `+allotmentColumns+`, state.unsold, state.pending`+fromAllotmentStates+`
		AND ($4::uuid IS NULL OR a.id = $4) AND ($5::uuid IS NULL OR a.room_id = $5) AND ($6::uuid IS NULL OR a.festival_id = $6)
		AND (isempty($7::datemultirange) OR a.nights && $7) AND (NOT $8 OR `+isPending+`) AND ($9::uuid IS NULL OR a.id > $9)
		ORDER BY a.id LIMIT nullif($10, 0)`,
		f.Account, f.Property, HorizonDays, f.ID, f.Room, f.Festival, night.SetOf(f.Dates), f.Pending, page.After, page.Limit)
}

// GetAllotment returns one allotment that has not passed.
func GetAllotment(ctx context.Context, q Querier, id AllotmentID) (AllotmentState, error) {
	found, err := Allotments(ctx, q, AllotmentFilter{ID: id}, Page[Allotment]{})
	if err != nil {
		return AllotmentState{}, err
	}
	if len(found) == 0 || id.IsZero() {
		return AllotmentState{}, refusal.Missing("allotment")
	}
	return found[0], nil
}

// PendingHandovers returns the properties that have pending nights, or an open alert
// of the given kind.
func PendingHandovers(ctx context.Context, q Querier, alert AlertKind) ([]PropertyID, error) {
	return collect(ctx, q, scanValue[PropertyID], `SELECT p.id`+fromAllotmentStates+` AND `+isPending+`
		UNION SELECT property_id FROM alerts WHERE kind = $4 AND closed_at IS NULL ORDER BY 1`, nil, nil, HorizonDays, alert)
}

// allotmentsOn returns the allotments of a night that cover any of the room's beds.
func (s *snapshot) allotmentsOn(room RoomID, n night.Night) []Allotment {
	var found []Allotment
	for _, a := range s.allotments {
		if a.Nights.Contains(n) && s.rooms.share(room, a.Room) {
			found = append(found, a)
		}
	}
	return found
}

// lastUnits returns how many units are the last few on one night.
func (s *snapshot) lastUnits(a Allotment, n night.Night) int {
	last := a.LastUnits
	for _, seller := range a.OneEach {
		if slices.ContainsFunc(s.stays, func(stay Stay) bool {
			return stay.Connection == seller && stay.Room == a.Room && stay.Nights.Contains(n)
		}) {
			last--
		}
	}
	return last
}

// addAllotted adds to total the units that allotments keep from a seller that is
// told counts, or from a direct guest if seller is zero.
func (s *snapshot) addAllotted(total map[roomNight]demand, seller ConnectionID) {
	for _, a := range s.allotments {
		for n := range a.Nights.Intersect(s.nights).All() {
			if a.Admits(seller, n) {
				continue
			}
			for _, part := range s.rooms[a.Room].parts {
				d, units := total[roomNight{part, n}], s.rows[roomNight{part, n}].units
				if a.LastUnits > 0 {
					units = min(units, s.lastUnits(a, n))
				}
				d.allotted = max(d.allotted, units)
				total[roomNight{part, n}] = d
			}
		}
	}
}

// allotmentCloses reports whether an allotment closes a night of the room to a seller that
// is told only which nights are closed. Total is what all the stays ask.
func (s *snapshot) allotmentCloses(seller ConnectionID, room RoomID, n night.Night, total map[roomNight]demand) bool {
	return slices.ContainsFunc(s.allotmentsOn(room, n), func(a Allotment) bool {
		if a.LastUnits == 0 {
			return !a.Admits(seller, n)
		}
		at := roomNight{a.Room, n}
		return room != a.Room || !a.Waiting.Contains(n) || s.countsAt(at, total).vacant() <= s.lastUnits(a, n)
	})
}

// allottedAway returns the view's nights that allotments close to a seller of feeds.
//
// Where the seller's own stay, on the nights in masked, has the whole room, the
// handover is put off instead: an echo of the closure would hide that stay's end.
func (v *View) allottedAway(seller ConnectionID, masked night.Set) night.Set {
	s := v.snapshot
	if len(s.allotments) == 0 {
		return night.Set{}
	}
	var allotted, open, own night.Set
	for _, a := range s.allotments {
		if s.rooms.share(v.Room.ID, a.Room) {
			allotted, open = allotted.Union(a.Nights), open.Union(a.Nights.Minus(a.Waiting))
		}
	}
	for _, stay := range s.stays {
		if stay.Connection == seller && stay.Kind != Booking && stay.Room == v.Room.ID && v.Room.Units == 1 {
			own = own.Union(stay.Nights.Intersect(masked))
		}
	}
	total := tally(s.rooms.uses(s.stays), allotted)
	s.addPreparing(total)
	var closed []night.Night
	for n := range allotted.Minus(own.Minus(open)).Intersect(v.forSale()).All() {
		if s.allotmentCloses(seller, v.Room.ID, n, total) {
			closed = append(closed, n)
		}
	}
	return night.Collect(closed...)
}
