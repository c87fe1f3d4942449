package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Offer is an offer as one caller may see it.
type Offer struct {
	rescue.Offer

	// Received says that the caller is the receiving host. The case, the stay
	// and the guest's link are then left out.
	Received bool
	GuestURL string
	// Unchecked is set on a new offer, as on a [Claimed].
	Unchecked []string
}

// offerViewer shows each caller their part of an offer.
type offerViewer struct {
	box       *secret.Box
	publicURL string
}

func (v offerViewer) show(ctx context.Context, q master.Querier, who account.Token, o rescue.Offer) (Offer, error) {
	received, err := isReceivingHost(ctx, q, who, o)
	if err != nil {
		return Offer{}, err
	}
	if received {
		o.Case, o.Property, o.Stay, o.Swapped, o.DecidedBy = master.CaseID{}, master.PropertyID{}, master.StayID{}, master.StayID{}, ""
		return Offer{Offer: o, Received: true}, nil
	}
	if who.Role == account.Host && o.State == rescue.Open { // With the link they could answer for the guest.
		c, err := master.GetCase(ctx, q, o.Case)
		if err != nil || !who.Agent().MayDecide(c) {
			return Offer{Offer: o}, err
		}
	}
	url, err := v.guestURL(ctx, q, rescue.Link{Case: o.Case, Stay: o.Stay})
	return Offer{Offer: o, GuestURL: url}, err
}

// guestURL returns a link's address, or "" if it has expired.
func (v offerViewer) guestURL(ctx context.Context, q master.Querier, l rescue.Link) (string, error) {
	token, err := rescue.LinkToken(ctx, q, v.box, l)
	if err != nil || token == "" {
		return "", err
	}
	return v.publicURL + GuestPath + token, nil
}

// isReceivingHost reports whether the caller is a host, and the offer's case another account's.
func isReceivingHost(ctx context.Context, q master.Querier, who account.Token, o rescue.Offer) (bool, error) {
	if who.Role != account.Host {
		return false, nil
	}
	home, err := master.GetProperty(ctx, q, o.Property)
	if refusal.CodeOf(err) == refusal.NotFound {
		return true, nil
	}
	return home.Account != who.Account, err
}

// Offers lists the offers that the caller has made or received; or one case's.
func (a *App) Offers(ctx context.Context, who account.Token, id master.CaseID, page master.Page[rescue.Offer]) ([]Offer, error) {
	return a.offers(ctx, who, rescue.OfferFilter{Case: id, Account: who.Account}, page)
}

// ReceivedOffers lists the offers of a host's rooms to other hosts' guests, until their dates are over.
func (a *App) ReceivedOffers(ctx context.Context, who account.Token) ([]Offer, error) {
	if who.Role != account.Host {
		return nil, nil
	}
	return a.offers(ctx, who, rescue.OfferFilter{Account: who.Account, Received: true}, master.Page[rescue.Offer]{})
}

