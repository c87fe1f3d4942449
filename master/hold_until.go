package master

import (
	"context"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// LongestHoldDays is how far ahead a host may put the end of a hold.
const LongestHoldDays = 30

// holdReminderLead is how long before such a hold lapses its host is told, or half-way through a short one.
const holdReminderLead = 2 * time.Hour

// The alerts about a hold whose end a host picked.
const (
	// HoldEnding is its reminder. It closes when the hold ends or is given more time.
	HoldEnding AlertKind = "hold_ending"
	// HoldDisplaced says that a site has sold its nights. It closes when the hold is booked after all, or left out of its group.
	HoldDisplaced AlertKind = "hold_displaced"
)

// Lengthens reports whether [Editor.Extend] would now give a hold a full term, from no earlier than it has.
func (t HoldTerms) Lengthens(hold Stay, now time.Time) bool {
	return hold.State == Held && !hold.Expires.After(now.Add(t.For)) && !hold.atLongest(now, t.For)
}

// atLongest reports whether another term would be too many. A host who picks the time has no such limit.
func (s Stay) atLongest(now time.Time, term time.Duration) bool {
	return (s.remindAt == nil || s.App != "") && now.Add(term).After(s.Created.Add(maxHoldTerms*term))
}

// setExpiry gives a new hold its term, or else the end that a host has picked.
func (e *Editor) setExpiry(hold *Stay, term time.Duration, c Claim) error {
	if c.Until == nil {
		hold.Expires = new(e.now.Add(term))
		return nil
	}
	if hold.App != "" {
		return refusal.New(refusal.Forbidden, "hold.until_not_for_apps").At("until")
	}
	return e.pickExpiry(hold, *c.Until, max(c.Dates.To, c.whole.To))
}

func (e *Editor) pickExpiry(hold *Stay, until time.Time, lastCheckOut night.Night) error {
	until = until.UTC().Truncate(time.Second)
	switch {
	case !until.After(e.now):
		return refusal.BadField("until", "hold.until_passed")
	case until.After(e.now.Add(LongestHoldDays * day)):
		return refusal.BadField("until", "hold.until_too_far", "Days", LongestHoldDays)
	case until.After(lastCheckOut.Add(1).Start(e.property.Zone)):
		return refusal.BadField("until", "hold.until_after_stay", "Date", lastCheckOut)
	}
	hold.Expires, hold.remindAt = &until, new(until.Add(-min(holdReminderLead, until.Sub(e.now)/2)))
	return nil
}

// HoldUntil moves the end of a valid hold, either way, with those of its group that are still held.
func (e *Editor) HoldUntil(ctx context.Context, id StayID, until time.Time) (Stay, error) {
	holds, err := e.heldWith(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if holds[0].State != Held {
		return Stay{}, refusal.New(refusal.Conflict, "hold.cannot_extend", "State", holds[0].State)
	}
	return eachHold(holds, func(hold Stay) (Stay, error) {
		if hold.State != Held || hold.Expires.Equal(until) {
			return hold, nil
		}
		if err := e.pickExpiry(&hold, until, changeOf(holds...).nights.Bounds().To); err != nil {
			return Stay{}, err
		}
		e.save(hold)
		e.closeHoldAlerts(hold)
		e.recordStay(hold, ActionRetimed, refusal.Message{})
		return hold, e.flush(ctx)
	})
}

// ActionRetimed records that a host picked a new end for a hold.
const ActionRetimed Action = "retimed"

func (e *Editor) closeHoldAlerts(hold Stay) {
	if hold.remindAt != nil {
		e.queue(`UPDATE alerts SET closed_at = $4 WHERE property_id = $1 AND closed_at IS NULL AND kind IN ($2, $5) AND stay_id = $3`,
			e.property.ID, HoldEnding, hold.ID, e.now, HoldDisplaced)
	}
}

// displace ends a hold whose nights a site has sold. A host who promised them until some time is told.
func (e *Editor) displace(hold Stay) {
	e.end(hold, Displaced, refusal.NewMessage("history_detail.displaced"))
	if hold.remindAt != nil {
		e.queue(raiseAlert, Alert{Property: e.property.ID, Kind: HoldDisplaced, Room: hold.Room, Stay: hold.ID, Nights: hold.Nights}.args()...)
	}
}

// reminderDue holds for a hold s that has had no alert since its reminder fell due, so that a dismissed one stays closed.
// A group's first hold stands for them all.
const reminderDue = `s.state = 'held' AND s.remind_at <= nightbook_now()
	AND NOT EXISTS (SELECT FROM stays g WHERE g.group_id = s.group_id AND g.state = 'held' AND g.id < s.id) AND NOT EXISTS (
	SELECT FROM alerts a WHERE a.property_id = s.property_id AND a.kind = '` + string(HoldEnding) + `' AND a.stay_id = s.id AND a.opened_at >= s.remind_at)`

// WithHoldsToRemindOf returns the properties that want [Editor.RemindOfHolds].
func WithHoldsToRemindOf(ctx context.Context, q Querier) ([]PropertyID, error) {
	return collect(ctx, q, scanValue[PropertyID], `SELECT DISTINCT property_id FROM stays s WHERE `+reminderDue)
}

// RemindOfHolds raises [HoldEnding] for the holds that are about to lapse, once for each end that a host picked.
func (e *Editor) RemindOfHolds(ctx context.Context) error {
	holds, err := e.stays(ctx, selectStoredStays+`WHERE s.property_id = $1 AND `+reminderDue, e.property.ID)
	if err != nil {
		return err
	}
	for _, hold := range holds {
		e.queue(raiseAlert, Alert{
			Property: e.property.ID, Kind: HoldEnding, Room: hold.Room, Stay: hold.ID, Nights: hold.Nights,
			Detail: refusal.Verbatim(hold.Expires.In(e.property.Zone).Format("2006-01-02, 15:04")),
		}.args()...)
	}
	return e.flush(ctx)
}
