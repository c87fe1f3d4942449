package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Daemon is the actor for what happens by itself.
const Daemon = "nightbook"

// HistoryLine is one change in a property's history. It holds no guest details.
type HistoryLine struct {
	ID     HistoryLineID
	Room   RoomID
	Stay   StayID
	Nights night.Set
	Action Action
	Actor  string
	Detail refusal.Message
	Rule   ground.Rule // On which nights opened or stays became one.
	At     time.Time
}

var historyTable = newTable("history", "id", "property_id", "room_id", "stay_id", "nights", "action", "actor", "detail", "rule", "at", "version", "facts")

func (e *Editor) record(l HistoryLine) { e.recordWith(l, nil) }

func (e *Editor) recordWith(l HistoryLine, facts *eventFacts) {
	e.lines = append(e.lines, []any{NewID[HistoryLine](), e.property.ID, l.Room, l.Stay, l.Nights, l.Action, e.actor, l.Detail, l.Rule, e.now, e.property.Version, facts})
}

func (e *Editor) recordStay(s Stay, action Action, detail refusal.Message) {
	e.record(HistoryLine{Action: action, Room: s.Room, Stay: s.ID, Nights: s.Nights, Detail: detail})
}

// Record adds a line for a change made outside this package. Its id, actor and
// time are filled in.
func (e *Editor) Record(ctx context.Context, l HistoryLine) error {
	e.record(l)
	return e.flush(ctx)
}

// HistoryFilter selects lines of one property. A zero field does not narrow.
type HistoryFilter struct {
	Property PropertyID
	Rooms    []RoomID
	Stay     StayID
	Nights   night.Range
}

// History lists changes, newest first.
func History(ctx context.Context, q Querier, f HistoryFilter, page Page[HistoryLine]) ([]HistoryLine, error) {
	return list(ctx, q, func(row pgx.Row) (HistoryLine, error) {
		var l HistoryLine
		err := row.Scan(&l.ID, &l.Room, &l.Stay, &l.Nights, &l.Action, &l.Actor, &l.Detail, &l.Rule, &l.At)
		return l, err
	}, `
		SELECT id, room_id, stay_id, nights, action, actor, detail, rule, at FROM history
		WHERE property_id = $1 AND ($2::uuid[] IS NULL OR room_id = ANY($2)) AND ($3::uuid IS NULL OR stay_id = $3)
			AND (isempty($4::datemultirange) OR nights && $4) AND ($5::uuid IS NULL OR id < $5)
		ORDER BY id DESC LIMIT nullif($6, 0)`,
		f.Property, f.Rooms, f.Stay, night.SetOf(f.Nights), page.After, page.Limit)
}
