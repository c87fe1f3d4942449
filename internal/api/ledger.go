package api

import (
	"context"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

type chargeJSON struct {
	At           time.Time   `json:"at"`
	Kind         rescue.Cost `json:"kind"`
	Amount       terms.Money `json:"amount"`
	HostPays     terms.Money `json:"host_pays"`
	PlatformPays terms.Money `json:"platform_pays"`
	Currency     string      `json:"currency"`
	Note         string      `json:"note,omitempty"`
	EnteredBy    string      `json:"entered_by"`
}

// ledgerOf returns a case's costs and refunds.
func ledgerOf(entries []rescue.Charge) []chargeJSON {
	entries = slices.DeleteFunc(slices.Clone(entries), func(c rescue.Charge) bool { return c.Kind.PassesThrough() })
	return each(entries, func(c rescue.Charge) chargeJSON {
		return chargeJSON{c.At, c.Kind, c.Amount, c.HostShare, c.PlatformShare(), c.Currency, c.Note, c.EnteredBy}
	})
}

type moveJSON struct {
	ID       string       `json:"id"`
	Stay     string       `json:"stay" doc:"The guest's first booking."`
	Place    string       `json:"place"`
	Nights   []rangeJSON  `json:"nights"`
	Currency string       `json:"currency"`
	Price    terms.Money  `json:"price" doc:"As it was agreed."`
	Worth    *terms.Money `json:"worth,omitempty" doc:"Of the first booking, for those nights. Until it is known, the price is not split."`
}

func moveOf(m rescue.Move) moveJSON {
	return moveJSON{m.ID.String(), m.Stay.String(), m.Place, rangesOf(m.Nights), m.Currency, m.Price, m.Worth}
}

// Confirmation answers the problem amount-out-of-line.
type Confirmation struct {
	Confirm bool `json:"confirm_amount,omitempty" doc:"Stand by an amount that is far out of line with the stay's price."`
}

type newCharge struct {
	Confirmation

	Kind   rescue.Cost   `json:"kind" enum:"price_difference,transport,goodwill,refund,penalty"`
	Amount terms.Money   `json:"amount" doc:"A negative one corrects an earlier entry."`
	Note   string        `json:"note,omitempty"`
	PaidBy rescue.PaidBy `json:"paid_by,omitempty" enum:"host,platform,guest" doc:"Who has already paid all of it, and is owed the others' shares."`
	Stay   string        `json:"stay,omitempty" doc:"Whose guest it is for. By default the one last moved, or else the advised one."`
}

type newWorth struct {
	Confirmation

	Move  string      `json:"move" doc:"The id of one of the case's moves."`
	Worth terms.Money `json:"worth" doc:"For the nights moved, in the move's currency."`
}

func (s *server) ledgerRoutes() {
	onCase(s, operation{
		id: "add-charge", route: "POST /v1/rescues/{id}/ledger", summary: "Record a cost or a refund",
		detail: "A cost is split by the case's plan. A refund is the host's alone.",
	}, func(ctx context.Context, w *rescue.Work, b newCharge) error {
		return w.Charge(ctx, rescue.Bill{Kind: b.Kind, Amount: b.Amount, Note: b.Note, PaidBy: b.PaidBy, Stay: idOf[master.Stay](b.Stay), Confirmed: b.Confirm})
	})
	onCase(s, operation{
		id: "set-worth", route: "POST /v1/rescues/{id}/worth", summary: "Say what a moved guest's first booking was worth",
		detail: "That much of the new bed's price is the first host's to pass on, and the rest is a cost.",
	}, func(ctx context.Context, w *rescue.Work, b newWorth) error {
		return w.SetWorth(ctx, idOf[rescue.Move](b.Move), b.Worth, b.Confirm)
	})
}
