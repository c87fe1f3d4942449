package app

import (
	"context"
	"slices"

	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// GuestPath is where a guest's link leads, followed by its token.
const GuestPath = "/guest/offers/"

// GuestOffers returns what a guest's link shows.
func (a *App) GuestOffers(ctx context.Context, token string) ([]rescue.Offer, error) {
	return rescue.LinkedOffers(ctx, a.db(ctx), token)
}

// GuestView returns all that a guest's page shows. It changes nothing.
func (a *App) GuestView(ctx context.Context, token string) (rescue.GuestView, error) {
	return rescue.ReadGuestView(ctx, a.db(ctx), token, a.playbooks)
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
	if err := a.decideOffer(ctx, offers[i], rescue.Agent{Name: rescue.Guest}, accept); err != nil {
		return nil, err
	}
	return a.GuestOffers(ctx, token)
}
