package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Cases lists cases, the most urgent first. A review appears as its first
// case alone, unless the filter names that review or is a search.
func (a *App) Cases(ctx context.Context, who account.Token, f master.CaseFilter, page master.Page[master.Case]) ([]master.Case, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	f.FoldReviews = f.Review.IsZero() && !f.Narrows()
	return master.Cases(ctx, a.db(ctx), f, page)
}

// Case returns one case.
func (a *App) Case(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
	return find(ctx, a, who, mayWork, "case", id, master.GetCase, func(c master.Case) master.PropertyID { return c.Property })
}

// AnswerCase applies an answer. If that ends the clash, the case is dismissed.
func (a *App) AnswerCase(ctx context.Context, who account.Token, id master.CaseID, answer question.CaseAnswer) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(ctx context.Context, tx pgx.Tx, w *rescue.Work) error {
		return a.answerer(tx, w.Home()).Case(ctx, w, answer)
	})
}

// UndoCase reopens a case and takes back its latest decision.
func (a *App) UndoCase(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(ctx context.Context, tx pgx.Tx, w *rescue.Work) error {
		return a.answerer(tx, w.Home()).UndoCase(ctx, w)
	})
}

// Queue lists a tab of the caller's cases.
func (a *App) Queue(ctx context.Context, who account.Token, query rescue.QueueQuery, page master.Page[master.Case]) (rescue.Queue, error) {
	if err := mayWork.check(who); err != nil {
		return rescue.Queue{}, err
	}
	return rescue.ReadQueue(ctx, a.db(ctx), who.Agent(), query, page)
}

// CaseSummaries lists the cases that the filter selects, as the queue shows them.
func (a *App) CaseSummaries(ctx context.Context, who account.Token, f master.CaseFilter, page master.Page[master.Case]) ([]rescue.Summary, error) {
	cases, err := a.Cases(ctx, who, f, page)
	if err != nil {
		return nil, err
	}
	return rescue.Summarise(ctx, a.db(ctx), cases)
}
