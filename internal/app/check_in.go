package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// Reception is a guest, with the units that they could be given.
type Reception struct {
	frontdesk.Guest

	Numbered bool // Their room has several units.
	Free     frontdesk.Units
}

// Reception returns what the front desk needs to check a guest in or out.
func (a *App) Reception(ctx context.Context, who account.Token, id master.StayID) (Reception, error) {
	stay, err := a.stay(ctx, who, mayReceive, id)
	if err != nil {
		return Reception{}, err
	}
	p, err := master.GetProperty(ctx, a.db(ctx), stay.Property)
	if err != nil {
		return Reception{}, err
	}
	room, err := master.GetRoom(ctx, a.db(ctx), stay.Room)
	if unlessGone(err) != nil {
		return Reception{}, err
	}
	now, err := a.Now(ctx)
	if err != nil {
		return Reception{}, err
	}
	prepayments, err := master.Prepayments(ctx, a.db(ctx), []master.Stay{stay})
	if err != nil {
		return Reception{}, err
	}
	r := Reception{Guest: frontdesk.GuestOf(stay, room.Name, p.Zone, now), Numbered: room.Units > 1}
	r.Prepaid = prepayments[id].Prepaid
	if r.CanCheckIn {
		r.Free, err = frontdesk.FreeUnits(ctx, a.db(ctx), p, room, stay)
	}
	return r, err
}

// receive runs f with the stay's property locked, and returns of its stay only what staff may see.
func (a *App) receive(ctx context.Context, who account.Token, id master.StayID,
	f func(context.Context, pgx.Tx, *master.Editor) (master.Stay, error),
) (guest frontdesk.Guest, err error) {
	_, err = a.editStay(ctx, who, mayReceive, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := f(ctx, tx, e)
		if err != nil {
			return stay, err
		}
		room, _ := e.Room(stay.Room) // One that has been deleted has no name.
		guest = frontdesk.GuestOf(stay, room.Name, e.Property().Zone, e.Now())
		prepayments, err := master.Prepayments(ctx, tx, []master.Stay{stay})
		guest.Prepaid = prepayments[stay.ID].Prepaid
		return stay, err
	})
	return guest, err
}

// CheckIn records that a guest has arrived, or changes their units. If unitNames is nil, they
// keep those that they have, and are given free ones, the clean first, for any that they lack.
func (a *App) CheckIn(ctx context.Context, who account.Token, id master.StayID, unitNames []string) (frontdesk.Guest, error) {
	return a.receive(ctx, who, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		if err := stay.CheckCanArrive(e.Property().Today(e.Now())); err != nil {
			return stay, err
		}
		if stay, err = a.ruleAsGuest(ctx, tx, e, stay); err != nil {
			return stay, err
		}
		if unitNames != nil {
			return e.CheckIn(ctx, stay.ID, unitNames)
		}
		room, _ := e.Room(stay.Room) // One that has been deleted has no units.
		free, err := frontdesk.FreeUnits(ctx, tx, e.Property(), room, stay)
		if err != nil {
			return stay, err
		}
		return e.CheckIn(ctx, stay.ID, free.Proposal(stay.Units))
	})
}

// ruleAsGuest takes a check-in for a person's word on an entry that its site does not label.
func (a *App) ruleAsGuest(ctx context.Context, tx pgx.Tx, e *master.Editor, stay master.Stay) (master.Stay, error) {
	if stay.Kind != master.Unknown || stay.Connection.IsZero() {
		return stay, nil
	}
	answers, err := feed.Answers(ctx, tx, stay, e.Property().Tonight(e.Now()))
	if err != nil || !slices.Contains(answers, ground.IsGuest) {
		return stay, err
	}
	return a.answerer(tx, e).Stay(ctx, stay, ground.IsGuest, night.Range{})
}

// UndoCheckIn takes back a check-in.
func (a *App) UndoCheckIn(ctx context.Context, who account.Token, id master.StayID) (frontdesk.Guest, error) {
	return a.receive(ctx, who, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		return e.UndoCheckIn(ctx, id)
	})
}

// CheckOut records that a guest has left.
func (a *App) CheckOut(ctx context.Context, who account.Token, id master.StayID) (frontdesk.Guest, error) {
	return a.receive(ctx, who, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) { return e.CheckOut(ctx, id) })
}

// UndoCheckOut takes back a check-out.
func (a *App) UndoCheckOut(ctx context.Context, who account.Token, id master.StayID) (frontdesk.Guest, error) {
	return a.receive(ctx, who, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		return e.UndoCheckOut(ctx, id)
	})
}
