package rescue

import "nightbook/master"

// Side is who pays or is paid: a host, by their account's id, or one of those below.
type Side string

// The sides that are not hosts.
const (
	PlatformSide Side = "platform"
	GuestSide    Side = "guest"
	OutsideSide  Side = "outside" // Such as a taxi, a hotel or a site.
)

// SideOf returns an account's side, and no side for the zero account.
func SideOf(account master.AccountID) Side {
	if account.IsZero() {
		return ""
	}
	return Side(account.String())
}

// IsHost reports whether the side is an account.
func (s Side) IsHost() bool { return s != PlatformSide && !s.IsStranger() }

// The hosts, as a case's timeline knows them.
const (
	OwnHostSide   Side = "host"
	OtherHostSide Side = "other_host"
)

// onCaseOf returns the side as the timeline of an account's case has it, which names no account.
func (s Side) onCaseOf(account master.AccountID) Side {
	switch {
	case s == SideOf(account):
		return OwnHostSide
	case s.IsHost():
		return OtherHostSide
	}
	return s
}

// IsStranger reports whether the side has no statement, and is somebody else on every case.
func (s Side) IsStranger() bool { return s == GuestSide || s == OutsideSide }

// sideName is the SQL for the name of a side's account, which is empty if it is no host.
func sideName(side string) string {
	return `coalesce((SELECT name FROM accounts WHERE id = CASE WHEN length(` + side + `) = 36 THEN ` + side + `::uuid END), '')`
}

// partyName is [sideName] for a side of a debt that has the column lines, where a guest and an outside place have their names too.
func partyName(side string) string {
	return `CASE WHEN ` + side + ` IN ('guest', 'outside') THEN coalesce((
		SELECT CASE WHEN ` + side + ` = 'guest' THEN s.guest_name ELSE k.place END
		FROM settlement_lines named JOIN ledger l ON l.id = named.entry_id LEFT JOIN stays s ON s.id = l.stay_id
		LEFT JOIN walks k ON k.id = l.walk_id AND k.offer_id IS NULL AND NOT k.refund WHERE named.id = lines[1]), '') ELSE ` + sideName(side) + ` END`
}

// Sides is who pays whom.
type Sides struct {
	Payer, Payee         Side
	PayerName, PayeeName string // A host's. In a debt or a payment, also a guest's or an outside place's, if it is known.
}

// MayMark reports whether the agent can say that a payment has been made, or take that back. A host can
// for what she receives, and for what she pays somebody who has no statement in which to say so.
func (a Agent) MayMark(s Sides) bool {
	mine := SideOf(a.Account)
	return !a.Host || s.Payee == mine || s.Payer == mine && s.Payee.IsStranger()
}
