package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
)

type newProperty struct {
	PropertyTariff
	CancellationTerms

	Name         string   `json:"name"`
	Timezone     string   `json:"timezone" example:"Asia/Kolkata"`
	Currency     string   `json:"currency" example:"INR"`
	Town         string   `json:"town,omitempty"`
	Phone        string   `json:"phone,omitempty" doc:"The host's, for support."`
	Latitude     *float64 `json:"latitude,omitempty"`
	Longitude    *float64 `json:"longitude,omitempty"`
	TakesRescues bool     `json:"takes_rescues,omitempty" doc:"Whether guests may be walked here from other properties."`
	Account      string   `json:"account,omitempty" doc:"By default the caller's; for an operator, a default one."`

	RefuseUnchecked bool `json:"refuse_unchecked,omitempty" doc:"Refuse people too, and from the first failed read, whatever a site cannot vouch for. By default only booking apps are refused, after 30 minutes."`
	KeptFromApps    bool `json:"kept_from_apps,omitempty" doc:"Booking apps cannot find, quote, hold or book it. They can still manage what they have booked."`
}

type propertyChange struct {
	PropertyTariff
	CancellationTerms

	Name         *string  `json:"name,omitempty"`
	Timezone     *string  `json:"timezone,omitempty"`
	Currency     *string  `json:"currency,omitempty" doc:"Fixed once a stay has been priced."`
	Town         *string  `json:"town,omitempty"`
	Phone        *string  `json:"phone,omitempty"`
	Latitude     *float64 `json:"latitude,omitempty"`
	Longitude    *float64 `json:"longitude,omitempty"`
	TakesRescues *bool    `json:"takes_rescues,omitempty"`

	RefuseUnchecked *bool `json:"refuse_unchecked,omitempty"`
	KeptFromApps    *bool `json:"kept_from_apps,omitempty"`
}

func (c propertyChange) apply(d *master.PropertyDetails) {
	set(&d.Name, c.Name)
	d.PropertyTariff = c.tariffOver(d.PropertyTariff)
	set(&d.Timezone, c.Timezone)
	set(&d.Currency, c.Currency)
	set(&d.Town, c.Town)
	if c.Cancellation != nil {
		d.Cancellation = c.terms()
	}
	set(&d.Phone, c.Phone)
	set(&d.TakesRescues, c.TakesRescues)
	set(&d.RefuseUnchecked, c.RefuseUnchecked)
	set(&d.KeptFromApps, c.KeptFromApps)
	d.Currency, d.Latitude, d.Longitude = strings.ToUpper(d.Currency), cmp.Or(c.Latitude, d.Latitude), cmp.Or(c.Longitude, d.Longitude)
}

type propertyJSON struct {
	PropertyTariff
	CancellationTerms

	ID           string    `json:"id"`
	Account      string    `json:"account"`
	Name         string    `json:"name"`
	Timezone     string    `json:"timezone"`
	Currency     string    `json:"currency"`
	Town         string    `json:"town"`
	Phone        string    `json:"phone"`
	Latitude     *float64  `json:"latitude,omitempty"`
	Longitude    *float64  `json:"longitude,omitempty"`
	TakesRescues bool      `json:"takes_rescues"`
	Version      int64     `json:"version" doc:"Rises with every change to the calendar."`
	Created      time.Time `json:"created"`

	RefuseUnchecked bool `json:"refuse_unchecked"`
	KeptFromApps    bool `json:"kept_from_apps"`
}

func propertyOf(p master.Property) propertyJSON {
	return propertyJSON{
		CancellationTerms: CancellationTerms{cancellationOf(p.Cancellation)},

		ID: p.ID.String(), Account: p.Account.String(), Name: p.Name, Timezone: p.Timezone, Currency: p.Currency, Town: p.Town,
		Phone: p.Phone, Latitude: p.Latitude, Longitude: p.Longitude, TakesRescues: p.TakesRescues, Version: p.Version, Created: p.Created,
		RefuseUnchecked: p.RefuseUnchecked, KeptFromApps: p.KeptFromApps, PropertyTariff: propertyTariffOf(p.PropertyTariff),
	}
}

