package rescue

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const maxAmount = terms.Money(1_000_000_000_000_000)

// Cost is a kind of ledger entry.
type Cost string

// The kinds of cost.
const (
	PriceDifference Cost = "price_difference"
	Transport       Cost = "transport"
	Refund          Cost = "refund"
	SitePenalty     Cost = "penalty"
)

// Costs lists them.
func Costs() []Cost { return []Cost{Transport, PriceDifference, Refund, SitePenalty} }

// Charge is one entry of the ledger. A negative one corrects an earlier one.
type Charge struct {
	At        time.Time
	Kind      Cost
	Amount    terms.Money
	HostShare terms.Money // The platform pays the rest.
	Currency  string
	Note      string
}

const chargeColumns = `l.at, l.kind, l.amount, l.host_share, l.currency, l.note`

// share rounds towards zero, so that an entry and its correction cancel exactly.
func share(amount terms.Money, percent int) terms.Money {
	return amount * terms.Money(percent) / 100
}

// Charge adds a cost, split by the terms that held when the case opened. Bills
// often come after a case has closed.
func (w *Work) Charge(ctx context.Context, kind Cost, amount terms.Money, note string) error {
	if !slices.Contains(Costs(), kind) {
		return refusal.BadField("kind", "ledger.unknown_kind")
	}
	if err := w.checkPayer(ctx); err != nil {
		return err
	}
	if amount < 0 {
		if err := w.checkCorrection(ctx, kind, amount); err != nil {
			return err
		}
	}
	return w.charge(ctx, kind, note, balance{Amount: amount, ByHost: w.agent.Host})
}

// actsForHost reports whether the agent is the host, or a guest who is answering the host's offer.
func (w *Work) actsForHost() bool {
	return w.agent.Host || w.agent.ID == "" && strings.HasPrefix(w.Case.Owner, hostOwner)
}

// checkPayer keeps a host from naming a sum of which the platform pays a share.
func (w *Work) checkPayer(ctx context.Context) error {
	plan, err := planFor(ctx, w.tx, w.Case)
	if err != nil {
		return err
	}
	if w.agent.Host && plan.HostPercent < 100 {
		return refusal.New(refusal.Forbidden, "ledger.support_records")
	}
	return nil
}

func (w *Work) charge(ctx context.Context, kind Cost, note string, entry balance) error {
	amount := entry.Amount
	if amount == 0 || amount > maxAmount || amount < -maxAmount {
		return refusal.BadField("amount", "ledger.zero_amount")
	}
	if err := master.CheckNote(note); err != nil {
		return err
	}
	plan, err := planFor(ctx, w.tx, w.Case)
	if err != nil {
		return err
	}
	_, err = w.tx.Exec(ctx, `
		INSERT INTO ledger (id, case_id, property_id, kind, amount, host_share, currency, note, by_host, walk_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		master.NewID[Charge](), w.Case.ID, w.Case.Property, kind, amount, share(amount, plan.HostPercent), w.home.Property().Currency, note,
		entry.ByHost, entry.Walk)
	if err != nil {
		return err
	}
	return w.Log(ctx, Entry{Action: ActionCharged, Detail: fmt.Sprintf("%s %d", kind, amount), About: About{Cost: kind, Amount: amount}})
}

// Ledger returns a case's costs, in order.
func Ledger(ctx context.Context, q master.Querier, id master.CaseID) ([]Charge, error) {
	rows, _ := q.Query(ctx, `SELECT `+chargeColumns+` FROM ledger l WHERE l.case_id = $1 ORDER BY l.id`, id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Charge])
}

// CheckNoAmounts refuses to change a property's currency once its cases have recorded money in it.
func CheckNoAmounts(ctx context.Context, q master.Querier, p master.Property) error {
	var recorded bool
	err := q.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM stay_facts WHERE property_id = $1 AND paid IS NOT NULL) OR EXISTS (SELECT FROM ledger WHERE property_id = $1)`,
		p.ID).Scan(&recorded)
	if err != nil || !recorded {
		return err
	}
	return refusal.BadField("currency", "currency.stays_priced", "Currency", p.Currency)
}
