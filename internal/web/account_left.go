package web

import (
	"slices"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
)

// sectionsAfterLeaving is a host's menu once there are only records to look up.
var sectionsAfterLeaving = []string{"properties", "calendar", "stays", "rescues", "alerts", "people", "tokens"}

// The pages for starting something new, which an account that has left cannot.
var (
	accountStarts  = []string{"GET /today", "GET /properties/new", "GET /import", "GET /connections", "GET /book"}
	propertyStarts = []string{
		"GET /properties/{property}/connections", "GET /properties/{property}/connect", "GET /properties/{property}/partner",
		"GET /properties/{property}/rooms/new", "GET /properties/{property}/book",
		"GET /properties/{property}/festivals/new", "GET /properties/{property}/allot", "GET /properties/{property}/prices",
		"GET /properties/{property}/block", "GET /properties/{property}/past-stay",
	}
)

// leftAccount returns the account that the page is about if it has left, and otherwise nil.
// That is a host's own, or for anybody else that of the page's property.
func (v *visit) leftAccount() (*master.Account, error) {
	id := v.who.Account
	if v.here != nil && !v.here.Retired {
		id = master.AccountID{}
	} else if v.here != nil {
		id = v.here.Account
	}
	if id.IsZero() || v.isStaff() {
		return nil, nil //nolint:nilnil // Most accounts have not left.
	}
	acct, err := v.server.app.Account(v.ctx, v.who, id)
	if err != nil || acct.Left == nil {
		return nil, err
	}
	return &acct, nil
}

// detourIfLeft leads from a page that could only end in a refusal to the one that says why.
func (v *visit) detourIfLeft() error {
	connectsHub := func(hub channels.Hub) bool { return v.r.Pattern == "GET "+connectHubPath(hub) }
	switch {
	case !v.mayManage():
		return nil
	case slices.Contains(propertyStarts, v.r.Pattern), slices.ContainsFunc(v.server.app.Hubs(), connectsHub):
		if _, err := v.property(); err != nil {
			return err
		}
	case v.who.Role != account.Host || !slices.Contains(accountStarts, v.r.Pattern):
		return nil
	}
	acct, err := v.leftAccount()
	if err != nil || acct == nil {
		return err
	}
	return detourError("/accounts/" + acct.ID.String() + "/leave")
}

// Left reports whether every property belongs to an account that has left.
func (t todayView) Left() bool {
	return len(t.Properties) > 0 && !slices.ContainsFunc(t.Properties, func(p master.Property) bool { return !p.Retired })
}
