package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Answer settles a question with one of the answers that it offers.
func (a *App) Answer(ctx context.Context, who account.Token, id master.AlertID, answer ground.Answer) (master.Alert, error) {
	asked, err := a.alert(ctx, who, id)
	if err != nil {
		return asked, err
	}
	if !slices.Contains(asked.Answers, answer) {
		return asked, refusal.BadField("answer", "question.unknown_answer")
	}
	return edit(ctx, a, who.Actor(), asked.Property, func(tx pgx.Tx, e *master.Editor) (master.Alert, error) {
		q, err := master.GetAlert(ctx, tx, id)
		if err == nil && q.Closed != nil {
			err = refusal.New(refusal.Conflict, "question.already_answered")
		}
		if err == nil {
			err = notify.Dismiss(ctx, tx, q)
		}
		if err == nil {
			err = a.applyAnswer(ctx, tx, e, q, answer)
		}
		if err != nil {
			return q, err
		}
		q.Closed = new(e.Now())
		return q, nil
	})
}

func (a *App) applyAnswer(ctx context.Context, tx pgx.Tx, e *master.Editor, q master.Alert, answer ground.Answer) error {
	if q.Kind == master.StillComing {
		if answer != ground.Release {
			return nil
		}
		_, err := e.Cancel(ctx, q.Stay)
		return err
	}
	if q.Kind != master.SameGuest {
		c, err := channels.Get(ctx, tx, q.Seller.ID)
		if err != nil {
			return err
		}
		return a.feeds.AnswerQuestion(ctx, tx, e, c, q, answer)
	}
	ours, err := e.Stay(ctx, q.Stay)
	if err != nil {
		return err
	}
	theirs, err := e.Stay(ctx, q.OtherStay())
	if err != nil {
		return err
	}
	return e.DeferCaseUpdates(ctx, func() error {
		if answer == ground.TwoGuests {
			return a.sayTwoGuests(ctx, tx, e, ours, theirs)
		}
		_, err := a.saySameGuest(ctx, tx, e, ours, theirs, answer == ground.BookedThere)
		return err
	})
}

func (a *App) sayTwoGuests(ctx context.Context, tx pgx.Tx, e *master.Editor, ours, theirs master.Stay) error {
	if theirs.Kind == master.Unknown {
		if _, err := a.rule(ctx, tx, e, theirs, ground.IsGuest, theirs.Dates.Intersect(ours.Dates)); err != nil {
			return err
		}
	}
	return e.SayTwoGuests(ctx, []master.StayID{ours.ID, theirs.ID})
}

// saySameGuest hands the guest to the site that sold the stay, if its entry has all their
// nights. Any other entry is only merged. It returns the stay that then stands for both.
func (a *App) saySameGuest(ctx context.Context, tx pgx.Tx, e *master.Editor, ours, theirs master.Stay, bookedThere bool) (master.Stay, error) {
	if e.CanSupersede(ours, theirs) && (bookedThere || theirs.Kind == master.Booking || theirs.Source == ours.Source) {
		id, err := a.supersede(ctx, tx, e, ours, theirs.ID, ground.SaidSameGuest)
		if err != nil {
			return theirs, err
		}
		entry, err := e.Stay(ctx, id)
		saidGuest := bookedThere || ours.Kept && ours.Kind == master.Booking
		if err != nil || !saidGuest || entry.Kind != master.Unknown || entry.Nights.From(e.Property().Tonight(e.Now())).Empty() {
			return entry, err
		}
		return a.rule(ctx, tx, e, entry, ground.IsGuest, entry.Dates)
	}
	ids, err := a.carve(ctx, tx, e, []master.StayID{theirs.ID}, ours.Dates)
	if err != nil {
		return theirs, err
	}
	return e.MergeWithEntry(ctx, ours.ID, ids[0])
}

// supersede has a site's entry, or its part on those dates, take the place of a stay
// of ours. A cancellation on the site then reopens the nights.
func (a *App) supersede(ctx context.Context, tx pgx.Tx, e *master.Editor, ours master.Stay, theirs master.StayID, rule ground.Rule) (master.StayID, error) {
	ids, err := a.carve(ctx, tx, e, []master.StayID{theirs}, ours.Dates)
	if err != nil {
		return theirs, err
	}
	return ids[0], e.Supersede(ctx, ours.ID, ids[0], rule)
}

// Unecho takes back a person's word that the run of nights around one is a site's echo.
func (a *App) Unecho(ctx context.Context, who account.Token, id master.ConnectionID, n night.Night) error {
	c, err := a.Connection(ctx, who, id)
	if err != nil {
		return err
	}
	var vouched night.Set
	if c.Feed != nil {
		vouched = c.Feed.Why[ground.SaidEcho]
	}
	i := slices.IndexFunc(vouched.Runs(), func(run night.Range) bool { return run.Contains(n) })
	if i < 0 {
		return refusal.New(refusal.Conflict, "question.already_answered")
	}
	nights := night.SetOf(vouched.Runs()[i])
	_, err = editRoom(ctx, a, who, mayWork, c.Room, func(tx pgx.Tx, e *master.Editor) (night.Set, error) {
		if err := a.feeds.UndoEchoAnswer(ctx, tx, e, c.Connection, nights); err != nil {
			return nights, err
		}
		return nights, e.Record(ctx, master.HistoryLine{Action: master.ActionRuled, Room: c.Room, Nights: nights, Detail: string(ground.Unsure)})
	})
	return err
}

// StayAnswers returns what the caller can say of a stay from a feed, to [App.Rule].
func (a *App) StayAnswers(ctx context.Context, who account.Token, stay master.Stay) ([]ground.Answer, error) {
	p, err := a.property(ctx, who, mayWork, stay.Property)
	if err != nil || stay.Connection.IsZero() {
		return nil, err
	}
	now, err := a.Now(ctx)
	if err != nil {
		return nil, err
	}
	return feed.Answers(ctx, a.db(ctx), stay, p.Tonight(now))
}
