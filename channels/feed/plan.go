package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// survey gathers what reconcile needs to know of the locked property.
func (s *Service) survey(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state) (reconcile.Listing, reconcile.World, error) {
	w := reconcile.World{Now: e.Now(), Today: e.Property().Today(e.Now()), Version: e.Property().Version}
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, night.SetOf(window(w.Today)))
	if err != nil {
		return reconcile.Listing{}, w, err
	}
	l := reconcile.Listing{Settings: s.Settings, Units: view.Room.Units, IgnoreBlocks: st.ignoreBlocks}
	l.Site, _ = s.Sites.Get(c.Site)
	if w.Closed, err = closedFor(ctx, tx, view, c.ID, st.memory); err != nil {
		return l, w, err
	}
	leads := map[master.StayID]bool{}
	for _, stay := range view.Stays() {
		leads[stay.MergedInto] = true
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
	own, err := master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: c.Property}, Seller: c.ID, States: []master.State{master.Confirmed}, Dates: window(w.Today), Merged: true,
	}, master.Page[master.Stay]{})
	w.Moved, w.Merged, w.Described = map[reconcile.Ref]bool{}, map[reconcile.Ref]bool{}, map[reconcile.Ref]bool{}
	for _, stay := range own {
		w.Moved[refOf(stay)], w.Merged[refOf(stay)] = stay.Room != c.Room, leads[stay.ID] || !stay.MergedInto.IsZero()
		w.Described[refOf(stay)] = stay.Guest != master.Guest{} || stay.Note != ""
	}
	return l, w, err
}

// closedFor returns the nights that a connection's feed lists. A site that may
// echo is not given its own closures back by way of a full room, nor the
// closures of others that are younger than its own.
func closedFor(ctx context.Context, q master.Querier, view *master.View, id master.SellerID, memory reconcile.Memory) (night.Set, error) {
	closers := map[master.SellerID]bool{}
	for _, stay := range view.Stays() {
		if stay.Seller == id || stay.Kind != master.Booking && !stay.Seller.IsZero() {
			closers[stay.Seller] = true
		}
	}
	if !closers[id] || !memory.MayEcho() {
		return view.ClosedFor(id, nil), nil
	}
	omit := map[master.SellerID]night.Set{id: night.SetOf(window(view.Today()))}
	rows, err := q.Query(ctx, `SELECT connection_id, memory::text FROM feeds WHERE connection_id = ANY((SELECT $1::uuid[])::uuid[]) AND connection_id <> $2`,
		slices.Collect(maps.Keys(closers)), id)
	if err != nil {
		return night.Set{}, err
	}
	var otherID master.SellerID
	var stored []byte
	_, err = pgx.ForEachRow(rows, []any{&otherID, &stored}, func() error {
		var other reconcile.Memory
		err := json.Unmarshal(stored, &other)
		omit[otherID] = memory.Outranks(other)
		return err
	})
	return view.ClosedFor(id, omit), err
}

// apply carries out a plan in the calendar and stores its memory. It reports
// whether anything changed.
func apply(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state, plan reconcile.Plan) (bool, error) {
	if !plan.Wake.IsZero() {
		if err := channels.PollBy(ctx, tx, c.ID, plan.Wake); err != nil {
			return false, err
		}
	}
	stored, err := json.Marshal(plan.Memory)
	if err != nil || bytes.Equal(stored, st.stored) {
		return false, err
	}
	if err := enter(ctx, tx, e, c, plan); err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, `UPDATE feeds SET memory = $2, revision = revision + 1, settled_version = NULL WHERE connection_id = $1`, c.ID, stored)
	return true, err
}

// enter writes a plan's stays, guard and concerns into the calendar.
func enter(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, plan reconcile.Plan) error {
	sales := make([]master.Sale, len(plan.Put))
	var arrivals []master.Sale
	for i, claim := range plan.Put {
		sales[i] = master.Sale{
			Ref: refText(claim.Ref), Room: c.Room, Kind: master.Kind(claim.Kind), Dates: claim.Dates, Nights: claim.Nights, Units: 1,
			Code: claim.Code, Link: claim.Link, Summary: claim.Summary, SplitFrom: refText(claim.SplitFrom), Review: claim.Review,
		}
		if claim.New && claim.SplitFrom == 0 {
			arrivals = append(arrivals, sales[i])
		}
	}
	withdrawn := make([]string, len(plan.Withdrawn))
	for i, ref := range plan.Withdrawn {
		withdrawn[i] = refText(ref)
	}
	if err := e.Adopt(ctx, c.Seller(), arrivals); err != nil {
		return err
	}
	if err := e.Import(ctx, c.Seller(), sales, withdrawn); err != nil {
		return err
	}
	if plan.Guard != nil {
		if err := e.Guard(ctx, c.Seller(), c.Room, *plan.Guard); err != nil {
			return err
		}
	}
	for concern, nights := range plan.Concerns {
		tell := master.RaiseAlert
		if nights.Empty() {
			tell = master.ClearAlert
		}
		if err := tell(ctx, tx, master.Alert{Property: c.Property, Kind: master.AlertKind(concern), Room: c.Room, Seller: c.Seller(), Nights: nights}); err != nil {
			return err
		}
	}
	return nil
}

func refText(ref reconcile.Ref) string {
	if ref == 0 {
		return ""
	}
	return strconv.Itoa(int(ref))
}

func refOf(stay master.Stay) reconcile.Ref {
	n, _ := strconv.Atoi(stay.SellerRef) // Zero names no stay.
	return reconcile.Ref(n)
}
