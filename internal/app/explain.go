package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/explain"
	"nightbook/master"
	"nightbook/master/night"
)

// Explain says why a night is closed, how much of it is taken, or why it is open.
func (a *App) Explain(ctx context.Context, who account.Token, id master.RoomID, n night.Night) (explain.Explanation, error) {
	room, err := a.room(ctx, who, mayWork, id)
	if err != nil {
		return explain.Explanation{}, err
	}
	return explain.Night(ctx, a.db(ctx), a.feeds, room, n)
}

// Timeline says what happened in a case, and why.
func (a *App) Timeline(ctx context.Context, who account.Token, id master.CaseID) (explain.Timeline, error) {
	c, err := a.Case(ctx, who, id)
	if err != nil {
		return explain.Timeline{}, err
	}
	return explain.Case(ctx, a.db(ctx), who.Agent(), c)
}
