// Package question applies what a person says where nightbook may only guess: that an
// entry is a guest, a block or an echo, or that two stays are one guest. It also takes that back.
package question

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Answerer applies answers within one transaction, in which Editor holds the property's lock.
type Answerer struct {
	Tx     pgx.Tx
	Editor *master.Editor
	Feeds  *feed.Service
}

// ErrAnswered says that a question is no longer open.
var ErrAnswered = refusal.New(refusal.Conflict, "question.already_answered")

// Alert answers the question that an alert asks, and returns the alert closed.
func (a Answerer) Alert(ctx context.Context, id master.AlertID, answer ground.Answer) (master.Alert, error) {
	q, err := master.GetAlert(ctx, a.Tx, id)
	if err != nil {
		return q, err
	}
	if q.Closed != nil {
		return q, ErrAnswered
	}
	if err := notify.Dismiss(ctx, a.Tx, q); err != nil {
		return q, err
	}
	if err := a.applyAnswer(ctx, q, answer); err != nil {
		return q, err
	}
	q.Closed = new(a.Editor.Now())
	return q, nil
}

func (a Answerer) applyAnswer(ctx context.Context, q master.Alert, answer ground.Answer) error {
	if q.Kind == master.StillComing {
		if answer != ground.Release {
			return nil
		}
		return a.Editor.ReleaseNights(ctx, q.Stay, q.Nights)
	}
	if q.Kind != master.SameGuest {
		c, err := channels.Get(ctx, a.Tx, q.Seller.ID)
		if err != nil {
			return err
		}
		return a.Feeds.AnswerQuestion(ctx, a.Tx, a.Editor, c, q, answer)
	}
	ours, err := a.Editor.Stay(ctx, q.Stay)
	if err != nil {
		return err
	}
	theirs, err := a.Editor.Stay(ctx, q.OtherStay())
	if err != nil {
		return err
	}
	return a.Editor.DeferCaseUpdates(ctx, func() error {
		if answer == ground.TwoGuests {
			return a.sayTwoGuests(ctx, ours, theirs)
		}
		_, err := a.saySameGuest(ctx, ours, theirs, answer == ground.BookedThere)
		return err
	})
}

func (a Answerer) sayTwoGuests(ctx context.Context, ours, theirs master.Stay) error {
	if theirs.Kind == master.Unknown {
		if _, err := a.Stay(ctx, theirs, ground.IsGuest, theirs.Dates.Intersect(ours.Dates)); err != nil {
			return err
		}
	}
	return a.Editor.SayTwoGuests(ctx, []master.StayID{ours.ID, theirs.ID})
}

// saySameGuest hands the guest to the site that sold the stay, if its entry has all their
// nights. Any other entry is only merged. It returns the stay that then stands for both.
func (a Answerer) saySameGuest(ctx context.Context, ours, theirs master.Stay, bookedThere bool) (master.Stay, error) {
	if a.Editor.CanSupersede(ours, theirs) && (bookedThere || theirs.Kind == master.Booking || theirs.Source == ours.Source) {
		id, err := a.Feeds.Supersede(ctx, a.Tx, a.Editor, ours, theirs.ID, ground.SaidSameGuest)
		if err != nil {
			return theirs, err
		}
		return a.callGuest(ctx, id, bookedThere || ours.Downloaded() || ours.Kept && ours.Kind == master.Booking)
	}
	part, err := a.Feeds.SplitOff(ctx, a.Tx, a.Editor, theirs.ID, ours.Dates)
	if err != nil {
		return theirs, err
	}
	if _, err := a.callGuest(ctx, part, bookedThere); err != nil {
		return theirs, err
	}
	return a.Editor.MergeWithEntry(ctx, ours.ID, part)
}

// callGuest returns an entry, as a booking if it was unlabelled and has been said to be one.
func (a Answerer) callGuest(ctx context.Context, id master.StayID, said bool) (master.Stay, error) {
	entry, err := a.Editor.Stay(ctx, id)
	if err != nil || !said || entry.Kind != master.Unknown || entry.Nights.From(a.Editor.Property().Tonight(a.Editor.Now())).Empty() {
		return entry, err
	}
	return a.Stay(ctx, entry, ground.IsGuest, entry.Dates)
}

// Stay says what a stay from a feed is, or some of its nights.
func (a Answerer) Stay(ctx context.Context, stay master.Stay, answer ground.Answer, nights night.Range) (master.Stay, error) {
	if stay.Connection.IsZero() {
		return stay, refusal.New(refusal.Conflict, "feed_stay.not_from_feed")
	}
	c, err := channels.Get(ctx, a.Tx, stay.Connection)
	if err != nil {
		return stay, err
	}
	return a.Feeds.AnswerStay(ctx, a.Tx, a.Editor, c, stay, answer, nights)
}

// UndoEcho takes back a person's word that the run of nights around one is a site's echo.
func (a Answerer) UndoEcho(ctx context.Context, c channels.Connection, n night.Night) error {
	feeds, err := a.Feeds.Describe(ctx, a.Tx, []master.ConnectionID{c.ID})
	if err != nil {
		return err
	}
	runs := feeds[c.ID].Why[ground.SaidEcho].Runs()
	i := slices.IndexFunc(runs, func(run night.Range) bool { return run.Contains(n) })
	if i < 0 {
		return ErrAnswered
	}
	nights := night.SetOf(runs[i])
	if err := a.Feeds.UndoEchoAnswer(ctx, a.Tx, a.Editor, c, nights); err != nil {
		return err
	}
	return a.Editor.Record(ctx, master.HistoryLine{
		Action: master.ActionRuled, Room: c.Room, Nights: nights, Detail: refusal.Verbatim(string(ground.Unsure)),
	})
}
