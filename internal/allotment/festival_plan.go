package allotment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"nightbook/channels"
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

	Property festival.PropertyState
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
func (s Service) PlanFestival(ctx context.Context, q master.Querier, p master.Property, now time.Time, d master.FestivalDetails) (FestivalPlan, error) {
	if err := d.Check(ctx, q, p, now); err != nil {
		return FestivalPlan{}, err
	}
	current, routes, err := s.readProperty(ctx, q, p, now, d)
	if err != nil {
		return FestivalPlan{}, err
	}
	for _, site := range d.LeaveOut {
		if site != master.Direct && !slices.ContainsFunc(routes.All, func(r channels.Route) bool { return r.Site == site }) {
			return FestivalPlan{}, refusal.BadField("leave_out", "festival.unknown_site")
		}
	}
	plan := FestivalPlan{Plan: festival.Distribute(current, master.Festival{FestivalDetails: d}), Property: current}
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

// readProperty gathers what the planner needs to know of a property.
func (s Service) readProperty(ctx context.Context, q master.Querier, p master.Property, now time.Time,
	d master.FestivalDetails,
) (festival.PropertyState, channels.Routes, error) {
	current := festival.PropertyState{Now: now, Property: p}
	routes, err := s.Drivers.Routes(ctx, q, p.ID)
	if err != nil {
		return current, routes, err
	}
	unsold, err := master.Unsold(ctx, q, p.ID, d.Dates)
	if err != nil {
		return current, routes, err
	}
	takings, err := master.SoldSince(ctx, q, p.ID, p.Today(now).Add(-salesMemoryDays))
	if err != nil {
		return current, routes, err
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
			if profile, _ := s.Sites.Get(route.Site); !profile.Personal {
				r.Sellers = append(r.Sellers, festival.RoomSeller{Seller: route.Seller(), Slow: route.Slow})
			}
		}
		r.Sellers = append(r.Sellers, festival.RoomSeller{Seller: master.Seller{Site: master.Direct}})
		for _, route := range routes.SellingBedsOf(room.ID) {
			if profile, _ := s.Sites.Get(route.Site); route.Slow && !profile.Personal {
				r.Slow = append(r.Slow, route.ID)
			}
		}
		current.Rooms = append(current.Rooms, r)
	}
	allotments, err := master.Allotments(ctx, q, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}, Dates: d.Dates}, master.Page[master.Allotment]{})
	for _, state := range allotments {
		current.Allotments = append(current.Allotments, state.Allotment)
	}
	return current, routes, err
}
