package feed

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// decider is one of reconcile's decisions. It may be called twice.
type decider func(reconcile.Memory, reconcile.Listing, reconcile.Calendar) (reconcile.Plan, error)

// decision is a plan, and what it depended on.
type decision struct {
	reconcile.Plan

	// independent says that it depended on no other stay, and on nothing that a person has done to its own.
	independent bool
}

// decide tells reconcile what it needs to know of the locked property. The room's
// other stays are most of the cost, so they are read only for a decision that depends on them.
func (s *Service) decide(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state, rule decider) (decision, error) {
	room, err := e.Room(c.Room)
	if err != nil {
		return decision{}, err
	}
	l := reconcile.Listing{Settings: s.Settings, Units: room.Units, IgnoreBlocks: st.ignoreBlocks}
	l.Site, _ = s.Sites.Get(c.Site)
	cal, err := ownCalendar(ctx, e, c)
	if err != nil {
		return decision{}, err
	}
	if len(room.Contains) == 0 { // Otherwise any of its parts may be taken.
		// A refusal may depend on the other stays too, so it is tried again with them.
		if plan, err := rule(st.memory, l, cal); err == nil && !plan.DependsOnClosed {
			return decision{plan, !dependsOnEdits(plan, cal)}, nil
		}
	}
	if err := addOtherStays(ctx, tx, &cal, c, st.memory); err != nil {
		return decision{}, err
	}
	plan, err := rule(st.memory, l, cal)
	return decision{Plan: plan}, err
}

// dependsOnEdits reports whether what a person does to the connection's stays may change
// the plan. A guest's details, and a walk, matter only to a stay that is leaving the feed.
func dependsOnEdits(plan reconcile.Plan, cal reconcile.Calendar) bool {
	for _, edit := range cal.Edits {
		if edit.Moved || edit.Merged || !edit.Freed.Empty() {
			return true
		}
	}
	return !plan.Memory.Status(night.Tonight(cal.Now, cal.Zone)).Waiting.Empty()
}

// ownCalendar returns the time, what people have done to the connection's own stays, and the stays that it should show.
func ownCalendar(ctx context.Context, e *master.Editor, c channels.Connection) (reconcile.Calendar, error) {
	cal := reconcile.Calendar{Now: e.Now(), Zone: e.Property().Zone, Version: e.Property().Version, Edits: map[reconcile.Ref]reconcile.HostEdits{}}
	edits, err := e.HostEdits(ctx, c.ID)
	if err != nil {
		return cal, err
	}
	for _, h := range edits {
		cal.Edits[refOf(h.Ref)] = reconcile.HostEdits{Moved: h.Moved, Merged: h.Merged, Walked: h.Walked, Described: h.Described, Freed: h.Freed}
	}
	expected, err := e.ExpectedStays(ctx, c.Seller(), c.Room)
	for _, s := range expected {
		cal.Expected = append(cal.Expected, reconcile.ExpectedStay{ID: s.ID, Kind: ical.Kind(s.Kind), Dates: s.Dates})
	}
	return cal, err
}

// addOtherStays fills in what other sources' stays do to the connection's room.
func addOtherStays(ctx context.Context, tx pgx.Tx, cal *reconcile.Calendar, c channels.Connection, memory reconcile.Memory) error {
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, memory.WatchedNights().Within(Window(cal.Now, cal.Zone)))
	if err != nil {
		return err
	}
	if cal.Inner, err = readInnerRooms(ctx, tx, view, c); err != nil {
		return err
	}
	others, err := overlappingFeeds(ctx, tx, view, c.ID, memory)
	if err != nil {
		return err
	}
	omit := withheld(view, c.ID, memory, others)
	view = asLabelled(view, c.ID, memory)
	cal.Closed = view.ClosedFor(c.ID, omit)
	for id, theirs := range others {
		omit[id] = omit[id].Union(theirs.SuspectNights())
	}
	cal.SurelyClosed = cal.Closed
	if len(others) > 0 {
		cal.SurelyClosed = view.ClosedFor(c.ID, omit)
	}
	return nil
}

// closedFor returns the nights that a connection's feed lists.
func closedFor(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID, memory reconcile.Memory) (night.Set, error) {
	others, err := overlappingFeeds(ctx, q, view, id, memory)
	if err != nil {
		return night.Set{}, err
	}
	return asLabelled(view, id, memory).ClosedFor(id, withheld(view, id, memory, others)), nil
}

// asLabelled returns the view with the connection's own stays as its site labels them.
func asLabelled(view *master.View, id master.ConnectionID, memory reconcile.Memory) *master.View {
	return view.TreatingAsUnknown(func(s master.Stay) bool { return s.Connection == id && memory.CalledGuest(refOf(s.SellerRef)) })
}

// withheld returns whose closures a site that may echo is not given: its own, by way
// of a full room, and those of other feeds that may be echoes of its own.
func withheld(view *master.View, id master.ConnectionID, memory reconcile.Memory, others map[master.ConnectionID]reconcile.Memory) map[master.ConnectionID]night.Set {
	if !memory.MayEcho() {
		return nil
	}
	omit := map[master.ConnectionID]night.Set{id: night.SetOf(Window(view.Now, view.Property.Zone))}
	for other, theirs := range others {
		omit[other] = memory.MustNotBeGiven(theirs)
	}
	return omit
}

// overlappingFeeds returns the memories of the other feeds that have a block or an unknown
// entry on nights that a site which may echo has closed too.
func overlappingFeeds(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID, memory reconcile.Memory) (map[master.ConnectionID]reconcile.Memory, error) {
	var ids []master.ConnectionID
	own := memory.Status(view.Tonight()).Held
	for _, stay := range view.Stays() {
		if stay.Connection != id && !stay.Connection.IsZero() && stay.Kind != master.Booking && stay.Nights.Overlaps(own) {
			ids = append(ids, stay.Connection)
		}
	}
	if len(ids) == 0 || !memory.MayEcho() {
		return nil, nil
	}
	rows, _ := q.Query(ctx, `SELECT connection_id, memory::text FROM feeds WHERE connection_id = ANY((SELECT $1::uuid[])::uuid[])`, ids)
	found := map[master.ConnectionID]reconcile.Memory{}
	var other master.ConnectionID
	var stored []byte
	_, err := pgx.ForEachRow(rows, []any{&other, &stored}, func() error {
		var theirs reconcile.Memory
		err := json.Unmarshal(stored, &theirs)
		found[other] = theirs
		return err
	})
	return found, err
}
