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
type decider func(reconcile.Memory, reconcile.Listing, reconcile.World) (reconcile.Plan, error)

// decision is a plan, and what it rested on.
type decision struct {
	reconcile.Plan

	// alone says that it rested on no other stay, and on nothing that a person has done to its own.
	alone bool
}

// decide tells reconcile what it needs to know of the locked property. The room's
// other stays are most of the cost, so they are read only for a decision that rests on them.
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
		if plan, err := rule(st.memory, l, w); err == nil && !plan.Compared {
			// A guest's details matter only to a stay that is leaving the feed.
			return decision{plan, len(w.Moved)+len(w.Merged) == 0 && plan.Memory.Status(w.Today).Waiting.Empty()}, nil
		}
	}
	if err := addOthers(ctx, tx, &w, c, st.memory); err != nil {
		return decision{}, err
	}
	plan, err := rule(st.memory, l, w)
	return decision{Plan: plan}, err
}

// ownWorld returns the time, and what people have done to the connection's own stays.
func ownWorld(ctx context.Context, e *master.Editor, c channels.Connection) (reconcile.World, error) {
	w := reconcile.World{
		Now: e.Now(), Today: e.Property().Today(e.Now()), Version: e.Property().Version,
		Moved: map[reconcile.Ref]bool{}, Merged: map[reconcile.Ref]bool{}, Described: map[reconcile.Ref]bool{},
	}
	handled, err := e.Handled(ctx, c.ID)
	for _, stay := range handled {
		ref := refOf(stay.Ref)
		if w.Described[ref] = stay.Described; stay.Moved || stay.Merged {
			w.Moved[ref], w.Merged[ref] = stay.Moved, stay.Merged
		}
	}
	return w, err
}

// addOthers fills in what other sources' stays do to the connection's room.
func addOthers(ctx context.Context, tx pgx.Tx, w *reconcile.World, c channels.Connection, memory reconcile.Memory) error {
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, night.SetOf(window(w.Today)))
	if err != nil {
		return err
	}
	for _, stay := range view.Stays() {
		if stay.Seller == c.ID || stay.State != master.Confirmed {
			continue
		}
		w.Others = append(w.Others, stay.Nights.Runs()...)
		if !view.TakesWhole(stay) {
			w.PartsTaken = w.PartsTaken.Union(stay.Nights)
			if stay.Source == c.Site && stay.Kind != master.Block {
				w.PartsSoldHere = w.PartsSoldHere.Union(stay.Nights)
			}
		}
	}
	w.Closed, err = closedFor(ctx, tx, view, c.ID, memory)
	return err
}

// closedFor returns the nights that a connection's feed lists. A site that may
// echo is not given its own closures back by way of a full room, nor the
// closures of others that are younger than its own.
func closedFor(ctx context.Context, q master.Querier, view *master.View, id master.SellerID, memory reconcile.Memory) (night.Set, error) {
	stays := view.Stays()
	if !memory.MayEcho() || !slices.ContainsFunc(stays, func(stay master.Stay) bool { return stay.Seller == id }) {
		return view.ClosedFor(id, nil), nil
	}
	omit := map[master.SellerID]night.Set{id: night.SetOf(window(view.Today()))}
	rivals, own := map[master.SellerID]bool{}, memory.Status(view.Today()).Held
	for _, stay := range stays {
		if stay.Seller != id && !stay.Seller.IsZero() && stay.Kind != master.Booking && stay.Nights.Overlaps(own) {
			rivals[stay.Seller] = true
		}
	}
	if len(rivals) == 0 {
		return view.ClosedFor(id, omit), nil
	}
	rows, _ := q.Query(ctx, `SELECT connection_id, memory::text FROM feeds WHERE connection_id = ANY((SELECT $1::uuid[])::uuid[])`,
		slices.Collect(maps.Keys(rivals)))
	var rival master.SellerID
	var stored []byte
	_, err := pgx.ForEachRow(rows, []any{&rival, &stored}, func() error {
		var theirs reconcile.Memory
		err := json.Unmarshal(stored, &theirs)
		omit[rival] = memory.Outranks(theirs)
		return err
	})
	return view.ClosedFor(id, omit), err
}
