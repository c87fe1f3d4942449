package jobs

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// CheckSchedule refuses text that cannot be a [Job]'s schedule.
func CheckSchedule(text string) error {
	_, err := parseSchedule(text)
	return err
}

// parseSchedule refuses what cron would accept and then get wrong.
func parseSchedule(text string) (cron.Schedule, error) {
	// In a zone, clock changes skip and repeat runs. Cron also panics on a zone with nothing after it.
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("schedules are in UTC and take no zone")
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil, err
	}
	if every, ok := strings.CutPrefix(text, "@every "); ok {
		if interval, _ := time.ParseDuration(every); interval < time.Second {
			return nil, errors.New("the shortest interval is 1s")
		}
	}
	if schedule.Next(time.Now().UTC()).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, nil
}
