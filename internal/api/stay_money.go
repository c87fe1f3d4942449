package api

import (
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

// StayMoney is the part of a stay that [server.addMoney] fills in, for those who may see it.
type StayMoney struct {
	stay master.Stay

	Paid       *terms.Money `json:"paid,omitempty" doc:"What the guest has paid, to the house, a site or a booking app, less refunds. For that app, only recorded payments count. Merged stays, and those of a group, share it. Absent if it is not known."`
	Balance    *terms.Money `json:"balance,omitempty" doc:"What the guest still owes; negative if money should go back. Shared as paid is. Absent if it is not known."`
	Payout     *terms.Money `json:"payout,omitempty" doc:"What the site passes on. With one, the guest has paid the site and owes nothing here."`
	Commission *terms.Money `json:"commission,omitempty" doc:"What the site keeps, or charges the host."`
	Prepaid    bool         `json:"prepaid,omitempty" doc:"The guest has paid the booking app, so there is nothing to collect."`
	PaidToApp  *terms.Money `json:"paid_to_app,omitempty" doc:"What the guest paid the booking app. Shared as paid is. Absent once the app records payments itself."`

	Cancellation []cancellationStepJSON `json:"cancellation,omitempty" doc:"The property's terms, as they stood when it was held or booked."`
	CancelledBy  master.Canceller       `json:"cancelled_by,omitempty" enum:"guest,host"`
	Reason       string                 `json:"reason,omitempty" doc:"Why it was cancelled."`
	Fee          *terms.Money           `json:"fee,omitempty" doc:"What is owed in place of the total, by a guest who did not stay."`
	Refund       *terms.Money           `json:"refund,omitempty" doc:"With fee: what is still to go back to the guest."`
	AppRefund    *terms.Money           `json:"app_refund,omitempty" doc:"With fee, for a booking app's sale: all that the app should send the guest for this stay, whether or not it recorded payments."`
}

// moneyShower is an answer that has stays in it. An answer that embeds a stay, or lists them, is one already.
type moneyShower interface{ moneys() []*StayMoney }

func (m *StayMoney) moneys() []*StayMoney { return []*StayMoney{m} }

func (l *list[T]) moneys() []*StayMoney { return moneysOf(l.Items) }

func (e *exposureJSON) moneys() []*StayMoney { return e.Stay.moneys() }

func (e *exposuresJSON) moneys() []*StayMoney { return moneysOf(e.Items) }

func (p *partyJSON) moneys() []*StayMoney { return p.Stay.moneys() }

func (d *dossierJSON) moneys() []*StayMoney { return moneysOf(d.Parties) }

func moneysOf[T any](items []T) (all []*StayMoney) {
	for i := range items {
		if shower, ok := any(&items[i]).(moneyShower); ok {
			all = append(all, shower.moneys()...)
		}
	}
	return all
}

// addMoney completes all the stays in an answer, with one reading of their balances.
func (s *server) addMoney(ctx context.Context, who account.Token, answer any) error {
	shower, ok := answer.(moneyShower)
	if !ok {
		return nil
	}
	moneys := shower.moneys()
	balances, err := s.app.Balances(ctx, who, each(moneys, func(m *StayMoney) master.Stay { return m.stay }))
	for _, m := range moneys {
		if b, shown := balances[m.stay.ID]; shown {
			m.fill(b)
		}
	}
	return err
}

func (m *StayMoney) fill(b master.Balance) {
	s := m.stay
	if s.Kind == master.Block && len(b.Payments) == 0 {
		return
	}
	if m.Balance = b.Owed(); m.Balance != nil || len(b.Payments) > 0 {
		m.Paid = new(b.Paid())
	}
	m.Payout, m.Commission = s.Payout, s.Commission
	if s.SoldByApp() {
		m.Prepaid, m.PaidToApp = b.Prepaid, b.SaidPaidToApp
	}
	m.Cancellation, m.CancelledBy, m.Reason = cancellationOf(s.CancellationTerms), s.CancelledBy, s.CancellationReason
	if m.Fee = s.CancellationFee; m.Fee != nil {
		m.Refund, m.AppRefund = b.Refund(), b.AppRefund(s)
	}
}

// AmountsChange is the part of a change to a stay that is about its money.
type AmountsChange struct {
	Payout     clearableAmount `json:"payout,omitzero" doc:"For a site's stay: what the site passes on, if it collects the money. Null forgets it."`
	Commission clearableAmount `json:"commission,omitzero" doc:"For a site's stay. Null forgets it."`
	Fee        clearableAmount `json:"fee,omitzero" doc:"For a stay that was cancelled, or a hold that ended: what the host keeps. Not for sellers."`

	PaidToApp *terms.Money `json:"paid_to_app,omitempty" doc:"For a booking app's booking: what the guest paid the app, for all its rooms. 0 if they pay at the house."`
}

func (c AmountsChange) applyTo(a *master.Amounts) {
	c.Payout.applyTo(&a.Payout)
	c.Commission.applyTo(&a.Commission)
	c.Fee.applyTo(&a.Fee)
}

// clearableAmount tells a field of a PATCH that is null from one that was left out.
type clearableAmount struct {
	sent  bool
	value *terms.Money
}

// Schema implements [huma.SchemaProvider].
func (clearableAmount) Schema(huma.Registry) *huma.Schema {
	s := &huma.Schema{Type: huma.TypeInteger, Format: "int64", Nullable: true}
	s.PrecomputeMessages()
	return s
}

func (c *clearableAmount) UnmarshalJSON(data []byte) error {
	c.sent = true
	return json.Unmarshal(data, &c.value)
}

func (c clearableAmount) applyTo(field **terms.Money) {
	if c.sent {
		*field = c.value
	}
}
