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
func (s Side) IsHost() bool { return s != PlatformSide && !s.isStranger() }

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

// isStranger reports whether the side has no statement, and is somebody else on every case.
func (s Side) isStranger() bool { return s == GuestSide || s == OutsideSide }

// sideName is the SQL for the name of a side's account, which is empty if it is no host.
func sideName(side string) string {
	return `coalesce((SELECT name FROM accounts WHERE id = CASE WHEN length(` + side + `) = 36 THEN ` + side + `::uuid END), '')`
}

// Sides is who pays whom.
type Sides struct {
	Payer, Payee         Side
	PayerName, PayeeName string // A host's.
}

// MayMark reports whether the agent can say that a payment has been made, or take that back. A host can
// for what she receives, and for what she pays somebody who has no statement in which to say so.
func (a Agent) MayMark(s Sides) bool {
	mine := SideOf(a.Account)
	return !a.Host || s.Payee == mine || s.Payer == mine && s.Payee.isStranger()
}