func (a *App) offers(ctx context.Context, who account.Token, f rescue.OfferFilter, page master.Page[rescue.Offer]) ([]Offer, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	offers, err := rescue.Offers(ctx, a.db(ctx), f, page)
	if err != nil {
		return nil, err
	}
	shown := make([]Offer, len(offers))
	for i, o := range offers {
		if shown[i], err = a.offerViewer.show(ctx, a.db(ctx), who, o); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

// Offer returns one offer.
func (a *App) Offer(ctx context.Context, who account.Token, id rescue.OfferID) (Offer, error) {
	if err := mayWork.check(who); err != nil {
		return Offer{}, err
	}
	o, err := rescue.GetOffer(ctx, a.db(ctx), id, who.Account)
	if err != nil {
		return Offer{}, err
	}
	return a.offerViewer.show(ctx, a.db(ctx), who, o)
}

// MakeOffer looks at the room's sites, then holds it for a case's guest. The
// proposal's room needs only its id.
func (a *App) MakeOffer(ctx context.Context, who account.Token, id master.CaseID, p rescue.Proposal) (Offer, error) {
	c, err := a.Case(ctx, who, id)
	if err != nil {
		return Offer{}, err
	}
	if p.Room, err = master.GetRoom(ctx, a.db(ctx), p.Room.ID); err != nil {
		return Offer{}, err
	}
	host, err := master.GetProperty(ctx, a.db(ctx), p.Room.Property)
	if err != nil {
		return Offer{}, err
	}
	if host.ID != c.Property && !host.TakesRescues {
		if who.Reaches(host.Account) {
			return Offer{}, refusal.BadField("room", "offer.property_takes_none")
		}
		return Offer{}, refusal.Missing("room")
	}
	if p.HostAgreed && a.checkReach(ctx, who, p.Room.Property, "room") != nil {
		return Offer{}, refusal.New(refusal.Forbidden, "offer.support_says_agreed")
	}
	unchecked, err := a.recheckBeforeSelling(ctx, who, p.Room.Property, p.Room.ID, c.Nights)
	if err != nil {
		return Offer{}, err
	}
	var made Offer
	_, err = a.work(ctx, id, who.Agent(), func(ctx context.Context, tx pgx.Tx, w *rescue.Work) error {
		o, err := w.Offer(ctx, p)
		if err != nil {
			return err
		}
		if err := rescue.GrantLink(ctx, tx, a.box, o); err != nil {
			return err
		}
		made, err = a.offerViewer.show(ctx, tx, who, o)
		return err
	}, p.Room.Property)
	made.Unchecked = unchecked.Sites()
	return made, withoutStays(err)
}

// AcceptOffer accepts for the guest. The receiving host cannot.
func (a *App) AcceptOffer(ctx context.Context, who account.Token, id rescue.OfferID) (Offer, error) {
	return a.answerOffer(ctx, who, id, true)
}

// MayDecline reports whether the caller can end an offer that they can see.
func (a *App) MayDecline(ctx context.Context, who account.Token, o Offer) (bool, error) {
	if o.State != rescue.Open || o.Received {
		return o.State == rescue.Open, nil
	}
	c, err := a.Case(ctx, who, o.Case)
	return who.Agent().MayDecline(c, o.Offer), err
}

// DeclineOffer ends an offer, on the word of the receiving host or of whoever may decide its case.
func (a *App) DeclineOffer(ctx context.Context, who account.Token, id rescue.OfferID) (Offer, error) {
	return a.answerOffer(ctx, who, id, false)
}

// DeclineOfferForHost is [App.DeclineOffer] where it is the receiving host who has said no.
func (a *App) DeclineOfferForHost(ctx context.Context, who account.Token, id rescue.OfferID) (Offer, error) {
	return a.declineOfferFor(ctx, who, id, rescue.ByHost)
}

// DeclineOfferForGuest is [App.DeclineOffer] where it is the guest who has said no.
func (a *App) DeclineOfferForGuest(ctx context.Context, who account.Token, id rescue.OfferID) (Offer, error) {
	return a.declineOfferFor(ctx, who, id, rescue.ByGuest)
}

func (a *App) declineOfferFor(ctx context.Context, who account.Token, id rescue.OfferID, by rescue.Answerer) (Offer, error) {
	if err := mayWork.check(who); err != nil {
		return Offer{}, err
	}
	o, err := rescue.GetOffer(ctx, a.db(ctx), id, who.Account)
	if err != nil {
		return Offer{}, err
	}
	_, err = a.work(ctx, o.Case, who.Agent(), func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error { return w.Decline(ctx, id, by) })
	if err != nil {
		return Offer{}, err
	}
	return a.Offer(ctx, who, id)
}

func (a *App) answerOffer(ctx context.Context, who account.Token, id rescue.OfferID, accept bool) (Offer, error) {
	seen, err := a.Offer(ctx, who, id)
	if err != nil {
		return Offer{}, err
	}
	if seen.Received && accept {
		return Offer{}, refusal.New(refusal.Forbidden, "offer.guest_accepts")
	}
	o, err := rescue.GetOffer(ctx, a.db(ctx), id, who.Account)
	if err != nil {
		return Offer{}, err
	}
	if err := a.decideOffer(ctx, o, who.Agent(), accept); err != nil {
		return Offer{}, err
	}
	return a.Offer(ctx, who, id)
}

func (a *App) decideOffer(ctx context.Context, o rescue.Offer, agent rescue.Agent, accept bool) error {
	if accept && o.State == rescue.Open { // A sale seen now displaces the hold, before the guest sets out.
		if err := a.refuseIfPaused(ctx); err != nil {
			return err
		}
		if _, _, err := a.recheck.Poll(ctx, o.Host, o.Room); err != nil {
			return err
		}
	}
	a.tryCatchUpCases(ctx, o.Property) // Apart, so that a refusal does not roll it back.
	_, err := a.work(ctx, o.Case, agent, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
		if accept {
			return w.Accept(ctx, o.ID)
		}
		return w.Decline(ctx, o.ID, rescue.ByAgent)
	})
	return err
}

// withoutStays keeps another host's guests out of a refusal.
func withoutStays(err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		refused.Stays = nil
	}
	return err
}
