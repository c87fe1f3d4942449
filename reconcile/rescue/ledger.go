package rescue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const maxAmount = terms.Money(1_000_000_000_000_000)

// Cost is a kind of ledger entry.
type Cost string

// The costs, which the plan splits.
const (
	PriceDifference Cost = "price_difference"
	Transport       Cost = "transport"
	SitePenalty     Cost = "penalty"
	Goodwill        Cost = "goodwill"
)

// The entries that the case's host alone pays.
const (
	Refund   Cost = "refund"    // The guest's money, returned.
	PassedOn Cost = "passed_on" // The guest's money, which goes with them to their new bed.
	// Unsplit is a new bed's price, until it is known how much of it the guest's money covers.
	Unsplit Cost = "unsplit"
)

// Costs lists the kinds that a person can enter.
func Costs() []Cost { return []Cost{Transport, PriceDifference, Goodwill, Refund, SitePenalty} }

// Split reports whether the plan divides it between host and platform.
func (c Cost) Split() bool { return c != Refund && !c.PassesThrough() }

// PassesThrough reports whether it is the part of a new bed's price that is no cost, or not yet known to be one.
func (c Cost) PassesThrough() bool { return c == PassedOn || c == Unsplit }

func (c Cost) payee() Side {
	if c == Refund || c == Goodwill {
		return GuestSide
	}
	return OutsideSide
}

// PaidBy is who had paid all of a bill by the time that it was entered. It is empty if nobody had.
type PaidBy string

// Those who may have paid.
const (
	PaidByHost     PaidBy = "host"
	PaidByPlatform PaidBy = "platform"
	PaidByGuest    PaidBy = "guest"
)

// Charge is one entry of the ledger: what a sum is for, and who bears it. Its [Line]s say who pays whom.
// A negative one corrects an earlier one.
type Charge struct {
	ID        master.ID[Charge]
	At        time.Time
	Kind      Cost
	Amount    terms.Money
	HostShare terms.Money // The platform pays the rest.
	Currency  string
	Note      string
	Payee     Side
	PaidBy    PaidBy
	EnteredBy string
	Stay      master.StayID // Whose guest it is for.
	Nights    night.Set
	Offer     OfferID           // The one whose host is its payee.
	Walk      master.ID[walk]   // The decision that made it, and that takes it back if undone.
	Corrects  master.ID[Charge] // Set if it is negative.
	ByHost    bool              // The host may correct it.
}

const chargeColumns = `l.id, l.at, l.kind, l.amount, l.host_share, l.currency, l.note, l.payee, l.paid_by, l.entered_by, l.stay_id, l.nights,
	l.offer_id, l.walk_id, l.corrects, l.by_host`

// PlatformShare returns what the host does not bear.
func (c Charge) PlatformShare() terms.Money { return c.Amount - c.HostShare }

// share rounds towards zero, so an odd minor unit is the platform's.
func share(amount terms.Money, percent int) terms.Money {
	return amount * terms.Money(percent) / 100
}

// Bill is a sum that a person enters. A negative one corrects earlier ones of its kind.
type Bill struct {
	Kind   Cost
	Amount terms.Money
	Note   string
	PaidBy PaidBy
	Stay   master.StayID // Whose guest it is for. Zero is the one last moved, or else the advised one.
	// Confirmed stands by an amount that has been questioned.
	Confirmed bool
	// Typed says that a person is at a form, and can confirm the amount with one tap.
	Typed bool
}

func (b Bill) check() error {
	switch {
	case !slices.Contains(Costs(), b.Kind):
		return refusal.BadField("kind", "ledger.unknown_kind")
	case b.Amount == 0 || b.Amount > maxAmount || b.Amount < -maxAmount:
		return refusal.BadField("amount", "ledger.zero_amount")
	case !slices.Contains([]PaidBy{"", PaidByHost, PaidByPlatform, PaidByGuest}, b.PaidBy), b.PaidBy == PaidByGuest && b.Kind.payee() == GuestSide:
		return refusal.BadField("paid_by", "ledger.bad_paid_by")
	}
	return master.CheckNote(b.Note)
}

// Charge enters a bill, on the terms that held when the case opened. Bills often come after a case has closed.
func (w *Work) Charge(ctx context.Context, b Bill) error {
	if err := b.check(); err != nil {
		return err
	}
	if b.Kind.Split() {
		if err := w.checkPayer(ctx); err != nil {
			return err
		}
	}
	if b.Amount < 0 {
		return w.correct(ctx, b)
	}
	party, nights, err := w.billedParty(ctx, b.Stay)
	if err != nil {
		return err
	}
	if err := w.checkMayEnter(ctx, b.Kind, party); err != nil {
		return err
	}
	if err := cmp.Or(w.doubtAmount(ctx, party, b.Kind, b.Amount, b.Confirmed), party.doubtTyped(b)); err != nil {
		return err
	}
	c := Charge{
		Kind: b.Kind, Amount: b.Amount, Currency: w.home.Property().Currency, Note: b.Note, Payee: b.Kind.payee(), PaidBy: b.PaidBy,
		Stay: party.ID, Nights: nights, ByHost: w.agent.Host,
	}
	if b.PaidBy == PaidByGuest {
		c.Payee = GuestSide
	}
	return w.enter(ctx, c)
}

// billedParty returns the guest whom a bill is for, and the nights that it concerns.
func (w *Work) billedParty(ctx context.Context, id master.StayID) (Party, night.Set, error) {
	walks, err := w.standingWalks(ctx)
	if err != nil {
		return Party{}, night.Set{}, err
	}
	for _, k := range slices.Backward(walks) {
		if id.IsZero() || id == k.stay {
			party, err := w.party(ctx, k.stay)
			return party, k.nights, err
		}
	}
	b, err := ReadBrief(ctx, w.tx, w.Case, w.playbooks)
	if err != nil || len(b.Parties) == 0 {
		return Party{}, w.Case.Nights, err
	}
	party, err := b.PartyToMove(cmp.Or(id, b.Advice.Stay, b.Parties[len(b.Parties)-1].ID))
	return party, w.Case.Nights, err
}

func (w *Work) party(ctx context.Context, id master.StayID) (Party, error) {
	stay, err := w.home.Stay(ctx, id)
	if err != nil {
		return Party{}, err
	}
	return readParty(ctx, w.tx, stay)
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

// Ledger returns a case's entries, in order.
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
