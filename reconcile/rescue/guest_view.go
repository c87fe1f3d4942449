package rescue

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// GuestView is where a guest could go or has been sent, with the property that they had booked.
// It has nothing that was written about them or their case.
type GuestView struct {
	// An accepted offer gives way to those, and to the outside places, that they have since been moved on to.
	Offers  []Offer
	Outside []OutsideStay
	Refund  GuestRefund
	Home    master.Property
	Here    night.Set // The nights of their own stay that are still theirs, and in no case by hand.
	// ByHand says that their room was not sold twice.
	ByHand       bool
	SupportPhone string
	// HostPays says that no platform shares the cost of the move.
	HostPays bool
	// KeepsRoom says that they sleep at the property which they booked after all.
	KeepsRoom bool
	// Unsettled says that a bed which they were given has a case that is to move them again.
	Unsettled bool
}

// GuestRefund is what a case gives back to a guest in place of a bed. Its nights are empty if it gives nothing.
type GuestRefund struct {
	Nights night.Set
	Amount terms.Money // Zero if nobody has entered it.
}

func (l Link) refund(ctx context.Context, q master.Querier) (r GuestRefund, err error) {
	err = q.QueryRow(ctx, `
		SELECT coalesce(range_agg(nights), '{}'), (SELECT coalesce(sum(amount), 0)::bigint FROM ledger WHERE case_id = $1 AND stay_id = $2 AND kind = 'refund')
		FROM walks WHERE case_id = $1 AND stay_id = $2 AND refund AND NOT undone`, l.Case, l.Stay).Scan(&r.Nights, &r.Amount)
	return r, err
}

// ReadGuestView returns all that a guest's page shows. It changes nothing.
func ReadGuestView(ctx context.Context, q master.Querier, token string) (g GuestView, err error) {
	link, err := findLink(ctx, q, token)
	if err != nil {
		return g, err
	}
	if g.Offers, err = link.offers(ctx, q); err != nil {
		return g, err
	}
	if g.Outside, err = OutsideStays(ctx, q, link.Case); err != nil {
		return g, err
	}
	g.Outside = slices.DeleteFunc(g.Outside, func(s OutsideStay) bool { return s.Stay != link.Stay })
	if g.Refund, err = link.refund(ctx, q); err != nil {
		return g, err
	}
	if g.SupportPhone, err = SupportPhone(ctx, q); err != nil {
		return g, err
	}
	c, err := master.GetCase(ctx, q, link.Case)
	if err != nil {
		return g, err
	}
	if g.Home, err = master.GetProperty(ctx, q, c.Property); err != nil {
		return g, err
	}
	if err := g.followMoves(ctx, q); err != nil {
		return g, err
	}
	plan, err := planFor(ctx, q, c)
	if err != nil {
		return g, err
	}
	stay, err := master.GetStay(ctx, q, link.Stay)
	if err != nil {
		return g, err
	}
	p, err := readParty(ctx, q, stay)
	g.ByHand, g.HostPays, g.Here = c.ByHand, plan.HostPercent == 100, stay.NightsHere()
	if c.ByHand {
		g.Here = g.Here.Minus(c.Nights)
	}
	g.KeepsRoom = stay.Live() && stay.Walked.Empty() && !p.NeedsBed && !stay.EndedEarly() && !stay.IsUnreached()
	return g, err
}

// followMoves puts the guest's [Lodgings] in the place of each offer that they have accepted.
func (g *GuestView) followMoves(ctx context.Context, q master.Querier) error {
	now, err := master.Now(ctx, q)
	if err != nil {
		return err
	}
	var offers []Offer
	for _, o := range g.Offers {
		if o.State != Accepted {
			offers = append(offers, o)
			continue
		}
		lodgings, err := Lodgings(ctx, q, o, g.Home.FirstUnslept(now))
		if err != nil {
			return err
		}
		for _, l := range lodgings {
			if l.Offer.ID.IsZero() {
				g.Outside = append(g.Outside, OutsideStay{o.Stay, l.Place, night.SetOf(l.Dates)})
				continue
			}
			l.Offer.Dates, g.Unsettled = l.Dates, g.Unsettled || l.Unsettled
			offers = append(offers, l.Offer)
		}
	}
	g.Offers = offers
	return nil
}
