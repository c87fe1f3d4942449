package app

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// GuestPath is where a guest's link leads, followed by its token.
const GuestPath = "/guest/offers/"

// GuestOffers returns what a guest's link shows.
func (a *App) GuestOffers(ctx context.Context, token string) ([]rescue.Offer, error) {
	return rescue.LinkedOffers(ctx, a.pool, token)
}

// GuestView is a guest's offers, with the property that they had booked.
type GuestView struct {
	Offers []rescue.Offer
	Home   master.Property
	Booked night.Range // The dates of their own stay.
	// HostPays says that no platform shares the cost of the move.
	HostPays bool
	// KeepsRoom says that the room which they booked is theirs after all.
	KeepsRoom bool
}

// GuestView returns all that a guest's page shows. It changes nothing.
func (a *App) GuestView(ctx context.Context, token string) (GuestView, error) {
	offers, err := a.GuestOffers(ctx, token)
	if err != nil {
		return GuestView{}, err
	}
	c, err := master.GetCase(ctx, a.pool, offers[0].Case) // A link is made with its first offer.
	if err != nil {
		return GuestView{}, err
	}
	stay, err := master.GetStay(ctx, a.pool, offers[0].Stay)
	if err != nil {
		return GuestView{}, err
	}
	b, err := rescue.ReadBrief(ctx, a.pool, c, a.playbooks)
	if err != nil {
		return GuestView{}, err
	}
	keepsRoom, err := rescue.KeepsRoom(ctx, a.pool, stay)
	return GuestView{offers, b.Property, stay.Dates, b.Plan.HostPercent == 100, keepsRoom}, err
}

// GuestAnswers records a guest's own answer to one of the offers on their link.
func (a *App) GuestAnswers(ctx context.Context, token string, id rescue.OfferID, accept bool) ([]rescue.Offer, error) {
	offers, err := a.GuestOffers(ctx, token)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(offers, func(o rescue.Offer) bool { return o.ID == id })
	if i < 0 {
		return nil, refusal.Missing("offer")
	}
	if err := a.answer(ctx, offers[i], rescue.Agent{Name: rescue.Guest}, accept); err != nil {
		return nil, err
	}
	return a.GuestOffers(ctx, token)
}
