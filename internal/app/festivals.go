package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/festival"
)

// salesMemoryDays is how far back a festival looks for where rooms have sold. It
// reaches the same festival last year, whatever the moon does.
const salesMemoryDays = 400

// FestivalPlan is what festival mode would do.
type FestivalPlan struct {
	festival.Plan

	House festival.PropertyState
	// Silent are the connections that a handover would be stuck on, as things stand.
	Silent []channels.Connection
}

// Fingerprint is the same for plans that give the same lots.
func (p FestivalPlan) Fingerprint() string {
	h := sha256.New()
	for _, lot := range p.Lots {
		fmt.Fprintln(h, lot.Room, lot.Nights, lot.Seller.ID, lot.LastUnits)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}

// PlanFestival works out how a property's rooms would be spread, and changes nothing.
func (a *App) PlanFestival(ctx context.Context, who account.Token, property master.PropertyID, d master.FestivalDetails) (FestivalPlan, error) {
	p, err := a.property(ctx, who, mayManage, property)
	if err != nil {
		return FestivalPlan{}, err
	}
	now, err := master.Now(ctx, a.db(ctx))
	if err != nil {
		return FestivalPlan{}, err
	}
	return a.planFestival(ctx, a.db(ctx), p, now, d)
}

func (a *App) planFestival(ctx context.Context, q master.Querier, p master.Property, now time.Time, d master.FestivalDetails) (FestivalPlan, error) {
	if err := d.Check(ctx, q, p, now); err != nil {
		return FestivalPlan{}, err
	}
	house, routes, err := a.readHouse(ctx, q, p, now, d)
	if err != nil {
		return FestivalPlan{}, err
	}
	for _, site := range d.LeaveOut {
		if site != master.Direct && !slices.ContainsFunc(routes.All, func(r channels.Route) bool { return r.Site == site }) {
			return FestivalPlan{}, refusal.BadField("leave_out", "festival.unknown_site")
		}
	}
	plan := FestivalPlan{Plan: festival.Distribute(house, master.Festival{FestivalDetails: d}), House: house}
	for _, lot := range plan.Lots {
		trial := master.Allotment{Lot: lot, Version: p.Version, Created: now}
		h, err := routes.Handover(ctx, q, master.AllotmentState{Allotment: trial, Pending: lot.Nights}, now)
		if err != nil {
			return plan, err
		}
		for _, holdup := range h.Holdups {
			stuck := holdup.Stuck || holdup.Connection.Health.Failures > 0 // It must be read once it has fetched.
			if stuck && !slices.ContainsFunc(plan.Silent, func(c channels.Connection) bool { return c.ID == holdup.Connection.ID }) {
				plan.Silent = append(plan.Silent, holdup.Connection)
			}
		}
	}
	return plan, nil
}

// readHouse gathers what the planner needs to know of a property.
func (a *App) readHouse(ctx context.Context, q master.Querier, p master.Property, now time.Time, d master.FestivalDetails) (festival.PropertyState, channels.Routes, error) {
	house := festival.PropertyState{Now: now, Property: p}
	routes, err := a.witnesses().Routes(ctx, q, p.ID)
	if err != nil {
		return house, routes, err
	}
	unsold, err := master.Unsold(ctx, q, p.ID, d.Dates)
	if err != nil {
		return house, routes, err
	}
	takings, err := master.SoldSince(ctx, q, p.ID, p.Today(now).Add(-salesMemoryDays))
	if err != nil {
		return house, routes, err
	}
	sold, siteOf := map[master.RoomID]map[string]int{}, map[master.ConnectionID]string{}
	for _, route := range routes.All {
		siteOf[route.ID] = route.Site
	}
	for _, t := range takings {
		if site, live := siteOf[t.Seller.ID]; live { // A hub is credited with the sales of its sites.
			t.Seller.Site = site
		}
		if sold[t.Room] == nil {
			sold[t.Room] = map[string]int{}
		}
		sold[t.Room][t.Seller.Site] += t.Nights
	}
	for _, room := range routes.Rooms {
		r := festival.Room{Room: room, Sold: sold[room.ID], Unsold: unsold[room.ID]}
		for _, route := range routes.Selling(room.ID) {
			if profile, _ := a.Sites().Get(route.Site); !profile.Personal {
				r.Sellers = append(r.Sellers, festival.RoomSeller{Seller: route.Seller(), Slow: route.Slow})
			}
		}
		r.Sellers = append(r.Sellers, festival.RoomSeller{Seller: master.Seller{Site: master.Direct}})
		for _, route := range routes.SellingBedsOf(room.ID) {
			if profile, _ := a.Sites().Get(route.Site); route.Slow && !profile.Personal {
				r.Slow = append(r.Slow, route.ID)
			}
		}
		house.Rooms = append(house.Rooms, r)
	}
	allotments, err := master.Allotments(ctx, q, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}, Dates: d.Dates}, master.Page[master.Allotment]{})
	for _, s := range allotments {
		house.Allotments = append(house.Allotments, s.Allotment)
	}
	return house, routes, err
}

