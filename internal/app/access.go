package app

import (
	"context"
	"errors"
	"slices"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// right is the roles that may do a kind of thing. A host and staff have each
// of their rights only within their own account.
type right []account.Role

var (
	// maySell: look at availability, hold and book.
	maySell = right{account.Operator, account.Host, account.Support, account.Seller}
	// mayWork: see everything, and act on stays, cases and alerts.
	mayWork = right{account.Operator, account.Host, account.Support}
	// mayReceive: see arrivals, departures and what to clean, and tick them. It is the only right of staff.
	mayReceive = right{account.Operator, account.Host, account.Support, account.Staff}
	// mayManage: change properties, rooms, prices, connections and tokens.
	mayManage = right{account.Operator, account.Host}
	// mayPush: speak for a partner connection. A partner speaks for its own alone.
	mayPush = right{account.Operator, account.Host, account.Partner}
	// maySubscribe: manage subscriptions. A seller manages its own alone.
	maySubscribe = right{account.Operator, account.Seller}
	// mayJoinTeam: go on and off duty, see who else is, and have alerts of one's own.
	mayJoinTeam = right{account.Operator, account.Support}
	// mayOperate: run the installation.
	mayOperate = right{account.Operator}
)

func (r right) check(who account.Token) error {
	if slices.Contains(r, who.Role) {
		return nil
	}
	return refusal.New(refusal.Forbidden, "access.wrong_role", "Role", who.Role)
}

// MayManage reports whether the caller can change properties, rooms, prices and connections.
func MayManage(who account.Token) bool { return slices.Contains(mayManage, who.Role) }

// checkReach refuses an object of another account exactly as if it did not exist.
func (a *App) checkReach(ctx context.Context, who account.Token, property master.PropertyID, what string) error {
	if !who.Role.InAccount() {
		return nil
	}
	p, err := master.GetProperty(ctx, a.db(ctx), property)
	if err != nil {
		return missingAs(what, err)
	}
	if !who.Reaches(p.Account) {
		return refusal.Missing(what)
	}
	return nil
}

// missingAs makes any NotFound name the thing that was asked for.
func missingAs(what string, err error) error {
	if refusal.CodeOf(err) == refusal.NotFound {
		return refusal.Missing(what)
	}
	return err
}

// find loads an object if the caller has the right to it.
func find[T any, ID any](ctx context.Context, a *App, who account.Token, need right, what string, id ID,
	get func(context.Context, master.Querier, ID) (T, error), propertyOf func(T) master.PropertyID,
) (T, error) {
	var none T
	if err := need.check(who); err != nil {
		return none, err
	}
	object, err := get(ctx, a.db(ctx), id)
	if err != nil {
		return none, missingAs(what, err)
	}
	if err := a.checkReach(ctx, who, propertyOf(object), what); err != nil {
		return none, err
	}
	return object, nil
}

func (a *App) property(ctx context.Context, who account.Token, need right, id master.PropertyID) (master.Property, error) {
	return find(ctx, a, who, need, "property", id, master.GetProperty, func(p master.Property) master.PropertyID { return p.ID })
}

func (a *App) room(ctx context.Context, who account.Token, need right, id master.RoomID) (master.Room, error) {
	return find(ctx, a, who, need, "room", id, master.GetRoom, func(r master.Room) master.PropertyID { return r.Property })
}

// connection finds one of a property's connections, of any of the kinds if some are given.
func (a *App) connection(ctx context.Context, who account.Token, need right, id master.ConnectionID, kinds ...channels.Kind) (channels.Connection, error) {
	c, err := find(ctx, a, who, need, "connection", id, channels.Get, func(c channels.Connection) master.PropertyID { return c.Property })
	switch {
	case err != nil:
		return c, err
	case c.Property.IsZero(), who.Role == account.Partner && who.Connection != id:
		return channels.Connection{}, refusal.Missing("connection")
	case len(kinds) > 0 && !slices.Contains(kinds, c.Kind):
		return channels.Connection{}, refusal.New(refusal.Conflict, "connection.unsupported", "Kind", c.Kind)
	}
	return c, nil
}

// stay also keeps a seller to the stays that it made.
func (a *App) stay(ctx context.Context, who account.Token, need right, id master.StayID) (master.Stay, error) {
	s, err := find(ctx, a, who, need, "stay", id, master.GetStay, func(s master.Stay) master.PropertyID { return s.Property })
	if err != nil {
		return master.Stay{}, err
	}
	if who.Role == account.Seller && s.App != who.App() {
		return master.Stay{}, refusal.Missing("stay")
	}
	return s, nil
}

// scope narrows a list to the caller's account, and to one property if asked.
func (a *App) scope(ctx context.Context, who account.Token, need right, property master.PropertyID) (master.Scope, error) {
	scope := master.Scope{Account: who.Account, Property: property}
	if property.IsZero() {
		return scope, need.check(who)
	}
	_, err := a.property(ctx, who, need, property)
	return scope, err
}

func (a *App) account(ctx context.Context, who account.Token, need right, id master.AccountID) (master.Account, error) {
	if err := need.check(who); err != nil {
		return master.Account{}, err
	}
	if !who.Reaches(id) {
		return master.Account{}, refusal.Missing("account")
	}
	return master.GetAccount(ctx, a.db(ctx), id)
}

// checkAccountIfAny checks the right, and that the caller reaches the account unless that is zero.
func (a *App) checkAccountIfAny(ctx context.Context, who account.Token, need right, id master.AccountID) error {
	if id.IsZero() {
		return need.check(who)
	}
	_, err := a.account(ctx, who, need, id)
	return err
}

// checkMayGrant checks that the caller can give somebody a role. A host can share
// their own account; everything else takes an operator.
func (a *App) checkMayGrant(ctx context.Context, who account.Token, role account.Role, accountID master.AccountID) error {
	if !role.InAccount() || accountID.IsZero() {
		return mayOperate.check(who)
	}
	_, err := a.account(ctx, who, mayManage, accountID)
	return err
}

// redactForSeller keeps other people's stays, and the host's allotments, out of a seller's refusal.
func redactForSeller(who account.Token, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && who.Role == account.Seller {
		refused.Stays, refused.Allotted, refused.Preparation = nil, false, false
	}
	return err
}
