package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// tolerated is how far beyond what is due a payment may go before it is taken for a slip.
const tolerated terms.Percent = 10

// sum reads an amount that cannot be negative, in the currency of the page's property.
func (v *visit) sum(name string) terms.Money {
	amount := v.money(name, v.here.Currency)
	if amount < 0 {
		_ = v.mistake(name, v.T("payment.negative"))
	}
	return amount
}

// payment reads the fields of the template "payment-fields", and any reference and date.
func (v *visit) payment() master.NewPayment {
	return master.NewPayment{Amount: v.sum("amount"), Method: master.PaymentMethod(v.text("method")), Reference: v.text("reference"), Date: v.night("date")}
}

func (v *visit) paymentMethods() (choices []choice) {
	for _, method := range master.PaymentMethods() {
		choices = append(choices, choice{Value: string(method), Label: v.T("payment.method_" + string(method))})
	}
	return choices
}

func (s *server) payStay(v *visit, stay master.Stay) (app.Claimed, error) {
	p := v.payment()
	if err := v.valid("amount", "method"); err != nil {
		return app.Claimed{}, err
	}
	return asClaimed(stay, s.takePayment(v, stay.ID, p))
}

func (s *server) refundStay(v *visit, stay master.Stay) (app.Claimed, error) {
	p := v.payment()
	if err := v.valid("amount", "method"); err != nil {
		return app.Claimed{}, err
	}
	p.Amount, p.Correction = -p.Amount, v.checked("correction")
	_, err := s.app.RecordPayment(v.ctx, v.who, stay.ID, p)
	return asClaimed(stay, err)
}

// takePayment first asks about an amount that is well above what is owed: a slip, or one that another device has recorded.
func (s *server) takePayment(v *visit, stay master.StayID, p master.NewPayment) error {
	b, err := s.app.Balance(v.ctx, v.who, stay)
	if err != nil {
		return err
	}
	owed := b.ToPay()
	if p.Method == master.ThroughSite {
		owed += b.PaidToSite + b.PaidToApp
	}
	if b.Due != nil && p.Amount > owed+tolerated.Of(*b.Due) && !v.checked("overpaid") {
		return v.mistake("overpaid", v.T("payment.overpaid", "Amount", v.Money(p.Amount, v.here.Currency), "Owed", v.Money(owed, v.here.Currency)))
	}
	_, err = s.app.RecordPayment(v.ctx, v.who, stay, p)
	return err
}

// takeAdvance records the booking form's advance, if it has one. The form acts once, so a refusal undoes the booking too.
func (s *server) takeAdvance(v *visit, stay master.StayID, advance master.NewPayment) error {
	if advance.Amount == 0 {
		return nil
	}
	return s.takePayment(v, stay, advance)
}

// refundView is money that should go back to a guest.
type refundView struct {
	master.Stay

	Amount terms.Money
}

// addTodaysMoney adds the refunds that are owed and a host's statement, and has the rows of those who come or go show their balances.
func (s *server) addTodaysMoney(v *visit, view *todayView, property master.PropertyID) error {
	refunds, err := s.app.RefundsOwed(v.ctx, v.who, property)
	if err != nil {
		return err
	}
	for _, b := range refunds {
		lead := slices.IndexFunc(b.Stays, func(stay master.Stay) bool { return stay.ID == b.Lead })
		view.Refunds = append(view.Refunds, refundView{b.Stays[lead], b.ToRefund()})
	}
	if !v.who.Account.IsZero() {
		if view.Positions, err = s.app.Positions(v.ctx, v.who, rescue.Books{}); err != nil {
			return err
		}
	}
	v.balances, err = s.app.Balances(v.ctx, v.who, slices.Concat(view.Arriving, view.ArrivingNext, view.Leaving, soldByApps(view.Staying)))
	return err
}

func soldByApps(stays []master.Stay) []master.Stay {
	return slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool { return !s.SoldByApp() })
}

// balanceOf is zero for a stay whose balance the page does not show.
func (v *visit) balanceOf(stay master.StayID) master.Balance { return v.balances[stay] }
