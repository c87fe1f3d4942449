package api

import (
	"context"
	"slices"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

type newPayment struct {
	Amount    terms.Money          `json:"amount" doc:"Negative for a refund or a correction, which cannot be more than was paid."`
	Method    master.PaymentMethod `json:"method" enum:"upi,cash,card,bank,site" doc:"site is money that a site or a booking app took from the guest."`
	Reference string               `json:"reference,omitempty" doc:"Such as the number of a transfer. It is erased with the guest."`
	Date      date                 `json:"date,omitempty" doc:"When the money changed hands, if before today."`
	Currency  string               `json:"currency,omitempty" doc:"Refused unless it is the property's."`

	Correction bool `json:"correction,omitempty" doc:"It only mends a mistake, and no money moved. So it settles no case's refund."`
}

type paymentJSON struct {
	ID         string               `json:"id"`
	Stay       string               `json:"stay" doc:"Any of those that share the balance. A refund goes on the one that has the money."`
	Amount     terms.Money          `json:"amount"`
	Method     master.PaymentMethod `json:"method" enum:"upi,cash,card,bank,site"`
	Reference  string               `json:"reference,omitempty"`
	Date       date                 `json:"date"`
	RecordedBy string               `json:"recorded_by"`
	RecordedAt time.Time            `json:"recorded_at"`
	Correction bool                 `json:"correction,omitempty"`
}

func paymentOf(p master.Payment) paymentJSON {
	return paymentJSON{p.ID.String(), p.Stay.String(), p.Amount, p.Method, p.Reference, dateOf(p.Date), p.RecordedBy, p.RecordedAt, p.Correction}
}

func (s *server) paymentRoutes() {
	handle(s, operation{
		id: "create-payment", route: "POST /v1/stays/{id}/payments", summary: "Record a payment or a refund", creates: true,
		detail: "It moves no money. A line is never changed or deleted: correct it with a negative one.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, newPayment]) (paymentJSON, error) {
		b := in.Body
		p, err := s.app.RecordPayment(ctx, who, in.id(), master.NewPayment{
			Amount: b.Amount, Method: b.Method, Reference: b.Reference, Date: b.Date.night(), Currency: strings.ToUpper(b.Currency), Correction: b.Correction,
		})
		return paymentOf(p), err
	})
	handle(s, operation{id: "list-payments", route: "GET /v1/stays/{id}/payments", summary: "List the payments of a stay's balance, oldest first"},
		func(ctx context.Context, who account.Token, in *withPaging[master.Stay]) (list[paymentJSON], error) {
			return paged(in.Paging, func(page master.Page[master.Payment]) ([]master.Payment, error) {
				b, err := s.app.Balance(ctx, who, in.id())
				return slices.DeleteFunc(b.Payments, func(p master.Payment) bool { return p.ID.Compare(page.After) <= 0 }), err
			}, func(p master.Payment) master.PaymentID { return p.ID }, paymentOf)
		})
}