// BeginFestival applies the plan. If a fingerprint is given, it refuses a plan that
// is no longer the one that was shown.
func (a *App) BeginFestival(ctx context.Context, who account.Token, property master.PropertyID, d master.FestivalDetails, fingerprint string) (master.Festival, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return master.Festival{}, err
	}
	return edit(ctx, a, who.Actor(), property, func(tx pgx.Tx, e *master.Editor) (master.Festival, error) {
		plan, err := a.planFestival(ctx, tx, e.Property(), e.Now(), d)
		if err != nil {
			return master.Festival{}, err
		}
		if fingerprint != "" && fingerprint != plan.Fingerprint() {
			return master.Festival{}, refusal.New(refusal.Conflict, "festival.plan_changed")
		}
		f, err := e.BeginFestival(ctx, d)
		if err != nil {
			return f, err
		}
		return f, a.carryOut(ctx, tx, e, f.ID, festival.Changes{Allot: plan.Lots})
	})
}

func (a *App) carryOut(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.FestivalID, c festival.Changes) error {
	for _, lot := range c.End {
		if err := e.Unallot(ctx, lot.Room, lot.Nights); err != nil {
			return err
		}
	}
	for _, lot := range c.Allot {
		if err := e.Allot(ctx, lot, id); err != nil {
			return err
		}
	}
	return a.witnesses().CompleteHandovers(ctx, tx, e)
}

func (a *App) festival(ctx context.Context, who account.Token, need right, id master.FestivalID) (master.Festival, error) {
	return find(ctx, a, who, need, "festival", id, master.GetFestival, func(f master.Festival) master.PropertyID { return f.Property })
}

// Festival returns one festival.
func (a *App) Festival(ctx context.Context, who account.Token, id master.FestivalID) (master.Festival, error) {
	return a.festival(ctx, who, mayWork, id)
}

// Festivals lists a property's running festivals, and those that are over too if asked.
func (a *App) Festivals(ctx context.Context, who account.Token, property master.PropertyID, overToo bool, page master.Page[master.Festival]) ([]master.Festival, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return nil, err
	}
	return master.Festivals(ctx, a.db(ctx), master.Scope{Property: property}, overToo, page)
}

// EndFestival puts a festival's nights on sale everywhere again.
func (a *App) EndFestival(ctx context.Context, who account.Token, id master.FestivalID) (master.Festival, error) {
	f, err := a.festival(ctx, who, mayManage, id)
	if err != nil {
		return f, err
	}
	return edit(ctx, a, who.Actor(), f.Property, func(tx pgx.Tx, e *master.Editor) (master.Festival, error) {
		f, err := e.EndFestival(ctx, id)
		if err != nil {
			return f, err
		}
		return f, a.witnesses().CompleteHandovers(ctx, tx, e)
	})
}

func (a *App) tendFestivals(ctx context.Context) error {
	running, err := master.Festivals(ctx, a.pool, master.Scope{}, false, master.Page[master.Festival]{})
	for _, f := range running {
		err = errors.Join(err, unlessGone(a.tendFestival(ctx, f)))
	}
	return err
}

// tendFestival looks without the lock, and again under it if there is something to change.
func (a *App) tendFestival(ctx context.Context, f master.Festival) error {
	look := func(q master.Querier) (festival.Changes, error) {
		p, err := master.GetProperty(ctx, q, f.Property)
		if err != nil {
			return festival.Changes{}, err
		}
		now, err := master.Now(ctx, q)
		if err != nil {
			return festival.Changes{}, err
		}
		house, _, err := a.readHouse(ctx, q, p, now, f.FestivalDetails)
		return festival.Rebalance(house, f), err
	}
	if changes, err := look(a.pool); err != nil || changes.Empty() {
		return err
	}
	return a.tend(ctx, f.Property, func(tx pgx.Tx, e *master.Editor) error {
		changes, err := look(tx)
		if err != nil {
			return err
		}
		return a.carryOut(ctx, tx, e, f.ID, changes)
	})
}
