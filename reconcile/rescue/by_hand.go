package rescue

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// What is done only on a case by hand.
const (
	ActionOpenedByHand Action = "opened_by_hand" // The detail is the reason.
	ActionRoomReopened Action = "room_reopened"  // Its room was said to be fit to sell.
)

// OpenByHand opens a case for a stay of the property, and leaves it in the queue for anybody to take.
func OpenByHand(ctx context.Context, tx pgx.Tx, property master.PropertyID, agent Agent, asked master.CaseByHand) (master.Case, error) {
	home, err := lockAs(ctx, tx, property, agent)
	if err != nil {
		return master.Case{}, err
	}
	c, err := home.OpenCaseByHand(ctx, asked)
	if err != nil {
		return c, err
	}
	w := &Work{Case: c, tx: tx, agent: agent, home: home}
	return c, w.Log(ctx, Entry{Action: ActionOpenedByHand, Detail: c.Reason, About: About{Stay: c.Stays[0], Nights: c.Nights}})
}

// ReopenRoom takes a person's word that the room of a case by hand can be sold, even once the case has closed.
func (w *Work) ReopenRoom(ctx context.Context) error {
	if !w.Case.ByHand {
		return refusal.New(refusal.Conflict, "by_hand.only")
	}
	if w.Case.Sellable {
		return nil
	}
	if err := w.home.MakeSellable(ctx, w.Case); err != nil {
		return err
	}
	if err := w.reload(ctx); err != nil {
		return err
	}
	return w.save(ctx, Entry{Action: ActionRoomReopened})
}

// withdraw closes a case by hand whose guest keeps their room, and removes its blocks.
func (w *Work) withdraw(ctx context.Context) error {
	if !w.Case.ByHand {
		return refusal.New(refusal.Conflict, "by_hand.only")
	}
	if err := w.beginDecision(ctx); err != nil {
		return err
	}
	switch _, err := selectWalk(ctx, w.tx, w.Case.ID, `true`); {
	case err == nil:
		return refusal.New(refusal.Conflict, "by_hand.guest_moved")
	case !errors.Is(err, pgx.ErrNoRows):
		return err
	}
	if err := w.home.WithdrawCaseByHand(ctx, w.Case); err != nil {
		return err
	}
	if err := w.reload(ctx); err != nil {
		return err
	}
	return w.close(ctx, "", About{Outcome: Mistaken})
}

// checkMayReopen keeps a stay from having two cases by hand.
func (w *Work) checkMayReopen(ctx context.Context) error {
	if !w.Case.ByHand || w.Case.Closed == nil {
		return nil
	}
	return w.home.CheckNoCaseByHand(ctx, w.Case.Stays[0])
}

// unfit reports whether a room has a bed of the one that the guest of a case by hand cannot stay in.
func (b Brief) unfit(p Party, room master.Room) bool {
	return (b.Case.ByHand || p.MustGo) && room.SharesBeds(p.Booked)
}

// NightsKeptClosed returns the nights to come on which the case keeps its room off sale.
func (b Brief) NightsKeptClosed(ctx context.Context, q master.Querier) (night.Set, error) {
	blocked, err := master.NightsKeptClosed(ctx, q, b.Case)
	return blocked.From(b.Property.Tonight(b.now)), err
}
