package api

import (
	"context"
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// Sides is who pays whom.
type Sides struct {
	Payer     rescue.Side `json:"payer" doc:"An account's id, platform, guest or outside."`
	Payee     rescue.Side `json:"payee" doc:"An account's id, platform, guest or outside."`
	PayerName string      `json:"payer_name,omitempty" doc:"An account's. In a debt or a payment, also a guest's or an outside place's."`
	PayeeName string      `json:"payee_name,omitempty" doc:"An account's. In a debt or a payment, also a guest's or an outside place's."`
}

type settlementJSON struct {
	Sides

	ID        string      `json:"id"`
	Case      string      `json:"case"`
	Kind      rescue.Cost `json:"kind" enum:"passed_on,unsplit,price_difference,transport,penalty,goodwill,refund"`
	Amount    terms.Money `json:"amount" doc:"A negative one takes back an earlier line."`
	Currency  string      `json:"currency"`
	Note      string      `json:"note,omitempty"`
	Property  string      `json:"property_name" doc:"The case's."`
	MovedTo   string      `json:"moved_to,omitempty" doc:"The property that took the guest in."`
	Guest     string      `json:"guest_name,omitempty"`
	Room      string      `json:"room_name,omitempty" doc:"The one first booked, or for the receiving host, hers."`
	Nights    []rangeJSON `json:"nights"`
	Entered   time.Time   `json:"entered"`
	EnteredBy string      `json:"entered_by"`
	Settled   *time.Time  `json:"settled,omitempty"`
	SettledBy string      `json:"settled_by,omitempty"`
	Payment   string      `json:"payment,omitempty" doc:"The one that settled it, unless it had been paid when it was entered."`
}

func settlementOf(l rescue.Line) settlementJSON {
	return settlementJSON{
		Sides: Sides(l.Sides), ID: l.ID.String(), Case: l.Case.String(), Kind: l.Kind, Amount: l.Amount, Currency: l.Currency, Note: l.Note,
		Property: l.Home, MovedTo: l.Away, Guest: l.Guest, Room: l.Room, Nights: rangesOf(l.Nights), Entered: l.At, EnteredBy: l.EnteredBy,
		Settled: l.Settled, SettledBy: l.SettledBy, Payment: idText(l.Payment),
	}
}

// Transfer is a payment to make: the net of some lines between two sides.
type Transfer struct {
	Sides

	Amount   terms.Money `json:"amount"`
	Currency string      `json:"currency"`
	Lines    []string    `json:"lines" doc:"The ids of the lines that it nets."`
}

type explainedDebtJSON struct {
	Transfer

	App       string      `json:"app,omitempty" doc:"The booking app that has money which this returns to a guest."`
	AppRefund terms.Money `json:"app_refund,omitempty" doc:"The part of amount that the app sends the guest, in the payer's place."`
}

func explainedDebtOf(d rescue.ExplainedDebt) explainedDebtJSON {
	return explainedDebtJSON{debtOf(d.Debt), d.App, d.AppRefund}
}

func debtOf(d rescue.Debt) Transfer {
	return Transfer{Sides(d.Sides), d.Amount, d.Currency, idTexts(d.Lines)}
}

type positionJSON struct {
	Side      rescue.Side `json:"side" doc:"An account's id, platform, guest or outside."`
	Name      string      `json:"name,omitempty" doc:"An account's."`
	Currency  string      `json:"currency"`
	ToPay     terms.Money `json:"to_pay"`
	ToReceive terms.Money `json:"to_receive"`
	Net       terms.Money `json:"net" doc:"Negative if it pays more than it receives."`
}

func positionOf(p rescue.Position) positionJSON {
	return positionJSON{p.Side, p.Name, p.Currency, p.ToPay, p.ToReceive, p.Net()}
}

type settlementPaymentJSON struct {
	Transfer

	ID         string     `json:"id"`
	Reference  string     `json:"reference,omitempty"`
	Marked     time.Time  `json:"marked"`
	MarkedBy   string     `json:"marked_by"`
	Unmarked   *time.Time `json:"taken_back,omitempty"`
	UnmarkedBy string     `json:"taken_back_by,omitempty"`
}

func settlementPaymentOf(p rescue.Payment) settlementPaymentJSON {
	return settlementPaymentJSON{debtOf(p.Debt), p.ID.String(), p.Reference, p.Marked, p.MarkedBy, p.Unmarked, p.UnmarkedBy}
}

type newSettlementPayment struct {
	Lines     []string `json:"lines" doc:"Those of a debt, as you read it. Lines added since are left to pay."`
	Reference string   `json:"reference,omitempty" doc:"Such as the bank's or UPI's."`
}

// Books selects lines.
type Books struct {
	Account string `query:"account" doc:"As payer or payee. A host gets their own."`
	Case    string `query:"case" doc:"A host gets all the lines of their own case."`
}

func (b Books) books() rescue.Books {
	return rescue.Books{Account: idOf[master.Account](b.Account), Case: idOf[master.Case](b.Case)}
}

type booksPage struct {
	Books
	Paging
}

type booksDates struct {
	Books

	From date `query:"from"`
	To   date `query:"to"`
}

func (s *server) settlementRoutes() {
	handle(s, operation{id: "list-settlements", route: "GET /v1/settlements", summary: "List who pays whom for rescues, the latest first"},
		func(ctx context.Context, who account.Token, in *booksPage) (list[settlementJSON], error) {
			return paged(in.Paging, func(p master.Page[rescue.Line]) ([]rescue.Line, error) {
				return s.app.SettlementLines(ctx, who, in.books(), p)
			}, func(l rescue.Line) rescue.LineID { return l.ID }, settlementOf)
		})
	handle(s, operation{id: "list-positions", route: "GET /v1/settlements/positions", summary: "Get what each side has still to pay and receive"},
		func(ctx context.Context, who account.Token, in *Books) (list[positionJSON], error) {
			positions, err := s.app.Positions(ctx, who, in.books())
			return list[positionJSON]{Items: each(positions, positionOf)}, err
		})
	handle(s, operation{id: "list-debts", route: "GET /v1/settlements/debts", summary: "List the payments to make, netted, the oldest first"},
		func(ctx context.Context, who account.Token, in *booksPage) (list[explainedDebtJSON], error) {
			return paged(in.Paging, func(p master.Page[rescue.Line]) ([]rescue.ExplainedDebt, error) {
				return s.app.Debts(ctx, who, in.books(), p)
			}, func(d rescue.ExplainedDebt) rescue.LineID { return d.Lines[0] }, explainedDebtOf)
		})

	download(s, operation{id: "get-settlements-csv", route: "GET /v1/settlements/csv", summary: "Get who pays whom for rescues, as CSV"}, csvType,
		func(ctx context.Context, who account.Token, in *booksDates, w io.Writer) (string, error) {
			dates, err := optionalRange(in.From, in.To)
			if err != nil {
				return "", err
			}
			return "settlements.csv", s.app.WriteSettlementLines(ctx, who, in.books(), dates, w)
		})
	s.settlementPaymentRoutes()
}

func (s *server) settlementPaymentRoutes() {
	handle(s, operation{id: "list-settlement-payments", route: "GET /v1/settlements/payments", summary: "List the payments marked, the latest first"},
		func(ctx context.Context, who account.Token, in *booksPage) (list[settlementPaymentJSON], error) {
			return paged(in.Paging, func(p master.Page[rescue.Payment]) ([]rescue.Payment, error) {
				return s.app.SettlementPayments(ctx, who, in.books(), p)
			}, func(p rescue.Payment) rescue.PaymentID { return p.ID }, settlementPaymentOf)
		})
	handle(s, operation{
		id: "mark-paid", route: "POST /v1/settlements/payments", summary: "Mark a debt as paid", creates: true,
		detail: "409 if any of the lines is settled already. A host marks what they receive, and what they pay a guest or outside.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body newSettlementPayment }) (settlementPaymentJSON, error) {
		p, err := s.app.MarkPaid(ctx, who, idsOf[rescue.Line](in.Body.Lines), in.Body.Reference)
		return settlementPaymentOf(p), err
	})
	action(s, operation{id: "unmark-payment", route: "POST /v1/settlements/payments/{id}/undo", summary: "Take back a mistaken mark"},
		s.app.UnmarkPayment, settlementPaymentOf)
}