type lineJSON struct {
	ID     string        `json:"id"`
	At     time.Time     `json:"at"`
	Actor  string        `json:"actor" doc:"A role and token name, a site, or nightbook itself."`
	Action master.Action `json:"action" example:"booked"`
	Detail string        `json:"detail,omitempty"`
	Rule   ground.Rule   `json:"rule,omitempty" doc:"On which nights were opened, or stays made one."`
	Room   string        `json:"room,omitempty"`
	Stay   string        `json:"stay,omitempty"`
	Nights []rangeJSON   `json:"nights"`
}

func lineOf(l master.HistoryLine) lineJSON {
	return lineJSON{l.ID.String(), l.At, l.Actor, l.Action, l.Detail.String(), l.Rule, idText(l.Room), idText(l.Stay), rangesOf(l.Nights)}
}

type historyQuery struct {
	PathID[master.Property]
	Paging

	Room string `query:"room"`
	Stay string `query:"stay"`
	From date   `query:"from"`
	To   date   `query:"to"`
}

func (s *server) propertyRoutes() {
	handle(s, operation{id: "create-property", route: "POST /v1/properties", summary: "Add a property", creates: true},
		func(ctx context.Context, who account.Token, in *struct{ Body newProperty }) (propertyJSON, error) {
			b := in.Body
			p, err := s.app.CreateProperty(ctx, who, idOf[master.Account](b.Account), master.PropertyDetails{
				Cancellation: b.terms(),

				Name: b.Name, Timezone: b.Timezone, Currency: strings.ToUpper(b.Currency), Town: b.Town, Phone: b.Phone,
				Latitude: b.Latitude, Longitude: b.Longitude, TakesRescues: b.TakesRescues, RefuseUnchecked: b.RefuseUnchecked,
				KeptFromApps: b.KeptFromApps, PropertyTariff: b.tariffOver(master.PropertyTariff{}),
			})
			return propertyOf(p), err
		})
	handle(s, operation{id: "list-properties", route: "GET /v1/properties", summary: "List properties"},
		func(ctx context.Context, who account.Token, in *Paging) (list[propertyJSON], error) {
			return paged(*in, func(p master.Page[master.Property]) ([]master.Property, error) { return s.app.Properties(ctx, who, p) },
				func(p master.Property) master.PropertyID { return p.ID }, propertyOf)
		})
	action(s, operation{id: "get-property", route: "GET /v1/properties/{id}", summary: "Get a property"},
		s.app.Property, propertyOf)
	handle(s, operation{id: "update-property", route: "PATCH /v1/properties/{id}", summary: "Change a property"},
		func(ctx context.Context, who account.Token, in *withBody[master.Property, propertyChange]) (propertyJSON, error) {
			p, err := s.app.UpdateProperty(ctx, who, in.id(), in.Body.apply)
			return propertyOf(p), err
		})
	action(s, operation{id: "delete-property", route: "DELETE /v1/properties/{id}", summary: "Delete a property that has no rooms"},
		s.app.DeleteProperty, propertyOf)
	handle(s, operation{id: "list-history", route: "GET /v1/properties/{id}/history", summary: "List changes, newest first"},
		func(ctx context.Context, who account.Token, in *historyQuery) (list[lineJSON], error) {
			nights, err := optionalRange(in.From, in.To)
			if err != nil {
				return list[lineJSON]{}, err
			}
			f := master.HistoryFilter{Property: in.id(), Stay: idOf[master.Stay](in.Stay), Nights: nights}
			if in.Room != "" {
				f.Rooms = []master.RoomID{idOf[master.Room](in.Room)}
			}
			return paged(in.Paging, func(p master.Page[master.HistoryLine]) ([]master.HistoryLine, error) {
				return s.app.History(ctx, who, f, p)
			},
				func(l master.HistoryLine) master.HistoryLineID { return l.ID }, lineOf)
		})
}
