package feed

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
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
	w, err := ownWorld(ctx, e, c)
	if err != nil {
		return decision{}, err
	}
	if len(room.Contains) == 0 { // Otherwise any of its parts may be taken.
		if plan, err := rule(st.memory, l, w); err == nil && !plan.DependsOnClosed {
			// A guest's details, and a walk, matter only to a stay that is leaving the feed.
			rearranged := slices.ContainsFunc(slices.Collect(maps.Values(w.Edits)), func(h reconcile.HostEdits) bool { return h.Moved || h.Merged })
			return decision{plan, !rearranged && plan.Memory.Status(night.Tonight(w.Now, w.Zone)).Waiting.Empty()}, nil
		}
	}
	if err := addOthers(ctx, tx, &w, c, st.memory); err != nil {
		return decision{}, err
	}
	plan, err := rule(st.memory, l, w)
	return decision{Plan: plan}, err
}

// ownWorld returns the time, and what people have done to the connection's own stays.
func ownWorld(ctx context.Context, e *master.Editor, c channels.Connection) (reconcile.Calendar, error) {
	w := reconcile.Calendar{Now: e.Now(), Zone: e.Property().Zone, Version: e.Property().Version, Edits: map[reconcile.Ref]reconcile.HostEdits{}}
	handled, err := e.HostEdits(ctx, c.ID)
	for _, h := range handled {
		w.Edits[refOf(h.Ref)] = reconcile.HostEdits{Moved: h.Moved, Merged: h.Merged, Walked: h.Walked, Described: h.Described}
	}
	return w, err
}

// addOthers fills in what other sources' stays do to the connection's room.
func addOthers(ctx context.Context, tx pgx.Tx, w *reconcile.Calendar, c channels.Connection, memory reconcile.Memory) error {
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, memory.WatchedNights().Within(Window(w.Now, w.Zone)))
	if err != nil {
		return err
	}
	if w.Inner, err = inside(ctx, tx, view, c); err != nil {
		return err
	}
	others, err := rivals(ctx, tx, view, c.ID, memory)
	if err != nil {
		return err
	}
	omit := withheld(view, c.ID, memory, others)
	view = asLabelled(view, c.ID, memory)
	w.Closed = view.ClosedFor(c.ID, omit)
	for id, theirs := range others {
		omit[id] = omit[id].Union(theirs.SuspectNights())
	}
	if w.SurelyClosed = w.Closed; len(others) > 0 {
		w.SurelyClosed = view.ClosedFor(c.ID, omit)
	}
	return nil
}

// closedFor returns the nights that a connection's feed lists.
func closedFor(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID, memory reconcile.Memory) (night.Set, error) {
	others, err := rivals(ctx, q, view, id, memory)
	return asLabelled(view, id, memory).ClosedFor(id, withheld(view, id, memory, others)), err
}

// asLabelled returns the view with the connection's own stays as its site labels them.
func asLabelled(view *master.View, id master.ConnectionID, memory reconcile.Memory) *master.View {
	return view.TreatingAsUnknown(func(s master.Stay) bool { return s.Connection == id && memory.CalledGuest(refOf(s.SellerRef)) })
}

// withheld returns whose closures a site that may echo is not given: its own, by way
// of a full room, and those of the rivals that it outranks.
func withheld(view *master.View, id master.ConnectionID, memory reconcile.Memory, rivals map[master.ConnectionID]reconcile.Memory) map[master.ConnectionID]night.Set {
	if !memory.MayEcho() {
		return nil
	}
	omit := map[master.ConnectionID]night.Set{id: night.SetOf(Window(view.Now, view.Property.Zone))}
	for rival, theirs := range rivals {
		omit[rival] = memory.MustNotBeGiven(theirs)
	}
	return omit
}

// rivals returns the memories of the other feeds that have a block or an unknown
// entry on nights that a site which may echo has closed too.
func rivals(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID, memory reconcile.Memory) (map[master.ConnectionID]reconcile.Memory, error) {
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
	var rival master.ConnectionID
	var stored []byte
	_, err := pgx.ForEachRow(rows, []any{&rival, &stored}, func() error {
		var theirs reconcile.Memory
		err := json.Unmarshal(stored, &theirs)
		found[rival] = theirs
		return err
	})
	return found, err
}
