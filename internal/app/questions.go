package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

func (a *App) answerer(tx pgx.Tx, e *master.Editor) question.Answerer {
	return question.Answerer{Tx: tx, Editor: e, Feeds: a.feeds}
}

// AnswerAlert settles a question with one of the answers that it offers.
func (a *App) AnswerAlert(ctx context.Context, who account.Token, id master.AlertID, answer ground.Answer) (master.Alert, error) {
	asked, err := a.alert(ctx, who, id)
	if err != nil {
		return asked, err
	}
	if !slices.Contains(asked.Answers, answer) {
		return asked, refusal.BadField("answer", "question.unknown_answer")
	}
	return edit(ctx, a, who.Actor(), asked.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Alert, error) {
		return a.answerer(tx, e).Alert(ctx, id, answer)
	})
}

// UndoEcho takes back a person's word that the run of nights around one is a site's echo.
func (a *App) UndoEcho(ctx context.Context, who account.Token, id master.ConnectionID, n night.Night) error {
	c, err := a.connection(ctx, who, mayWork, id)
	if err != nil {
		return err
	}
	return a.withLock(ctx, who.Actor(), c.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
		return a.answerer(tx, e).UndoEcho(ctx, c, n)
	})
}

// StayAnswers returns what the caller can say of a stay from a feed, to [App.AnswerStay].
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

// Merge declares that overlapping stays are one guest, and returns the stay that
// now stands for them.
func (a *App) Merge(ctx context.Context, who account.Token, ids []master.StayID, as question.SameGuest) (master.Stay, error) {
	if len(ids) == 0 {
		return master.Stay{}, refusal.BadField("stays", "input.empty")
	}
	return a.editStay(ctx, who, mayWork, ids[0], func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		return a.answerer(tx, e).Merge(ctx, ids, as)
	})
}

// Unmerge makes merged stays separate again.
func (a *App) Unmerge(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) { return e.Unmerge(ctx, id) })
}

// AnswerStay says what a stay from a feed is, or some of its nights.
func (a *App) AnswerStay(ctx context.Context, who account.Token, id master.StayID, answer ground.Answer, nights night.Range) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		return a.answerer(tx, e).Stay(ctx, stay, answer, nights)
	})
}
