package rescue

import (
	"context"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/terms"
)

// guestMoney is a guest's balance, with what cases have refunded of it.
type guestMoney struct {
	master.Balance

	refunded, settled terms.Money // What stands in the ledger, and how much of that has been paid.
	since             time.Time   // When the first of those cases opened.
}

// readGuestMoney takes the time at which the case in hand opened, if there is one.
func readGuestMoney(ctx context.Context, q master.Querier, id master.StayID, opened time.Time) (m guestMoney, err error) {
	stay, err := master.GetStay(ctx, q, id)
	if err != nil {
		return m, err
	}
	balances, err := master.Balances(ctx, q, []master.Stay{stay})
	if err != nil {
		return m, err
	}
	m.Balance, m.since = balances[id], opened
	var first *time.Time
	err = q.QueryRow(ctx, `
		SELECT min(c.opened_at), coalesce(sum(n.amount), 0)::bigint,
			coalesce(sum(n.amount) FILTER (WHERE n.payment_id IS NOT NULL OR n.paid_already), 0)::bigint
		FROM ledger l JOIN settlement_lines n ON n.entry_id = l.id JOIN cases c ON c.id = l.case_id
		WHERE l.kind = 'refund' AND l.stay_id = ANY($1) AND n.payee = 'guest'`, idsOf(m.Stays)).Scan(&first, &m.refunded, &m.settled)
	if first != nil && (opened.IsZero() || first.Before(opened)) {
		m.since = *first
	}
	return m, err
}

func idsOf(stays []master.Stay) []master.StayID {
	ids := make([]master.StayID, len(stays))
	for i, s := range stays {
		ids[i] = s.ID
	}
	return ids
}

// paidOf returns what some of the payments came to before any went back for a case.
func (m guestMoney) paidOf(counts func(master.Payment) bool) (sum terms.Money) {
	payments := slices.DeleteFunc(slices.Clone(m.Payments), func(p master.Payment) bool { return !counts(p) })
	for _, p := range payments {
		sum += p.Amount
	}
	return sum + returnedSince(payments, m.since)
}

// paidToApp returns what a booking app took, before any went back for a case.
func (m guestMoney) paidToApp() terms.Money {
	if m.SaidPaidToApp != nil {
		return *m.SaidPaidToApp
	}
	return m.paidOf(func(p master.Payment) bool { return p.ByApp })
}

// leftWithApp returns what a booking app still has. It sent whatever was settled and is not among the payments.
func (m guestMoney) leftWithApp() terms.Money {
	return m.TakenByApp() - max(0, m.settled-returnedSince(m.Payments, m.since))
}

// paid returns all that the guest paid before any went back for a case, and whether that is known.
// It is not if nothing was recorded, or if a site may have taken some.
func (m guestMoney) paid() (sum terms.Money, known bool) {
	siteMayHave := func(s master.Stay) bool { return s.TakesPayout() && (s.PaidToSite() || s.Commission == nil) }
	// Where an app has only said what it took, a payment through the site is the same money, passed on.
	sum = m.paidToApp() + m.paidOf(func(p master.Payment) bool {
		return !p.ByApp && (p.Method != master.ThroughSite || m.SaidPaidToApp == nil || *m.SaidPaidToApp == 0)
	})
	return sum, (sum > 0 || len(m.Payments) > 0) && !slices.ContainsFunc(m.Stays, siteMayHave)
}
