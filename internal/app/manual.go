package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/master"
)

// ConnectManual connects a room to a site that imports no calendar.
func (a *App) ConnectManual(ctx context.Context, who account.Token, room master.RoomID, site string, s ConnectionSettings) (Connection, error) {
	return a.connectRoom(ctx, who, channels.Connection{Room: room, Kind: manual.Kind, Site: site}, s, a.manual.Connect)
}

// Tasks lists what is to be done by hand on the caller's sites, as of the last commit.
func (a *App) Tasks(ctx context.Context, who account.Token, f manual.Filter, page master.Page[manual.Task]) ([]manual.Task, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	if err := a.manual.Review(ctx, f.Scope); err != nil {
		return nil, err
	}
	return manual.Tasks(ctx, a.db(ctx), f, page)
}

// Task returns one task.
func (a *App) Task(ctx context.Context, who account.Token, id manual.TaskID) (manual.Task, error) {
	return find(ctx, a, who, mayWork, "task", id, manual.GetTask, func(t manual.Task) master.PropertyID { return t.Property })
}

// Tick records that a task has been done on its site.
func (a *App) Tick(ctx context.Context, who account.Token, id manual.TaskID) (manual.Task, error) {
	task, err := a.Task(ctx, who, id)
	if err != nil {
		return task, err
	}
	return edit(ctx, a, who.Actor(), task.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (manual.Task, error) {
		ticked, err := manual.Tick(ctx, tx, e, id, who.Actor())
		if err != nil || task.Action != manual.Reopen || task.State == manual.Done {
			return ticked, err
		}
		return ticked, a.drivers.RestartHandovers(ctx, tx, e, task.Connection, task.Nights) // Its nights may have been allotted since.
	})
}

// RecordBooking enters a booking that was made on a manual site.
func (a *App) RecordBooking(ctx context.Context, who account.Token, id master.ConnectionID, b manual.Booking) (master.Stay, error) {
	c, err := a.connection(ctx, who, mayWork, id, manual.Kind)
	if err != nil {
		return master.Stay{}, err
	}
	return edit(ctx, a, who.Actor(), c.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		c, err := channels.Get(ctx, tx, id) // It may have been linked or deleted meanwhile.
		if err != nil {
			return master.Stay{}, err
		}
		return manual.Record(ctx, e, c, b)
	})
}
