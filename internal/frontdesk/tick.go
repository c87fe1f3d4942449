package frontdesk

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/prune"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// inUseFor is how long after its last tick a property counts as keeping a cleaning list.
const inUseFor = 30 * prune.Day

// PruneTicks selects the ticks that no list will show again.
var PruneTicks = prune.Rule{Table: "cleanings", Life: 180 * prune.Day, Where: `cleaned_at < cutoff`}

// Tick says that a [Cleaning] is done, or is not after all.
type Tick struct {
	Room     master.RoomID
	UnitName string
	Vacated  night.Night
	Done     bool
}

type tick struct {
	departures int
	at         time.Time
}

func readTicks(ctx context.Context, q master.Querier, property master.PropertyID, from night.Night) (map[turnover]tick, error) {
	rows, _ := q.Query(ctx, `SELECT room_id, unit_name, vacated_on, departures, cleaned_at FROM cleanings WHERE property_id = $1 AND vacated_on >= $2`,
		property, from)
	ticks := map[turnover]tick{}
	var t turnover
	var done tick
	_, err := pgx.ForEachRow(rows, []any{&t.room, &t.unit, &t.day, &done.departures, &done.at}, func() error {
		ticks[t] = done
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the cleaning of property %s: %w", property, err)
	}
	return ticks, nil
}

// Record stores a tick at the locked property, and returns its cleaning. Sending one twice changes nothing.
func Record(ctx context.Context, tx pgx.Tx, e *master.Editor, said Tick) (Cleaning, error) {
	if _, err := e.Room(said.Room); err != nil {
		return Cleaning{}, err
	}
	h, err := readHouse(ctx, tx, e.Property(), 1)
	if err != nil {
		return Cleaning{}, err
	}
	t := turnover{place{said.Room, said.UnitName}, said.Vacated}
	departures := h.turnovers()[t]
	if departures == 0 || t.day > h.today {
		return Cleaning{}, refusal.New(refusal.Conflict, "cleaning.not_due")
	}
	c := h.describe(t, departures, h.today)
	if c.Done == said.Done {
		return c, nil
	}
	c.Done = said.Done
	action := master.ActionCleaned
	if said.Done {
		_, err = tx.Exec(ctx, `
			INSERT INTO cleanings (property_id, vacated_on, room_id, unit_name, departures, cleaned_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (property_id, vacated_on, room_id, unit_name) DO UPDATE SET departures = $5, cleaned_at = $6`,
			h.ID, t.day, t.room, t.unit, departures, h.now)
	} else {
		action = master.ActionCleaningUndone
		_, err = tx.Exec(ctx, `DELETE FROM cleanings WHERE (property_id, vacated_on, room_id, unit_name) = ($1, $2, $3, $4)`, h.ID, t.day, t.room, t.unit)
	}
	if err != nil {
		return Cleaning{}, fmt.Errorf("tick the cleaning of room %s: %w", t.room, err)
	}
	return c, e.Record(ctx, master.HistoryLine{Action: action, Room: t.room, Detail: refusal.Verbatim(t.unit)})
}

// InUse returns the scope's properties at which a guest has lately been checked out, or a room ticked.
func InUse(ctx context.Context, q master.Querier, scope master.Scope) ([]master.PropertyID, error) {
	rows, _ := q.Query(ctx, `
		SELECT id FROM properties p
		WHERE deleted_at IS NULL AND ($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR id = $2) AND (
			EXISTS (SELECT FROM cleanings WHERE property_id = p.id AND cleaned_at > nightbook_now() - $3::interval)
			OR EXISTS (SELECT FROM stays WHERE property_id = p.id AND checked_out_at > nightbook_now() - $3::interval))
		ORDER BY id`, scope.Account, scope.Property, inUseFor)
	return pgx.CollectRows(rows, pgx.RowTo[master.PropertyID])
}
