// Package doctor examines an installation, and says how to mend what it finds.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"nightbook/internal/daemon"
)

// Level is how bad a finding is.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn" // It works, but not as a real installation should.
	Fail Level = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"` // A stable name, such as calendar.counts.
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Mend   string `json:"mend,omitempty"`
}

// Report is findings, in the order of the checks.
type Report []Finding

// Count returns how many findings have that level.
func (r Report) Count(level Level) int {
	return len(slices.DeleteFunc(slices.Clone(r), func(f Finding) bool { return f.Level != level }))
}

func (r *Report) add(level Level, check, mend, format string, args ...any) {
	*r = append(*r, Finding{check, level, fmt.Sprintf(format, args...), mend})
}

// orOK gives a check that found nothing a line to say so.
func (r Report) orOK(check, format string, args ...any) Report {
	if len(r) == 0 {
		r.add(OK, check, "", format, args...)
	}
	return r
}

// Unopened is the report on an installation that could not be opened.
func Unopened(err error) Report {
	if key, ok := errors.AsType[*daemon.KeyError](err); ok {
		return Report{{"database.key", Fail, key.Problem, key.Mend}}
	}
	return Report{{"database", Fail, err.Error(), "Give this command the daemon's settings and run it as the daemon's user. " +
		"If the database is your own, see that its server is up."}}
}

// Examine checks an open installation, and changes nothing. The client fetches its public address.
func Examine(ctx context.Context, d *daemon.Daemon, client *http.Client) Report {
	return slices.Concat(checkDatabase(ctx, d), checkWork(ctx, d), checkAddress(ctx, d, client), checkCalendar(ctx, d))
}

func unchecked(check string, err error) Report {
	return Report{{check, Fail, "It could not be checked: " + err.Error(), "See the database server's log, and try again."}}
}
