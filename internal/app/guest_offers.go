package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// GuestPath is where a guest's link leads, followed by its token.
const GuestPath = "/guest/offers/"

// GuestView returns all that a guest's link shows. It changes nothing.
func (a *App) GuestView(ctx context.Context, token string) (rescue.GuestView, error) {
	return rescue.ReadGuestView(ctx, a.db(ctx), token)
}

// GuestAnswers records a guest's own answer to one of the offers on their link.
func (a *App) GuestAnswers(ctx context.Context, token string, id rescue.OfferID, accept bool) (rescue.GuestView, error) {
	g, err := a.GuestView(ctx, token)
	if err != nil {
		return g, err
	}
	i := slices.IndexFunc(g.Offers, func(o rescue.Offer) bool { return o.ID == id })
	if i < 0 {
		return g, refusal.Missing("offer")
	}
	if err := a.decideOffer(ctx, g.Offers[i], rescue.Agent{Name: rescue.Guest}, accept); err != nil {
		return g, err
	}
	return a.GuestView(ctx, token)
}

// OutsideStay is a guest's nights at an outside place, with the link that tells them of it.
type OutsideStay struct {
	rescue.OutsideStay

	GuestURL string // Empty once it has expired, and for a host who may not decide the case.
}

func (a *App) outsideStays(ctx context.Context, who account.Token, c master.Case) ([]OutsideStay, error) {
	stays, err := rescue.OutsideStays(ctx, a.db(ctx), c.ID)
	if err != nil {
		return nil, err
	}
	shown := make([]OutsideStay, len(stays))
	for i, s := range stays {
		shown[i].OutsideStay = s
		if who.Role == account.Host && c.Closed == nil && !who.Agent().MayDecide(c) { // The link may have an offer to answer.
			continue
		}
		if shown[i].GuestURL, err = a.offerViewer.guestURL(ctx, a.db(ctx), rescue.Link{Case: c.ID, Stay: s.Stay}); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (a *App) lodgings(ctx context.Context, b rescue.Brief, offers []Offer) (_ map[rescue.OfferID][]rescue.Lodging, err error) {
	all := map[rescue.OfferID][]rescue.Lodging{}
	for _, o := range offers {
		if o.State != rescue.Accepted {
			continue
		}
		if all[o.ID], err = b.Lodgings(ctx, a.db(ctx), o.Offer); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// SupportPhone returns the number that guests are given to call. It is no secret.
func (a *App) SupportPhone(ctx context.Context) (string, error) {
	return rescue.SupportPhone(ctx, a.db(ctx))
}

// SetSupportPhone changes that number. Empty leaves guests with their host's.
func (a *App) SetSupportPhone(ctx context.Context, who account.Token, number string) (string, error) {
	if err := mayOperate.check(who); err != nil {
		return "", err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (string, error) { return rescue.SetSupportPhone(ctx, tx, number) })
}
