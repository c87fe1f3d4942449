package web

import (
	"cmp"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
)

// stayPrice is what a stay's page offers to do about its total.
type stayPrice struct {
	MayAgree bool
	// Parts is the guest's stay in each of their rooms, and Whole the one price of them all.
	Parts []master.Stay
	Whole *terms.Quote
	// OfGroup is the total of all the group's rooms, if it has others beside this guest's.
	OfGroup *terms.Money
	Stale   *master.StaleTotal
	// Listed is the list price, if the stay could go back to it.
	Listed *terms.Quote
	// NewQuote is what the change that has just been sent would cost.
	NewQuote *terms.Quote
	// Breaches is the restrictions that it would break.
	Breaches terms.Breaches
	// TypedTotal says that the form which has just been sent has a total that must not be lost.
	TypedTotal bool
}

// Total returns the price of the guest's stay in all their rooms, or zero if it has none.
func (p stayPrice) Total() terms.Money {
	if p.Whole == nil {
		return 0
	}
	return p.Whole.Total
}

func (s *server) inAllRooms(v *visit, stay master.Stay) ([]master.Stay, error) {
	group, err := s.app.Group(v.ctx, v.who, stay)
	return stay.InAllRooms(group), err
}

func (s *server) stayPrice(v *visit, view stayView) (stayPrice, error) {
	stay := view.Stay
	group, err := s.app.Group(v.ctx, v.who, stay)
	if err != nil {
		return stayPrice{}, err
	}
	parts := stay.AsBooked(group)
	price := stayPrice{
		Parts:      parts,
		Whole:      master.WholeQuote(parts),
		Stale:      master.FindStaleTotal(parts),
		Breaches:   v.newBreaches,
		MayAgree:   stay.Live() && stay.Kind != master.Block && !stay.TooLongForAGuest() && view.Rescue.Refusal == nil && (stay.MergedInto.IsZero() || stay.Quote != nil),
		NewQuote:   v.newQuote,
		TypedTotal: v.text("total") != "",
	}
	if together := stay.PricedWith(group); len(together) > len(parts) {
		price.OfGroup = new(master.TotalOfStays(together))
	}
	if !price.MayAgree || stay.Source != master.Direct {
		return price, nil
	}
	listed, err := s.listQuote(v, stay)
	if listed != nil && (stay.Quote == nil || stay.Quote.IsAgreed() || listed.Total != stay.Total()) {
		price.Listed = listed
	}
	return price, err
}

// updateStay makes a change that may alter a stay's total. If it would, nothing is changed
// until the host has seen the new total and has taken it, kept the old or agreed another.
func (s *server) updateStay(v *visit, stay master.Stay, change func(*app.StayEdit)) (app.Claimed, error) {
	price := master.Repricing{Pricing: v.pricing(), KeepTotal: v.text("price") == "keep", AllRooms: true}
	if err := v.valid(); err != nil {
		return app.Claimed{}, err
	}
	rescue, err := s.app.RescueConstraints(v.ctx, v.who, stay.ID)
	if err != nil {
		return app.Claimed{}, err
	}
	parts, err := s.inAllRooms(v, stay)
	if err != nil {
		return app.Claimed{}, err
	}
	whole := master.WholeQuote(parts)
	if whole != nil {
		price.ShownTotal = cmp.Or(price.ShownTotal, &whole.Total)
	}
	roomSetsPrice := stay.Quote != nil && stay.Source == master.Direct && rescue.Offer.IsZero() && price.AgreedTotal == nil && !price.KeepTotal
	updated, err := s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) {
		room := e.Room
		change(e)
		e.Price = price
		e.Price.AtListPrice = roomSetsPrice && e.Room != room
	})
	err = v.showChangedTotal(err)
	if v.newQuote != nil && !v.typed.Has("price") {
		v.typed.Set("price", likelyPrice(whole, *v.newQuote))
	}
	return updated, err
}

// likelyPrice is the choice that a host is offered first: the new total, unless it would end an agreement.
func likelyPrice(old *terms.Quote, revised terms.Quote) string {
	if old != nil && old.IsAgreed() && !revised.IsAgreed() {
		return "keep"
	}
	return "new"
}

func (s *server) agreeGuestsTotal(v *visit, stay master.Stay) (app.Claimed, error) {
	return s.agreeTotal(v, stay, master.Repricing{Pricing: v.pricing(), AllRooms: true})
}

func (s *server) agreeGroupsTotal(v *visit, stay master.Stay) (app.Claimed, error) {
	return s.agreeTotal(v, stay, master.Repricing{Pricing: v.pricing(), WholeGroup: true})
}

func (s *server) agreeTotal(v *visit, stay master.Stay, price master.Repricing) (app.Claimed, error) {
	if err := v.valid("total"); err != nil {
		return app.Claimed{}, err
	}
	return s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) { e.Price = price })
}

func (s *server) useListPrice(v *visit, stay master.Stay) (app.Claimed, error) {
	price := master.Repricing{Pricing: v.pricing(), AtListPrice: true}
	updated, err := s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) { e.Price = price })
	return updated, v.showChangedTotal(err)
}
