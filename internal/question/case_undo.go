package question

import (
	"context"
	"slices"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// UndoCase reopens a case and takes back its latest move of a guest. If it had been
// dismissed, the entry is unknown again, and whole.
func (a Answerer) UndoCase(ctx context.Context, w *rescue.Work) error {
	dismissed := w.Case.Outcome == rescue.Dismissed
	if err := w.Undo(ctx); err != nil || !dismissed {
		return err
	}
	d, err := w.Dismissal(ctx)
	if err != nil {
		return err
	}
	return a.Editor.DeferCaseUpdates(ctx, func() error {
		if err := a.undoAnswer(ctx, w.Case, d); err != nil {
			return err
		}
		return a.rejoin(ctx, w, d)
	})
}

// undoAnswer takes back what the answer said of its stay.
func (a Answerer) undoAnswer(ctx context.Context, c master.Case, d rescue.Dismissal) error {
	stay, err := a.Editor.Stay(ctx, d.Stay)
	if err != nil {
		return err
	}
	if d.Answer == ground.IsEcho {
		return a.onFeed(ctx, stay, func(conn channels.Connection) error {
			return a.Feeds.UndoEchoAnswer(ctx, a.Tx, a.Editor, conn, c.Nights)
		})
	}
	if !stay.Live() && !stay.Superseded { // The entry has gone since, perhaps with a guest who was taken for its own.
		_, err := a.Editor.Unsupersede(ctx, stay)
		return err
	}
	if d.Answer != ground.SameGuest {
		return a.onFeed(ctx, stay, func(conn channels.Connection) error {
			_, err := a.Feeds.AnswerStay(ctx, a.Tx, a.Editor, conn, stay, ground.Unsure, c.Nights.Bounds())
			return err
		})
	}
	if _, err := a.Editor.Unmerge(ctx, stay.ID); err != nil {
		return err
	}
	if stay.Source == master.Direct && d.Made(stay.ID) { // It stood for the one guest that they are not.
		_, err = a.Editor.Cancel(ctx, stay.ID)
	}
	return err
}

// rejoin makes whole again each entry that the answer cut up.
func (a Answerer) rejoin(ctx context.Context, w *rescue.Work, d rescue.Dismissal) error {
	home := a.Editor.Property()
	coming, err := master.Stays(ctx, a.Tx, master.StayFilter{
		Scope: master.Scope{Property: home.ID}, States: []master.State{master.Confirmed},
		Dates: night.Range{From: home.Tonight(a.Editor.Now()).Add(-1), To: home.Open.To},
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
		err := a.onFeed(ctx, whole, func(conn channels.Connection) error { return a.Feeds.Rejoin(ctx, a.Tx, a.Editor, conn, whole, parts) })
		if err != nil {
			return err
		}
	}
	return nil
}

// onFeed runs f with a stay's connection, unless it has none or that has been deleted.
func (a Answerer) onFeed(ctx context.Context, stay master.Stay, f func(channels.Connection) error) error {
	c, err := channels.Get(ctx, a.Tx, stay.Connection)
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	return f(c)
}
