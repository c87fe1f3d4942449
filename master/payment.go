package master

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PaymentMethod is how money changed hands.
type PaymentMethod string

// ThroughSite is the method of money that a site or a booking app took from the guest.
const ThroughSite PaymentMethod = "site"

// PaymentMethods lists the methods, the commonest first.
func PaymentMethods() []PaymentMethod {
	return []PaymentMethod{"upi", "cash", "card", "bank", ThroughSite}
}

// Payment is money that came in for a stay, or if negative, went back.
type Payment struct {
	ID         PaymentID
	Stay       StayID
	Amount     terms.Money
	Method     PaymentMethod
	Reference  string      // It is erased with the guest.
	Date       night.Night // When the money changed hands.
	RecordedBy string
	RecordedAt time.Time
	ByApp      bool // A booking app recorded it.
	Correction bool // It only mends a mistake, and no money moved.
}

func (p *Payment) columns() columns {
	return columns{
		{"id", &p.ID}, {"stay_id", &p.Stay}, {"amount", &p.Amount}, {"method", &p.Method}, {"reference", &p.Reference},
		{"paid_on", &p.Date}, {"recorded_by", &p.RecordedBy}, {"recorded_at", &p.RecordedAt}, {"by_app", &p.ByApp},
		{"correction", &p.Correction},
	}
}

var (
	selectPayments = `SELECT ` + new(Payment).columns().list("") + ` FROM payments `
	paymentsTable  = newTable("payments", append(new(Payment).columns().names(), "property_id")...)
)

func scanPayment(row pgx.Row) (p Payment, err error) {
	err = row.Scan(p.columns().fields()...)
	return p, err
}

// sumPaid adds up the payments that count.
func sumPaid(payments []Payment, counts func(Payment) bool) terms.Money {
	var sum terms.Money
	for _, p := range payments {
		if counts(p) {
			sum += p.Amount
		}
	}
	return sum
}

// NewPayment is a payment to record, or if negative, a refund or a correction.
type NewPayment struct {
	Amount    terms.Money
	Method    PaymentMethod
	Reference string
	Date      night.Night // Zero is today.
	Currency  string      // If it is given, it must be the property's.
	App       string      // The booking app that records it, which can refund only what its own stays were paid.

	Correction bool // See [Payment.Correction].
}

// RecordPayment adds a line to the balance of a stay, in whatever state. A refund goes on the stay of
// that balance which has the money, so that both lines stay together if the stays are separated.
func (e *Editor) RecordPayment(ctx context.Context, id StayID, n NewPayment) (Payment, error) {
	n.Date = cmp.Or(n.Date, e.today())
	if err := e.checkPayment(n); err != nil {
		return Payment{}, err
	}
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return Payment{}, err
	}
	if n.Amount > 0 && stay.Kind == Block {
		return Payment{}, refusal.New(refusal.Conflict, "payment.on_a_block")
	}
	if n.Amount < 0 {
		if stay, err = e.stayToRefund(ctx, stay, -n.Amount, n.App); err != nil {
			return Payment{}, err
		}
	}
	var p Payment
	err = e.WatchPrepayments(ctx, stay, func() error {
		p = e.addPayment(stay, n)
		return e.flush(ctx)
	})
	return p, err
}

func (e *Editor) addPayment(stay Stay, n NewPayment) Payment {
	p := Payment{
		ID: NewID[Payment](), Stay: stay.ID, Amount: n.Amount, Method: n.Method, Reference: n.Reference, Date: n.Date,
		RecordedBy: e.actor, RecordedAt: e.now, ByApp: n.App != "", Correction: n.Correction,
	}
	e.queue(paymentsTable.insert, append(p.columns().fields(), e.property.ID)...)
	action := ActionPaid
	if p.Amount < 0 {
		action = ActionRefunded
	}
	e.recordMoney(stay, action)
	return p
}

func (e *Editor) checkPayment(n NewPayment) error {
	switch {
	case n.Currency != "" && n.Currency != e.property.Currency:
		return refusal.BadField("currency", "payment.other_currency", "Currency", e.property.Currency)
	case n.Amount == 0:
		return refusal.BadField("amount", "payment.zero")
	case n.Amount > maxPrice || n.Amount < -maxPrice:
		return refusal.BadField("amount", "payment.too_large")
	case !slices.Contains(PaymentMethods(), n.Method):
		return refusal.BadField("method", "input.not_one_of", "Choices", "upi, cash, card, bank, site")
	case n.Date > e.today():
		return refusal.BadField("date", "input.date_too_late", "Last", e.today())
	case n.Date < e.today().Add(-HorizonDays):
		return refusal.BadField("date", "payment.too_old")
	}
	return CheckLine("reference", n.Reference)
}

// stayToRefund returns the stay itself if enough was paid on it, and else the one of its balance that has most.
func (e *Editor) stayToRefund(ctx context.Context, stay Stay, refund terms.Money, app string) (Stay, error) {
	b, err := e.balance(ctx, stay)
	if err != nil {
		return stay, err
	}
	b = b.OfApp(app)
	paidOn := func(s Stay) terms.Money { return sumPaid(b.Payments, func(p Payment) bool { return p.Stay == s.ID }) }
	switch {
	case refund > b.Recorded():
		return stay, refusal.BadField("amount", "payment.refund_above_paid")
	case refund <= paidOn(stay):
		return stay, nil
	}
	return slices.MaxFunc(b.Stays, func(x, y Stay) int { return cmp.Compare(paidOn(x), paidOn(y)) }), nil
}
