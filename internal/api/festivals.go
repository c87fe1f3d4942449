package api

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/allotment"
	"nightbook/master"
	"nightbook/reconcile/festival"
)

// FestivalTerms are what a host says about a festival.
type FestivalTerms struct {
	Name      string   `json:"name,omitempty"`
	From      date     `json:"from"`
	To        date     `json:"to" doc:"Not itself included."`
	LeaveOut  []string `json:"leave_out,omitempty" doc:"Sites that get no room of their own; direct may be one."`
	LastUnits int      `json:"last_units,omitempty" doc:"How many identical units are kept from slow sites. By default, one for each that has not sold the night; fewer can be sold twice."`
	Fixed     bool     `json:"fixed,omitempty" doc:"Never move unsold nights to another seller."`
}

func (t FestivalTerms) details() master.FestivalDetails {
	return master.FestivalDetails{Name: t.Name, Dates: between(t.From, t.To), LeaveOut: t.LeaveOut, LastUnits: t.LastUnits, Fixed: t.Fixed}
}

type newFestival struct {
	FestivalTerms

	Plan string `json:"plan,omitempty" doc:"From the preview. The answer is 409 if the plan is no longer that one."`
}

type festivalJSON struct {
	FestivalTerms

	ID       string     `json:"id"`
	Property string     `json:"property"`
	Created  time.Time  `json:"created"`
	Ended    *time.Time `json:"ended,omitempty"`
}

func festivalOf(f master.Festival) festivalJSON {
	terms := FestivalTerms{f.Name, dateOf(f.Dates.From), dateOf(f.Dates.To), f.LeaveOut, f.LastUnits, f.Fixed}
	return festivalJSON{terms, f.ID.String(), f.Property.String(), f.Created, f.Ended}
}

type omissionJSON struct {
	Room   string          `json:"room"`
	Nights []rangeJSON     `json:"nights"`
	Reason festival.Reason `json:"reason" enum:"allotted,linked,no_slow_site" doc:"Allotted by hand already; closed, since its beds are sold as a linked room; or left on sale, since no slow site has it."`
}

type festivalPlanJSON struct {
	Plan    string         `json:"plan" doc:"Send this when you begin the festival, to get this plan or none."`
	Lots    []Lot          `json:"lots"`
	Omitted []omissionJSON `json:"omitted"`
	Sold    map[string]int `json:"sold_before" doc:"Nights sold, by site, which is what the plan goes by."`
	Silent  []string       `json:"silent" doc:"Connections that a handover would be stuck on, as things stand."`
}

func festivalPlanOf(p allotment.FestivalPlan) festivalPlanJSON {
	return festivalPlanJSON{
		Plan: p.Fingerprint(), Lots: each(p.Lots, lotOf), Sold: p.Property.Sold(),
		Omitted: each(p.Omitted, func(o festival.Omission) omissionJSON {
			return omissionJSON{o.Room.String(), rangesOf(o.Nights), o.Reason}
		}),
		Silent: each(p.Silent, func(c channels.Connection) string { return c.ID.String() }),
	}
}

type festivalsQuery struct {
	PathID[master.Property]
	Paging

	Over bool `query:"over" doc:"Include those that have ended or passed."`
}

func (s *server) festivalRoutes() {
	handle(s, operation{id: "plan-festival", route: "POST /v1/properties/{id}/festivals/preview", summary: "Show how festival mode would spread the rooms"},
		func(ctx context.Context, who account.Token, in *withBody[master.Property, FestivalTerms]) (festivalPlanJSON, error) {
			plan, err := s.app.PlanFestival(ctx, who, in.id(), in.Body.details())
			return festivalPlanOf(plan), err
		})
	handle(s, operation{
		id: "begin-festival", route: "POST /v1/properties/{id}/festivals", summary: "Turn festival mode on for some dates", creates: true,
		detail: "Each room is allotted to one seller. The property's allotments, filtered by festival, show how that goes.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Property, newFestival]) (festivalJSON, error) {
		f, err := s.app.BeginFestival(ctx, who, in.id(), in.Body.details(), in.Body.Plan)
		return festivalOf(f), err
	})
	handle(s, operation{id: "list-festivals", route: "GET /v1/properties/{id}/festivals", summary: "List a property's festivals"},
		func(ctx context.Context, who account.Token, in *festivalsQuery) (list[festivalJSON], error) {
			return paged(in.Paging, func(p master.Page[master.Festival]) ([]master.Festival, error) {
				return s.app.Festivals(ctx, who, in.id(), in.Over, p)
			},
				func(f master.Festival) master.FestivalID { return f.ID }, festivalOf)
		})
	action(s, operation{id: "get-festival", route: "GET /v1/festivals/{id}", summary: "Get a festival"}, s.app.Festival, festivalOf)
	action(s, operation{
		id: "end-festival", route: "POST /v1/festivals/{id}/end", summary: "Put a festival's nights on sale everywhere again",
		detail: "Allotments made by hand are kept.",
	}, s.app.EndFestival, festivalOf)
}
