package app

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
)

// AddDestination adds a place for an account's messages. With no account named it
// is the caller's, or for an operator the installation's. One with topics is the caller's
// own, as support's always is.
func (a *App) AddDestination(ctx context.Context, who account.Token, spec notify.Spec) (notify.Destination, error) {
	need := mayManage
	if who.Role == account.Support && spec.Topics == nil {
		spec.Topics = notify.Topics
	}
	if spec.Topics != nil {
		need, spec.Agent = mayJoinTeam, who.Caller()
	}
	if err := need.check(who); err != nil {
		return notify.Destination{}, err
	}
	spec.Account = cmp.Or(spec.Account, who.Account)
	if !who.Reaches(spec.Account) {
		return notify.Destination{}, refusal.Missing("account")
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (notify.Destination, error) {
		if !spec.Account.IsZero() {
			if _, err := master.GetAccount(ctx, tx, spec.Account); err != nil {
				return notify.Destination{}, err
			}
		}
		maker, err := account.LockMaker(ctx, tx, who)
		if err != nil {
			return notify.Destination{}, err
		}
		return a.notify.Add(ctx, tx, maker, spec)
	})
}

// Destinations lists the destinations that the caller can manage.
func (a *App) Destinations(ctx context.Context, who account.Token, page master.Page[notify.Destination]) (all []notify.Destination, err error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	if who.Role == account.Support {
		all, err = notify.OfAgent(ctx, a.db(ctx), who.Caller(), page)
	} else {
		all, err = notify.List(ctx, a.db(ctx), who.Account, page)
	}
	if who.Role != account.Operator {
		for i := range all {
			all[i].LastDetail = "" // It is about the operator's mail server.
		}
	}
	return all, err
}

// DeleteDestination removes a destination, and returns it as it was.
func (a *App) DeleteDestination(ctx context.Context, who account.Token, id notify.DestinationID) (notify.Destination, error) {
	d, err := a.destination(ctx, who, id)
	if err != nil {
		return d, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (notify.Destination, error) { return d, notify.Delete(ctx, tx, id) })
}

// TestDestination queues a test message.
func (a *App) TestDestination(ctx context.Context, who account.Token, id notify.DestinationID) (notify.Destination, error) {
	d, err := a.destination(ctx, who, id)
	if err != nil {
		return d, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (notify.Destination, error) {
		if err := a.notify.Test(ctx, tx, d); err != nil {
			return d, err
		}
		return notify.Get(ctx, tx, id)
	})
}

// SetDestinationTopics changes what an agent's own destination hears of.
func (a *App) SetDestinationTopics(ctx context.Context, who account.Token, id notify.DestinationID, topics []notify.Topic) (notify.Destination, error) {
	d, err := a.destination(ctx, who, id)
	if err != nil {
		return d, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (notify.Destination, error) {
		if err := notify.SetTopics(ctx, tx, d, topics); err != nil {
			return d, err
		}
		return notify.Get(ctx, tx, id)
	})
}

func (a *App) destination(ctx context.Context, who account.Token, id notify.DestinationID) (notify.Destination, error) {
	if err := mayWork.check(who); err != nil {
		return notify.Destination{}, err
	}
	d, err := notify.Get(ctx, a.db(ctx), id)
	if err != nil {
		return notify.Destination{}, err
	}
	if !who.Reaches(d.Account) || who.Role == account.Support && d.Agent != who.Caller() {
		return notify.Destination{}, refusal.Missing("destination")
	}
	return d, nil
}
