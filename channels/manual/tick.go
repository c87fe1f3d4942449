package manual

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Tick records that the host has done what a task of the locked property said, even
// if it has since been merged or withdrawn. Whatever then differs from the calendar
// is a new task. Ticking twice changes nothing.
func Tick(ctx context.Context, tx pgx.Tx, e *master.Editor, id TaskID, actor string) (Task, error) {
	task, err := GetTask(ctx, tx, id)
	if err != nil || task.State == Done {
		return task, err
	}
	c, err := channels.Get(ctx, tx, task.Connection)
	if err != nil {
		return task, err
	}
	// A page left open must not pass for closed what a newer task has reopened.
	var reopened night.Set
	err = tx.QueryRow(ctx, `
		UPDATE tasks SET state = 'done', ended_at = $3, done_by = $4 WHERE id = $2
		RETURNING (SELECT coalesce(range_agg(nights), '{}') FROM tasks WHERE connection_id = $1 AND id > $2 AND state = 'done' AND action = 'reopen')`,
		c.ID, id, e.Now(), actor).Scan(&reopened)
	if err != nil {
		return task, err
	}
	nights := map[Action]night.Set{task.Action: task.Nights}
	nights[Close] = nights[Close].Minus(reopened)
	if err := feed.RecordManualChange(ctx, tx, e, c, nights[Close], nights[Reopen]); err != nil {
		return task, err
	}
	line := master.HistoryLine{Action: master.ActionTaskClosed, Room: c.Room, Nights: nights[task.Action], Detail: refusal.Verbatim(c.Site)}
	ticked := master.TickedClosed
	if task.Action == Reopen {
		line.Action, ticked = master.ActionTaskReopened, master.TickedOpen
	}
	if err := c.Witness(tx).Ticked(ctx, e.Now(), ticked, line.Nights, actor); err != nil {
		return task, err
	}
	if err := e.Record(ctx, line); err != nil {
		return task, err
	}
	if err := review(ctx, tx, c.ID); err != nil {
		return task, err
	}
	return GetTask(ctx, tx, id)
}
