package manual

import (
	"context"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
)

// The alerts that stand for open tasks.
const (
	AlertCloseNow master.AlertKind = "close_now" // Some of its nights are near, or in a festival.
	AlertClose    master.AlertKind = "close_by_hand"
	AlertReopen   master.AlertKind = "reopen_by_hand"
)

const (
	// An urgent task has a reminder after firstReminder, and then half as often each time.
	firstReminder, mostDoublings = 15 * time.Minute, 4
	dailyReminder                = 24 * time.Hour
)

// IsTask reports whether alerts of that kind stand for a task.
func IsTask(kind master.AlertKind) bool {
	return kind == AlertCloseNow || kind == AlertClose || kind == AlertReopen
}

var alertKinds = map[Action][]master.AlertKind{Close: {AlertClose, AlertCloseNow}, Reopen: {AlertReopen}}

func (r reviewer) urgent(t Task) bool { return t.Action == Close && t.Nights.Overlaps(r.highRisk) }

func (r reviewer) nextReminder(t Task) time.Time {
	if r.urgent(t) {
		return t.Told.Add(firstReminder << min(t.Reminders, mostDoublings))
	}
	return t.Told.Add(dailyReminder)
}

// alert replaces the task's alert with a new one, so that the host is told again
// even if they dismissed the last.
func (r reviewer) alert(ctx context.Context, t Task) error {
	if err := r.clearAlerts(ctx, t.Action); err != nil {
		return err
	}
	a := r.connection.Alert(alertKinds[t.Action][0], "", refusal.Message{})
	if r.urgent(t) {
		a.Kind = AlertCloseNow
	}
	a.Room, a.Nights = r.connection.Room, t.Nights.From(r.tonight)
	return master.RaiseAlert(ctx, r.tx, a)
}

// narrowAlert corrects the task's alert, if one is open, without telling anybody.
func (r reviewer) narrowAlert(ctx context.Context, t Task) error {
	for _, kind := range alertKinds[t.Action] {
		a := r.connection.Alert(kind, "", refusal.Message{})
		a.Nights = t.Nights
		if err := master.NarrowAlert(ctx, r.tx, a); err != nil {
			return err
		}
	}
	return nil
}

func (r reviewer) clearAlerts(ctx context.Context, action Action) error {
	for _, kind := range alertKinds[action] {
		if err := master.ClearAlert(ctx, r.tx, r.connection.Alert(kind, "", refusal.Message{})); err != nil {
			return err
		}
	}
	return nil
}
