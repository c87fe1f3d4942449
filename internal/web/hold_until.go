package web

import (
	"time"

	"nightbook/internal/app"
	"nightbook/master"
)

// localTimeLayout is what an input of type datetime-local holds.
const localTimeLayout = "2006-01-02T15:04"

// localTime reads a date and time in the zone of the page's property.
func (v *visit) localTime(name string) time.Time {
	return read(v, name, "hold_until.choose", func(text string) (time.Time, bool) {
		t, err := time.ParseInLocation(localTimeLayout, text, v.Zone)
		return t, err == nil
	})
}

func (s *server) holdUntil(v *visit, hold master.Stay) (app.Claimed, error) {
	until := v.localTime("until")
	if err := v.valid("until"); err != nil {
		return app.Claimed{}, err
	}
	if hold.State == master.Held && hold.Expires.Truncate(time.Minute).Equal(until) { // The form shows no seconds.
		return app.Claimed{Stay: hold}, nil
	}
	return asClaimed(s.app.HoldUntil(v.ctx, v.who, hold.ID, until))
}
