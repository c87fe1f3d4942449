package web

import (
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
}

// HasMoney reports whether any amount is known about the stay.
func (s stayView) HasMoney() bool {
	return s.Quote != nil || s.Payout != nil || s.Commission != nil || s.CancelledBy != "" || len(s.Money.Payments) > 0 || s.OtherDue() > 0
}

// OtherDue returns what is due on the stay's balance, if that is neither its own total nor its own fee.
func (s stayView) OtherDue() terms.Money {
	due := s.Money.Due
	if due == nil || *due == s.Price.Total() || s.CancellationFee != nil && *due == *s.CancellationFee {
		return 0
	}
	return *due
}

// Charged returns the stay's cancellation fee, or zero if it has none.
func (s stayView) Charged() terms.Money {
	if s.CancellationFee == nil {
		return 0
	}
	return *s.CancellationFee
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
	if view.CancellationFee == nil && view.Walked.Empty() {
		view.Money.Terms = v.CancellationTerms(view.CancellationTerms, view.Dates.From, view.Total(), view.At.Property.Currency)
	}
	view.Money.previewCancelling(view.WithContinuation(b.Stays), v.Today())
	return nil
}

func (m *moneyView) previewCancelling(stays []master.Stay, today night.Night) {
	fee, byGuest, byHost := m.IfAllCancelled(stays, today)
	m.Fee, m.GuestRefund, m.HostRefund = fee, byGuest.ToRefund(), byHost.ToRefund()
}

// cancellation reads the fields of the template "cancellation-fields".
func (v *visit) cancellation() master.Cancellation {
	c := master.Cancellation{By: master.Canceller(v.text("by")), Reason: v.text("reason")}
	if c.By == master.ByGuest {
		c.Fee = new(v.sum("fee")) // Never more than the page showed, even if midnight has passed since.
	}
	return c
}

func (s *server) cancelStay(v *visit, stay master.Stay) (app.Claimed, error) {
	c := v.cancellation()
	if err := v.valid(); err != nil {
		return app.Claimed{}, err
	}
	return asClaimed(s.app.Cancel(v.ctx, v.who, stay.ID, c))
}

// changeAmounts serves the form of the payout and commission, and that of the fee.
func (s *server) changeAmounts(v *visit, stay master.Stay) (app.Claimed, error) {
	payout, commission, fee := ifTyped(v, "payout", v.sum("payout")), ifTyped(v, "commission", v.sum("commission")), v.sum("fee")
	if err := v.valid(); err != nil {
		return app.Claimed{}, err
	}
	return s.app.UpdateStay(v.ctx, v.who, stay.ID, func(e *app.StayEdit) {
		setIfEdited(v, "payout", &e.Amounts.Payout, payout)
		setIfEdited(v, "commission", &e.Amounts.Commission, commission)
		setIfEdited(v, "fee", &e.Amounts.Fee, &fee)
	})
}
