package rescue

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// guestRefund keeps two books in step. A case's refund is owed on the statement, and on the guest's balance too
// if they paid the house. Recording it in either records it in the other, so that nobody pays it twice.
// Amounts are what goes to the guest, and are negative when that is taken back.
type guestRefund struct {
	tx   pgx.Tx
	home *master.Editor
	stay master.StayID
}

// refundState is how the two books stand.
type refundState struct {
	balance master.Balance
	ahead   terms.Money // How much more the statement has as returned than the balance has.
	owed    []LineID    // The host's unsettled lines.
	since   time.Time   // When the first case with a refund opened.
}

// read returns the zero state if no case has refunded the guest.
func (r guestRefund) read(ctx context.Context) (s refundState, err error) {
	stay, err := r.home.Stay(ctx, r.stay)
	if err != nil {
		return s, err
	}
	balances, err := master.Balances(ctx, r.tx, []master.Stay{stay})
	if err != nil {
		return s, err
	}
	s.balance = balances[r.stay]
	var opened *time.Time
	err = r.tx.QueryRow(ctx, `
		WITH refunds AS (
			SELECT n.id, n.payer, n.amount, n.payment_id IS NOT NULL OR n.paid_already AS settled, c.opened_at
			FROM ledger l JOIN settlement_lines n ON n.entry_id = l.id JOIN cases c ON c.id = l.case_id
			WHERE l.kind = 'refund' AND l.stay_id = ANY($1) AND n.payee = 'guest' ORDER BY n.id FOR UPDATE OF n)
		SELECT min(opened_at), coalesce(sum(amount) FILTER (WHERE settled), 0)::bigint, array_agg(id) FILTER (WHERE NOT settled AND payer <> 'platform')
		FROM refunds`, idsOf(s.balance.Stays)).Scan(&opened, &s.ahead, &s.owed)
	if err != nil || opened == nil {
		return refundState{}, err
	}
	s.since = *opened
	s.ahead -= returnedSince(s.balance.Payments, s.since)
	return s, nil
}

// returnedSince returns what has gone back to a guest since a time, less what they have paid again after that.
func returnedSince(payments []master.Payment, since time.Time) (returned terms.Money) {
	for _, p := range payments {
		if !p.Correction && !p.RecordedAt.Before(since) {
			returned = max(0, returned-p.Amount)
		}
	}
	return returned
}

// overlap returns the one of two amounts that is nearer to zero, or zero if their signs differ.
func overlap(a, b terms.Money) terms.Money { return max(0, min(a, b)) + min(0, max(a, b)) }

// copyToStay records on the guest's balance what has just been settled on the statement. It
// returns no more than the balance owes them: the rest went through a site, or was never recorded.
// An app that records payments records its own refunds, and sends what it took unless the amount was entered as already paid.
func (r guestRefund) copyToStay(ctx context.Context, amount terms.Money, reference string, paidAlready bool) error {
	if amount == 0 {
		return nil
	}
	s, err := r.read(ctx)
	atHouse := slices.DeleteFunc(slices.Clone(s.balance.Payments), func(p master.Payment) bool { return p.ByApp })
	if err != nil || len(atHouse) == 0 {
		return err
	}
	var withApp terms.Money
	if s.balance.AppRecords() && !paidAlready {
		withApp = max(0, s.balance.TakenByApp())
	}
	most := max(0, min(s.ahead, s.balance.ToRefund(), s.balance.Recorded())-withApp)
	if amount = max(-returnedSince(atHouse, s.since), min(overlap(amount, s.ahead), most)); amount == 0 {
		return nil
	}
	latest := atHouse[len(atHouse)-1] // A mark does not say how the money went.
	_, err = r.home.RecordPayment(ctx, latest.Stay, master.NewPayment{Amount: -amount, Method: latest.Method, Reference: reference})
	return err
}

// copyToStatement settles as much of an amount as the guest's balance has as returned, and the statement as owed.
func (r guestRefund) copyToStatement(ctx context.Context, agent Agent, amount terms.Money) error {
	s, err := r.read(ctx)
	if amount = overlap(amount, -s.ahead); err != nil || amount == 0 || len(s.owed) == 0 {
		return err
	}
	debts, err := Debts(ctx, r.tx, Books{lines: s.owed}, master.Page[Line]{})
	if err != nil {
		return err
	}
	for _, d := range debts {
		owed := d.Amount
		if d.Payer == GuestSide {
			owed = -owed
		}
		paid := overlap(amount, owed)
		if amount -= paid; paid == 0 {
			continue
		}
		if paid != owed {
			if d, err = r.splitOff(ctx, d, paid); err != nil {
				return err
			}
		}
		if _, err := settleDebt(ctx, r.tx, agent, d, ""); err != nil {
			return err
		}
	}
	return nil
}

// splitOff returns part of a debt to or from the guest as a debt of its own, by adding a line for it and one that takes it back.
func (r guestRefund) splitOff(ctx context.Context, d Debt, part terms.Money) (Debt, error) {
	var entry master.ID[Charge]
	if err := r.tx.QueryRow(ctx, `SELECT entry_id FROM settlement_lines WHERE id = $1`, d.Lines[0]).Scan(&entry); err != nil {
		return d, err
	}
	for _, amount := range []terms.Money{-part, part} {
		d.Amount, d.Lines = max(part, -part), []LineID{master.NewID[Line]()}
		if _, err := r.tx.Exec(ctx, insertLine, d.Lines[0], entry, SideOf(r.home.Property().Account), GuestSide, amount, false); err != nil {
			return d, err
		}
	}
	return d, nil
}

// FollowPayment settles a case's refund by a payment that has just been recorded on its guest's balance.
func FollowPayment(ctx context.Context, tx pgx.Tx, home *master.Editor, agent Agent, p master.Payment) error {
	if p.Correction {
		return nil
	}
	return guestRefund{tx, home, p.Stay}.copyToStatement(ctx, agent, -p.Amount)
}

// lockRefund returns the sum of those of a debt's lines that refund its guest, and locks that guest's property, which must be done before
// the lines are locked. The sum is zero if there is nothing to record on a balance.
func lockRefund(ctx context.Context, tx pgx.Tx, agent Agent, lines []LineID) (guestRefund, terms.Money, error) {
	type refunded struct {
		Property master.PropertyID
		Stay     master.StayID
		Amount   terms.Money
	}
	rows, _ := tx.Query(ctx, `
		SELECT s.property_id, s.id, sum(n.amount)::bigint FROM settlement_lines n JOIN ledger l ON l.id = n.entry_id JOIN stays s ON s.id = l.stay_id
		WHERE n.id = ANY($1) AND l.kind = 'refund' AND n.payee = 'guest' GROUP BY s.id`, lines)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[refunded])
	if err != nil || len(found) == 0 {
		return guestRefund{}, 0, err
	}
	guest := found[0] // A debt has no second.
	home, err := lockAs(ctx, tx, guest.Property, agent)
	if refusal.CodeOf(err) == refusal.NotFound { // The property has been deleted.
		return guestRefund{}, 0, nil
	}
	return guestRefund{tx, home, guest.Stay}, guest.Amount, err
}
