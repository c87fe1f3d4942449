package terms

import (
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	maxNoticeDays = 365
	clockLayout   = "15:04"
)

// SmallHoursEnd is the earliest cut-off that falls on its own day. One before it, such as 01:00, is after that day's midnight.
const SmallHoursEnd = "05:00"

// Notice is how far ahead a guest must book. The zero Notice asks for none.
type Notice struct {
	Days   int    // Zero allows arrival on the day of booking.
	CutOff string // When the last day for booking ends, as HH:MM on the property's clock. It may be empty.
}

// Check refuses a notice that cannot be kept.
func (n Notice) Check() error {
	if n.Days < 0 || n.Days > maxNoticeDays {
		return refusal.BadField("notice_days", "input.not_between", "Least", 0, "Most", maxNoticeDays)
	}
	if at, err := time.Parse(clockLayout, n.CutOff); n.CutOff != "" && (err != nil || at.Format(clockLayout) != n.CutOff) {
		return refusal.BadField("cut_off", "restriction.bad_cut_off")
	}
	return nil
}

// FirstArrival returns the earliest check-in that can be booked at an instant, or zero if no notice is asked for.
func (n Notice) FirstArrival(now time.Time, zone *time.Location) night.Night {
	if n == (Notice{}) {
		return 0
	}
	first := night.At(now, zone).Add(n.Days)
	if n.CutOff == "" {
		return first
	}
	if n.CutOff < SmallHoursEnd {
		first--
	}
	if now.In(zone).Format(clockLayout) >= n.CutOff {
		first++
	}
	return first
}

// MovesAt returns when [Notice.FirstArrival] next changes, or nil if it never does.
func (n Notice) MovesAt(now time.Time, zone *time.Location) *time.Time {
	if n == (Notice{}) {
		return nil
	}
	cutOff, err := time.Parse(clockLayout, n.CutOff)
	if err != nil {
		return new(night.At(now, zone).Add(1).Start(zone))
	}
	year, month, day := now.In(zone).Date()
	at := time.Date(year, month, day, cutOff.Hour(), cutOff.Minute(), 0, 0, zone)
	if !at.After(now) {
		at = time.Date(year, month, day+1, cutOff.Hour(), cutOff.Minute(), 0, 0, zone)
	}
	return &at
}
