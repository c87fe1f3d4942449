package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// UndoRescue reopens a case and takes back its latest walk. If it had been
// dismissed, the entry is in doubt again, and whole.
func (a *App) UndoRescue(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(tx pgx.Tx, w *rescue.Work) error {
		dismissed := w.Case.Outcome == rescue.Dismissed
		if err := w.Undo(ctx); err != nil || !dismissed {
			return err
		}
		d, err := w.Dismissal(ctx)
		if err != nil {
			return err
		}
		return w.Home().DeferCaseUpdates(ctx, func() error {
			if err := a.unanswer(ctx, tx, w.Home(), w.Case, d); err != nil {
				return err
			}
			return a.rejoin(ctx, tx, w, d)
		})
	})
}

// unanswer takes back what the answer said of its stay.
func (a *App) unanswer(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Case, d rescue.Dismissal) error {
	stay, err := e.Stay(ctx, d.Stay)
	if err != nil {
		return err
	}
	if d.Answer == ground.IsEcho {
		return onFeed(ctx, tx, stay, func(feed channels.Connection) error { return a.feeds.UndoEchoAnswer(ctx, tx, e, feed, c.Nights) })
	}
	if !stay.Live() && !stay.Superseded { // The entry has gone since, perhaps with a guest who was taken for its own.
		_, err := e.Unsupersede(ctx, stay)
		return err
	}
	if d.Answer != ground.SameGuest {
		return onFeed(ctx, tx, stay, func(feed channels.Connection) error {
			_, err := a.feeds.AnswerStay(ctx, tx, e, feed, stay, ground.Unsure, c.Nights.Bounds())
			return err
		})
	}
	if _, err := e.Unmerge(ctx, stay.ID); err != nil {
		return err
	}
	if stay.Source == master.Direct && d.Made(stay.ID) { // It stood for the one guest that they are not.
		_, err = e.Cancel(ctx, stay.ID)
	}
	return err
}

// rejoin makes whole again each entry that the answer cut up.
func (a *App) rejoin(ctx context.Context, tx pgx.Tx, w *rescue.Work, d rescue.Dismissal) error {
	home := w.Home().Property()
	coming, err := master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: home.ID}, States: []master.State{master.Confirmed},
		Dates: night.Range{From: home.Tonight(w.Home().Now()).Add(-1), To: home.Open.To},
	}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	made := slices.DeleteFunc(slices.Clone(coming), func(s master.Stay) bool { return !d.Made(s.ID) })
	for _, whole := range coming {
		parts := slices.DeleteFunc(slices.Clone(made), func(part master.Stay) bool { return part.Connection != whole.Connection })
		// A merger leaves the case with a part, which still has the whole's UID and time of making.
		wasCut := slices.Contains(w.Case.Stays, whole.ID) ||
			slices.ContainsFunc(parts, func(part master.Stay) bool { return part.UID == whole.UID && part.Created.Equal(whole.Created) })
		if len(parts) == 0 || !wasCut || d.Made(whole.ID) {
			continue
		}
		err := onFeed(ctx, tx, whole, func(feed channels.Connection) error { return a.feeds.Rejoin(ctx, tx, w.Home(), feed, whole, parts) })
		if err != nil {
			return err
		}
	}
	return nil
}

// onFeed runs f with a stay's connection, unless it has none or that has been deleted.
func onFeed(ctx context.Context, tx pgx.Tx, stay master.Stay, f func(channels.Connection) error) error {
	c, err := channels.Get(ctx, tx, stay.Connection)
	if err != nil {
		return unlessGone(err)
	}
	return f(c)
}
