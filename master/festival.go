package master

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	maxFestivalNights = 62
	maxLeftOut        = 50
)

// FestivalDetails is what a host says about a festival.
type FestivalDetails struct {
	Name     string
	Dates    night.Range
	LeaveOut []string // Sites that get no room; [Direct] may be one.
	// LastUnits is how many of a room's identical units are kept from slow sites.
	// Zero is one for each such site.
	LastUnits int
	Fixed     bool // Unsold nights stay with the seller that they were first given to.
}

// Festival is some dates on which a property's allotments are made for its host.
type Festival struct {
	FestivalDetails

	ID       FestivalID
	Property PropertyID
	Created  time.Time
	Ended    *time.Time // Set if a person ended it.
}

const selectFestivals = `SELECT f.id, f.property_id, f.name, f.nights, f.leave_out, f.last_units, f.fixed,
	f.created_at, f.ended_at FROM festivals f JOIN properties p ON p.id = f.property_id `

func scanFestival(row pgx.Row) (Festival, error) {
	var f Festival
	err := row.Scan(&f.ID, &f.Property, &f.Name, &f.Dates, &f.LeaveOut, &f.LastUnits, &f.Fixed, &f.Created, &f.Ended)
	return f, orMissing(err, "festival")
}

// GetFestival returns one festival.
func GetFestival(ctx context.Context, q Querier, id FestivalID) (Festival, error) {
	f, err := scanFestival(q.QueryRow(ctx, selectFestivals+`WHERE f.id = $1 AND p.deleted_at IS NULL`, id))
	return f, wrap(err, "read festival", id)
}

// Festivals lists those that have neither ended nor passed, and the others too
// if asked, oldest first.
func Festivals(ctx context.Context, q Querier, scope Scope, overToo bool, page Page[Festival]) ([]Festival, error) {
	return list(ctx, q, scanFestival, selectFestivals+`WHERE `+inScope+`
		AND ($3 OR f.ended_at IS NULL AND upper(f.nights) > p.horizon - $4::int) AND ($5::uuid IS NULL OR f.id > $5)
		ORDER BY f.id LIMIT nullif($6, 0)`, scope.Account, scope.Property, overToo, HorizonDays, page.After, page.Limit)
}

// Check refuses a festival that the property cannot begin today.
func (d FestivalDetails) Check(ctx context.Context, q Querier, p Property, now time.Time) error {
	if _, err := p.EditableNights(d.Dates, now); err != nil {
		return err
	}
	if err := cmp.Or(CheckLine("name", d.Name), checkBetween("last_units", d.LastUnits, 0, maxUnits)); err != nil {
		return err
	}
	switch {
	case d.Dates.Len() > maxFestivalNights:
		return refusal.BadField("to", "festival.too_many_nights", "Most", maxFestivalNights)
	case len(d.LeaveOut) > maxLeftOut:
		return refusal.BadField("leave_out", "festival.too_many_left_out", "Most", maxLeftOut)
	}
	running, err := Festivals(ctx, q, Scope{Property: p.ID}, false, Page[Festival]{})
	if err != nil {
		return err
	}
	for _, other := range running {
		if other.Dates.Overlaps(d.Dates) {
			refused := refusal.New(refusal.Conflict, "festival.overlaps", "Dates", other.Dates)
			refused.Nights = night.SetOf(other.Dates.Intersect(d.Dates))
			return refused
		}
	}
	return nil
}

// BeginFestival stores a festival whose details have been checked under this
// lock. It allots nothing.
func (e *Editor) BeginFestival(ctx context.Context, d FestivalDetails) (Festival, error) {
	f := Festival{FestivalDetails: d, ID: NewID[Festival](), Property: e.property.ID, Created: e.now}
	e.queue(`
		INSERT INTO festivals (id, property_id, name, nights, leave_out, last_units, fixed, created_at)
		VALUES ($1, $2, $3, $4, coalesce($5::text[], '{}'), $6, $7, $8)`,
		f.ID, f.Property, f.Name, f.Dates, f.LeaveOut, f.LastUnits, f.Fixed, f.Created)
	e.record(HistoryLine{Action: ActionFestivalBegun, Nights: night.SetOf(d.Dates), Detail: refusal.Verbatim(d.Name)})
	return f, e.flush(ctx)
}

// EndFestival ends a festival's allotments, and leaves those that a person made.
// Ending twice changes nothing.
func (e *Editor) EndFestival(ctx context.Context, id FestivalID) (Festival, error) {
	f, err := scanFestival(e.tx.QueryRow(ctx, selectFestivals+`WHERE f.id = $1 AND p.id = $2`, id, e.property.ID))
	if err != nil || f.Ended != nil {
		return f, err
	}
	made, err := e.allotments(ctx, `AND a.festival_id = $2`, id)
	if err != nil {
		return f, err
	}
	for _, a := range made {
		if err := e.Unallot(ctx, a.Room, a.Nights); err != nil {
			return f, err
		}
	}
	f.Ended = new(e.now)
	e.queue(`UPDATE festivals SET ended_at = $2 WHERE id = $1`, id, e.now)
	e.record(HistoryLine{Action: ActionFestivalEnded, Nights: night.SetOf(f.Dates), Detail: refusal.Verbatim(f.Name)})
	return f, e.flush(ctx)
}
