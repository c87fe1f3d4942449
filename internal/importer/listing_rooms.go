package importer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// listingRooms are the rooms that a title stands for: some of one property, in the account's order, or [noRoom] alone.
type listingRooms []*accountRoom

// noRoom is the room of a listing that is not the account's.
var noRoom = &accountRoom{}

func (rooms listingRooms) areNone() bool { return slices.Contains(rooms, noRoom) }

func (rooms listingRooms) include(others []*accountRoom) bool {
	return !slices.ContainsFunc(others, func(r *accountRoom) bool { return !slices.Contains(rooms, r) })
}

func (rooms listingRooms) units() (units int) {
	for _, r := range rooms {
		units += r.units
	}
	return units
}

func (rooms listingRooms) names() (names []string) {
	for _, r := range rooms {
		names = append(names, r.name)
	}
	return names
}

// inOrder returns the rooms once each, without any that is nil.
func (a accountRooms) inOrder(rooms []*accountRoom) (ordered listingRooms) {
	for _, r := range a.rooms {
		if slices.Contains(rooms, r) {
			ordered = append(ordered, r)
		}
	}
	return ordered
}

// answered returns the rooms that an answer names. It is nil if one is not the account's, or if they are mixed.
func (a accountRooms) answered(names []string) (_ listingRooms, mixed bool) {
	var rooms listingRooms
	for _, name := range names {
		rooms = append(rooms, a.chosen(name))
	}
	switch {
	case slices.Contains(rooms, nil):
		return nil, false
	case slices.ContainsFunc(rooms, func(r *accountRoom) bool { return r.property != rooms[0].property }):
		return nil, true
	case rooms.areNone():
		return listingRooms{noRoom}, false
	}
	return a.inOrder(rooms), false
}

func (a *accountRooms) loadRemembered(ctx context.Context, q master.Querier, account master.AccountID, byID map[master.RoomID]*accountRoom) error {
	var key titleKey
	var ids []master.RoomID
	rows, _ := q.Query(ctx, `SELECT site, title_key, room_ids FROM listing_rooms WHERE account_id = $1`, account)
	_, err := pgx.ForEachRow(rows, []any{&key.site, &key.title, &ids}, func() error {
		var rooms []*accountRoom
		for _, id := range ids {
			rooms = append(rooms, byID[id])
		}
		if a.remembered[key] = a.inOrder(rooms); len(ids) == 0 {
			a.remembered[key] = listingRooms{noRoom}
		}
		return nil
	})
	return err
}

// RememberListings keeps the rooms that a finished import has learned for its listings.
func RememberListings(ctx context.Context, tx pgx.Tx, im *Import) error {
	account, _, err := importingAccount(ctx, tx, im.Plan.Account)
	if err != nil || account.IsZero() {
		return err
	}
	var a accountRooms
	byID, err := a.loadRooms(ctx, tx, account)
	if err != nil {
		return err
	}
	ids := map[string]master.RoomID{}
	for id, room := range byID {
		ids[NameKey(room.choice().Value)] = id
	}
	for _, l := range im.Report.Listings {
		rooms := []master.RoomID{}
		for _, room := range l.Rooms {
			if room.Value != NoRoom {
				rooms = append(rooms, ids[NameKey(room.Value)])
			}
		}
		if !l.Learned || slices.ContainsFunc(rooms, master.RoomID.IsZero) { // The import may have failed to make one.
			continue
		}
		_, err := tx.Exec(ctx, `
			INSERT INTO listing_rooms (account_id, site, title_key, title, room_ids) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (account_id, site, title_key) DO UPDATE SET title = excluded.title, room_ids = excluded.room_ids`,
			account, l.Site, NameKey(l.Title), l.Title, rooms)
		if err != nil {
			return err
		}
	}
	return nil
}
