package app

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
	"nightbook/master/night"
)

// pushSettle is how long a handover waits for a sale that a push partner made just
// before it took the closure.
const pushSettle = time.Minute

func (a *App) witnesses() channels.Witnesses {
	settle := min(pushSettle, a.feeds.Settings.EchoGrace)
	return channels.Witnesses{
		feed.Kind: a.feeds, manual.Kind: a.manual, partner.Kind: channels.PushHandover{Settle: settle}, channex.Kind: a.channex.Witness(settle),
	}
}

func (a *App) allotmentJobs() []jobs.Job {
	every := min(max(a.feeds.Settings.EchoGrace/60, time.Second), 30*time.Second).Round(time.Second)
	return []jobs.Job{
		{Name: "hand-over", Schedule: "@every " + every.String(), Timeout: 5 * time.Minute, Run: a.chaseAllHandovers},
		{Name: "tend-festivals", Schedule: "*/30 * * * *", Timeout: 10 * time.Minute, Run: a.tendFestivals},
	}
}

// ForceHandover opens an allotment's pending nights without waiting for the other
// sellers, who may then sell them too. It looks at the room's sites first.
func (a *App) ForceHandover(ctx context.Context, who account.Token, id master.AllotmentID) (channels.Handover, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err == nil {
		_, _, err = a.recheck(ctx, seen.Property, seen.Room)
	}
	if err == nil {
		_, err = a.editAllotment(ctx, who, id, func(e *master.Editor, s master.AllotmentState) error {
			return e.CompleteHandover(ctx, s.Allotment, s.Pending, true)
		})
	}
	if err != nil {
		return channels.Handover{}, err
	}
	return a.Allotment(ctx, who, id)
}

// recallFor closes allotted nights again until a connection that has just gained rooms
// has stopped selling them.
func (a *App) recallFor(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.ConnectionID) error {
	return a.witnesses().RestartHandovers(ctx, tx, e, id, night.SetOf(e.Property().Open))
}

// chaseHandovers moves a property's handovers on. It locks the calendar only to open nights.
func (a *App) chaseHandovers(ctx context.Context, property master.PropertyID) error {
	ctx = context.WithValue(ctx, keyedKey{}, nil) // Its transactions must not share a request's locks.
	ready, err := write(ctx, a, func(tx pgx.Tx) (bool, error) { return a.witnesses().CheckHandovers(ctx, tx, property) })
	if err == nil && ready {
		err = a.tend(ctx, property, func(tx pgx.Tx, e *master.Editor) error { return a.witnesses().CompleteHandovers(ctx, tx, e) })
	}
	return unlessGone(err)
}

func (a *App) chaseAllHandovers(ctx context.Context) error {
	properties, err := master.PendingHandovers(ctx, a.pool, channels.AlertHandoverStuck)
	for _, id := range properties {
		err = errors.Join(err, a.chaseHandovers(ctx, id))
	}
	return err
}
