package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// moneyView is a stay's balance, and what cancelling it would come to.
type moneyView struct {
	master.Balance

	Terms []string // The cancellation terms, while they can still apply.
	// Fee and GuestRefund are for the guest's cancelling now, and HostRefund for the host's.
	Fee, GuestRefund, HostRefund terms.Money
	// Begun says that a guest has come for what would be cancelled.
	Begun bool
}

// AppRefund returns what the booking app that sold a cancelled stay should send its guest.
func (s stayView) AppRefund() terms.Money {
	if refund := s.Money.AppRefund(s.Stay); refund != nil {
		return *refund
	}
	return 0
}

// HasMoney reports whether any amount is known about the stay.
func (s stayView) HasMoney() bool {
	return s.Quote != nil || s.Payout != nil || s.Commission != nil || s.CancelledBy != "" || len(s.Money.Payments) > 0 || s.OtherDue() > 0
}

// OtherDue returns what is due on the stay's balance, if that is neither its own total nor its own fee.
func (s stayView) OtherDue() terms.Money {
	due := s.Money.Due
	if due == nil || *due == s.Price.Total() || *due == s.Charged() {
		return 0
	}
	return *due
}

// Charged returns the guest's cancellation fee, for all their rooms.
func (s stayView) Charged() (fee terms.Money) {
	for _, part := range s.Price.Parts {
		if part.CancellationFee != nil {
			fee += *part.CancellationFee
		}
	}
	return fee
}

func (s *server) addMoney(v *visit, view *stayView) error {
	balances, err := s.app.Balances(v.ctx, v.who, []master.Stay{view.Stay})
	b, shown := balances[view.ID]
	if err != nil || !shown {
		return err
	}
	view.Money.Balance = b
	if !view.Coming {
		return nil
	}
	if parts := view.Price.Parts; !slices.ContainsFunc(parts, pastItsTerms) {
		view.Money.Terms = v.CancellationTerms(parts[0].CancellationTerms, parts[0].Dates.From, view.Price.Total(), view.At.Property.Currency)
	}
	view.Money.previewCancelling(view.WithContinuation(b.Stays), v.Today())
	return nil
}

// pastItsTerms reports whether a stay has turned out so that its cancellation terms are beside the point.
func pastItsTerms(s master.Stay) bool {
	return s.CancellationFee != nil || !s.Walked.Empty() || s.EndedEarly()
}

func (m *moneyView) previewCancelling(stays []master.Stay, today night.Night) {
	fee, byGuest, byHost := m.IfAllCancelled(stays, today)
	m.Fee, m.GuestRefund, m.HostRefund = fee, byGuest.ToRefund(), byHost.ToRefund()
	m.Begun = anyBegun(stays, today)
}

func (s *server) changePayout(v *visit, stay master.Stay) (app.Claimed, error) {
	payout, commission := ifTyped(v, "payout", v.sum("payout")), ifTyped(v, "commission", v.sum("commission"))
	if err := v.valid(); err != nil {
		return app.Claimed{}, err
	}
	return s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) {
		setIfEdited(v, "payout", &e.Amounts.Payout, payout)
		setIfEdited(v, "commission", &e.Amounts.Commission, commission)
	})
}

func (s *server) changeFee(v *visit, stay master.Stay) (app.Claimed, error) {
	var fee *terms.Money
	setIfEdited(v, "fee", &fee, new(v.sum("fee")))
	if err := v.valid(); err != nil || fee == nil {
		return asClaimed(stay, err)
	}
	return asClaimed(s.app.SetFeeInAllRooms(v.ctx, v.who, stay.ID, *fee))
}

func (s *server) changePaidToApp(v *visit, stay master.Stay) (app.Claimed, error) {
	var paid *terms.Money
	setIfEdited(v, "paid_to_app", &paid, new(v.sum("paid_to_app")))
	if err := v.valid("paid_to_app"); err != nil {
		return app.Claimed{}, err
	}
	return s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) { e.PaidToApp = paid })
}
