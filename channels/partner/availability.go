package partner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Update gives new values to some nights of a room.
type Update struct {
	master.NightValues

	Room    master.RoomID
	Version int64
	Dates   night.Range
}

// Tally counts the nights of a batch's updates by what became of them.
type Tally struct {
	Applied int // At least one field was newer.
	Stale   int
	Outside int // Past, or beyond the horizon.
}

type roomNight struct {
	room  master.RoomID
	night night.Night
}

// versions are the highest seen for a night's units, price, closed flag, minimum and
// maximum stay, and whether it is closed to arrival and to departure.
type versions [7]int64

var neverSent = versions{-1, -1, -1, -1, -1, -1, -1}

// PutAvailability applies, for each night and field, the update with the highest
// version above all those seen before. A bad update refuses the whole batch.
func PutAvailability(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, updates []Update) (Tally, error) {
	for i, u := range updates {
		if err := checkUpdate(ctx, tx, e, c, u); err != nil {
			if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Field != "" {
				refused.Field = fmt.Sprintf("updates[%d].%s", i, refused.Field)
			}
			return Tally{}, err
		}
	}
	open := night.Range{From: e.Property().Today(e.Now()), To: e.Property().Open.To}
	seen, err := loadVersions(ctx, tx, c, updates, open)
	if err != nil {
		return Tally{}, err
	}
	var tally Tally
	patches := map[roomNight]master.NightPatch{}
	for _, u := range updates {
		tally.Outside += u.Dates.Len() - u.Dates.Intersect(open).Len()
		for n := range u.Dates.Intersect(open).All() {
			at := roomNight{u.Room, n}
			v, known := seen[at]
			if !known {
				v = neverSent
			}
			before, patch := v, patches[at]
			takeNewer(u.Version, &v[0], u.Units, &patch.Units)
			takeNewer(u.Version, &v[1], u.Price, &patch.Price)
			takeNewer(u.Version, &v[2], u.Closed, &patch.Closed)
			takeNewer(u.Version, &v[3], u.MinStay, &patch.MinStay)
			takeNewer(u.Version, &v[4], u.MaxStay, &patch.MaxStay)
			takeNewer(u.Version, &v[5], u.ClosedToArrival, &patch.ClosedToArrival)
			takeNewer(u.Version, &v[6], u.ClosedToDeparture, &patch.ClosedToDeparture)
			if v == before {
				tally.Stale++
				continue
			}
			tally.Applied++
			patch.Room, patch.Night = u.Room, n
			seen[at], patches[at] = v, patch
		}
	}
	if err := saveVersions(ctx, tx, c, patches, seen); err != nil {
		return Tally{}, err
	}
	return tally, e.PatchNights(ctx, slices.Collect(maps.Values(patches)))
}

func takeNewer[T any](version int64, highest *int64, value *T, into **T) {
	if value != nil && version > *highest {
		*highest, *into = version, value
	}
}

func checkUpdate(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, u Update) error {
	room, err := e.Room(u.Room)
	if err != nil {
		return err
	}
	if u.Dates.Empty() {
		return refusal.BadField("to", "nights.empty_range")
	}
	if err := u.Check(room); err != nil || u.Units == nil {
		return err
	}
	var owner master.ConnectionID
	err = tx.QueryRow(ctx, `
		WITH claimed AS (
			INSERT INTO capacity_owners (room_id, property_id, connection_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING connection_id)
		SELECT connection_id FROM claimed UNION ALL SELECT connection_id FROM capacity_owners WHERE room_id = $1`, u.Room, c.Property, c.ID).Scan(&owner)
	if err != nil || owner == c.ID {
		return err
	}
	return refusal.New(refusal.Conflict, "partner.units_set_elsewhere", "Room", room.Name).At("units")
}

func loadVersions(ctx context.Context, tx pgx.Tx, c channels.Connection, updates []Update, open night.Range) (map[roomNight]versions, error) {
	rooms, dates := make([]master.RoomID, len(updates)), make([]night.Range, len(updates))
	for i, u := range updates {
		rooms[i], dates[i] = u.Room, u.Dates
	}
	bounds := night.SetOf(dates...).Within(open).Bounds()
	rows, _ := tx.Query(ctx, `SELECT room_id, night, versions FROM partner_nights WHERE connection_id = $1 AND room_id = ANY($2) AND night >= $3 AND night < $4`,
		c.ID, rooms, bounds.From, bounds.To)
	seen := map[roomNight]versions{}
	var at roomNight
	var v []int64
	_, err := pgx.ForEachRow(rows, []any{&at.room, &at.night, &v}, func() error {
		seen[at] = versions(v)
		return nil
	})
	return seen, err
}

func saveVersions(ctx context.Context, tx pgx.Tx, c channels.Connection, patches map[roomNight]master.NightPatch, seen map[roomNight]versions) error {
	var rooms []master.RoomID
	var nights []night.Night
	var flat []int64
	for at := range patches {
		v := seen[at]
		rooms, nights, flat = append(rooms, at.room), append(nights, at.night), append(flat, v[:]...)
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO partner_nights (connection_id, property_id, room_id, night, versions)
		SELECT $1, $2, room_id, night, ($5::bigint[])[7 * i - 6 : 7 * i] FROM unnest($3::uuid[], $4::date[]) WITH ORDINALITY n (room_id, night, i)
		ON CONFLICT (connection_id, room_id, night) DO UPDATE SET versions = excluded.versions`, c.ID, c.Property, rooms, nights, flat)
	return err
}
