package importer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PaymentsCell writes 2000.00 by upi on 2027-03-01 ref 5512 | -500.00 by cash on 2027-03-02.
func PaymentsCell(payments []master.Payment, currency string) string {
	return joinItems(payments, func(p master.Payment) string {
		text := fmt.Sprintf("%s by %s on %s", major(p.Amount, currency), p.Method, p.Date)
		if p.Reference != "" {
			text += " ref " + p.Reference
		}
		return text
	})
}

// An amount alone will do, as in a host's column of advances.
var paymentItem = regexp.MustCompile(`(?i)^(-?)(.+?)(?: +(?:by |via |in )?([a-z]+(?: transfer)?))??(?: +on (.+?))?(?: +ref\b[.:]?(.*))?$`)

var methodWords = map[master.PaymentMethod]string{
	"upi": "upi gpay googlepay phonepe paytm", "cash": "cash नकद", "card": "card creditcard debitcard",
	"bank": "bank banktransfer transfer neft imps rtgs cheque", master.ThroughSite: "site ota",
}

func (c cell) method() (master.PaymentMethod, error) {
	for method, words := range methodWords {
		if among(words, c.text) {
			return method, nil
		}
	}
	return "", refusal.BadField(c.field, "input.not_one_of", "Choices", "upi, cash, card, bank, site")
}

func (c cell) payments() ([]master.NewPayment, error) {
	if among("no unpaid notpaid pending नहीं", c.text) {
		return nil, nil
	}
	payments, err := readItems(c, paymentItem, "2000 by upi on 2027-03-14 ref 5512", readPayment)
	return slices.DeleteFunc(payments, func(p master.NewPayment) bool { return p.Amount == 0 }), err
}

func readPayment(groups []cell) (p master.NewPayment, err error) {
	sign, amount, method, date, reference := groups[0], groups[1], groups[2], groups[3], groups[4]
	if method.text != "" {
		if p.Method, err = method.method(); err != nil { // Then it may be the currency.
			amount.text += " " + method.text
		}
	}
	if p.Amount, err = amount.amount(); err != nil {
		return p, err
	}
	if sign.text != "" {
		p.Amount = -p.Amount
	}
	if p.Reference = reference.text; date.text != "" {
		p.Date, err = date.date()
	}
	return p, err
}

// readPayments gives the payments that name no method that of the row, or else the likeliest.
func readPayments(r detailReader, b Booking) []master.NewPayment {
	payments := orZero(readDetail(r, "payments", cell.payments))
	var sum terms.Money
	for _, p := range payments {
		sum += p.Amount
	}
	if sum < 0 && b.group() == "" { // In a group, it may have been paid for another room.
		r.report.noteLeftEmpty(b.Place, refusal.BadField("payments", "payment.refund_above_paid"))
		return nil
	}
	if !slices.ContainsFunc(payments, func(p master.NewPayment) bool { return p.Method == "" }) {
		return payments
	}
	method := orZero(readDetail(r, "payment_method", cell.method))
	if method == "" {
		r.report.noteOnce(b.sheet, "payments", "import.note.method_assumed")
		method = master.ThroughSite
		if b.Source == "" || b.Source == master.Direct {
			method = "cash"
		}
	}
	for i := range payments {
		payments[i].Method = cmp.Or(payments[i].Method, method)
	}
	return payments
}

// paymentsToAdd returns a row's payments for a stay that is here already, unless its balance
// had any before this import. Those may be the same money, however they were typed.
func (m *propertyImport) paymentsToAdd(ctx context.Context, at Place, stay master.Stay, said []master.NewPayment) ([]master.NewPayment, error) {
	if len(said) == 0 {
		return nil, nil
	}
	balances, err := master.Balances(ctx, m.tx, []master.Stay{stay})
	if err != nil {
		return nil, err
	}
	recorded := balances[stay.ID].Payments
	if !slices.ContainsFunc(recorded, func(p master.Payment) bool { return p.Stay == stay.ID || !m.paid[p.Stay] }) {
		m.paid[stay.ID] = true
		return said, nil
	}
	isNew := func(n master.NewPayment) bool {
		return !slices.ContainsFunc(recorded, func(p master.Payment) bool { return p.Amount == n.Amount })
	}
	if slices.ContainsFunc(said, isNew) {
		m.report.Note(at, "payments", "import.note.other_payments")
	}
	return nil, nil
}
