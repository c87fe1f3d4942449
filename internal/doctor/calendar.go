package doctor

import (
	"context"

	"nightbook/internal/daemon"
	"nightbook/internal/installation"
	"nightbook/master"
)

// faultsListed bounds the report. Mending deals with them all.
const faultsListed = 50

const mendCommand = "Run `nightbook doctor --mend`"

var invariants = map[master.Invariant]struct{ detail, mend string }{
	master.RowsComplete:   {"Nights are missing, and cannot be sold", ". They come back closed, for the host to price and open."},
	master.CountsMatch:    {"The counts differ from the stays, so a sold night may be on sale", ", which recounts them from the stays."},
	master.OverflowInCase: {"There are more guests than beds, and no open case", ", which opens one."},
	master.VersionsInPast: {"Nights have a version that their property has not reached", ", which stamps them afresh and sends them to partners."},
}

func checkCalendar(ctx context.Context, d *daemon.Daemon) Report {
	faults, err := installation.Audit(ctx, d.Pool)
	if err != nil {
		return unchecked("calendar", err)
	}
	var r Report
	for _, f := range faults[:min(len(faults), faultsListed)] {
		words := invariants[f.Invariant]
		r.add(Fail, "calendar."+string(f.Invariant), mendCommand+words.mend, "%s: %s, %s (room %s), from %s, %d in all.",
			words.detail, f.Property.Name, f.Room.Name, f.Room.ID, f.Nights.Bounds().From, f.Nights.Len())
	}
	if more := len(faults) - faultsListed; more > 0 {
		r.add(Fail, "calendar", mendCommand+".", "There are %d more faults.", more)
	}
	return r.orOK("calendar", "Every night's counts match its stays, and every double booking has a case.")
}
