package rescue

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// LineID identifies a line.
type LineID = master.ID[Line]

// Line is a sum that one side owes another for a [Charge]. A negative one takes back an earlier one.
// One between two properties of one account has the same payer and payee, and is no debt.
type Line struct {
	Sides

	ID       LineID
	Case     master.CaseID
	Entry    master.ID[Charge]
	Kind     Cost
	Amount   terms.Money
	Currency string
	Note     string

	At        time.Time
	EnteredBy string
	Settled   *time.Time
	SettledBy string
	Payment   PaymentID // Zero if it is not settled, or was when it was entered.

	// Received says that the reader took the guest in from another account, and so cannot see the case.
	// Guest and Room are then those of her own stay.
	Received    bool
	Guest, Room string
	Nights      night.Set
	// Home is the case's property, and Away the one that took the guest in, if one is the payee.
	Home, HomePhone, Away, AwayPhone string
	Zone                             *time.Location // The home's.
}

// Books selects lines. A zero field does not narrow.
type Books struct {
	// Reader is the host who is looking. She sees the lines that she pays or is paid, and with Case, all of her own case's.
	Reader  master.AccountID
	Account master.AccountID // As payer or payee.
	Case    master.CaseID

	lines []LineID
}

// inBooks holds for a line n that [Books.args] select. Its queries are planned for the arguments at hand, since no one plan suits every filter.
const inBooks = `(@reader::uuid IS NULL OR @reader_side::text IN (n.payer, n.payee)
		OR @case::uuid IS NOT NULL AND n.property_id IN (SELECT id FROM properties WHERE account_id = @reader))
	AND (@side::text = '' OR @side IN (n.payer, n.payee)) AND (@lines::uuid[] IS NULL OR n.id = ANY(@lines))
	AND (@case IS NULL OR n.entry_id = ANY(ARRAY(SELECT id FROM ledger WHERE case_id = @case)))`

func (b Books) args() pgx.NamedArgs {
	return pgx.NamedArgs{"reader": b.Reader, "reader_side": SideOf(b.Reader), "side": SideOf(b.Account), "case": b.Case, "lines": b.lines}
}

// nameFor is the SQL for a person's name as the reader may see it, given the person's account if they are a host.
func nameFor(name, account string) string {
	return `CASE WHEN ` + account + ` <> @reader THEN '` + OtherHost + `' ELSE ` + name + ` END`
}

// Lines lists lines, the latest first.
func Lines(ctx context.Context, q master.Querier, b Books, page master.Page[Line]) ([]Line, error) {
	args := b.args()
	args["after"], args["limit"] = page.After, page.Limit
	rows, _ := q.Query(ctx, `
		SELECT n.payer, n.payee, `+sideName("n.payer")+`, `+sideName("n.payee")+`, n.id, l.case_id, l.id, l.kind, n.amount, l.currency,
			CASE WHEN r.received THEN '' ELSE l.note END, l.at, r.entered_by, CASE WHEN n.paid_already THEN l.at ELSE y.marked_at END,
			CASE WHEN n.paid_already THEN r.entered_by ELSE coalesce(`+nameFor("y.marked_by", "y.marked_by_host")+`, '') END, n.payment_id,
			r.received, coalesce(s.guest_name, ''), coalesce(room.name, ''), l.nights,
			home.name, home.phone, coalesce(away.name, ''), coalesce(away.phone, ''), home.timezone
		FROM settlement_lines n JOIN ledger l ON l.id = n.entry_id JOIN properties home ON home.id = l.property_id
		CROSS JOIN LATERAL (SELECT coalesce(home.account_id <> @reader, false) AS received,
			`+nameFor("l.entered_by", "CASE WHEN l.entered_by_host THEN home.account_id END")+` AS entered_by) r
		LEFT JOIN settlement_payments y ON y.id = n.payment_id
		LEFT JOIN offers o ON o.id = l.offer_id LEFT JOIN properties away ON away.id = o.host_property_id
		LEFT JOIN stays s ON s.id = CASE WHEN r.received THEN o.hold_id ELSE l.stay_id END LEFT JOIN rooms room ON room.id = s.room_id
		WHERE `+inBooks+` AND (@after::uuid IS NULL OR n.id < @after) ORDER BY n.id DESC LIMIT nullif(@limit::integer, 0)`,
		pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, scanLine)
}

func scanLine(row pgx.CollectableRow) (l Line, err error) {
	var zone string
	err = row.Scan(&l.Payer, &l.Payee, &l.PayerName, &l.PayeeName, &l.ID, &l.Case, &l.Entry, &l.Kind, &l.Amount, &l.Currency, &l.Note,
		&l.At, &l.EnteredBy, &l.Settled, &l.SettledBy, &l.Payment, &l.Received, &l.Guest, &l.Room, &l.Nights,
		&l.Home, &l.HomePhone, &l.Away, &l.AwayPhone, &zone)
	if err != nil {
		return l, err
	}
	l.Zone, err = master.LoadZone(zone)
	return l, err
}
