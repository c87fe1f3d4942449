// Package cause names the likeliest reason why a night was sold twice. It uses no database or clock.
package cause

import (
	"cmp"
	"time"
)

// Cause is a stable key for why a case happened. It is stored, shown by the API, and names messages.
type Cause string

// The causes that are about the site which made the later sale.
const (
	SyncGap         Cause = "sync_gap"         // It had not yet been due to hear of the first sale.
	DeadFeed        Cause = "dead_feed"        // We could not reach it, so one of us heard late.
	StoppedFetching Cause = "stopped_fetching" // It was long overdue to read our feed.
	NotApplied      Cause = "not_applied"      // It had been given the closure before we saw its sale.
	AlreadySold     Cause = "already_sold"     // Both were sold before it was connected.
	TaskOpen        Cause = "task_open"        // It is closed by hand, and the host had not ticked that task.
	TaskTicked      Cause = "task_ticked"      // It is closed by hand, and the host had.
	Unknown         Cause = "unknown"          // Its connection had been deleted, and its records with it.
)

// The causes that blame no site.
const (
	Imported  Cause = "imported"   // The later stay came from a spreadsheet.
	FewerBeds Cause = "fewer_beds" // No second sale: beds were taken away, or a guest was put back.
	ByHand    Cause = "by_hand"    // A person opened the case, and there is no clash.
)

// All lists the causes.
func All() []Cause {
	return []Cause{SyncGap, DeadFeed, StoppedFetching, NotApplied, AlreadySold, TaskOpen, TaskTicked, Unknown, Imported, FewerBeds, ByHand}
}

const (
	// HidingTime is how shortly before a sale was seen a failure may have hidden it.
	HidingTime = time.Hour
	// unknownInterval stands in for a site whose habits are not known.
	unknownInterval = 6 * time.Hour
	// A sale seen this soon after connecting was there already.
	firstLook = 5 * time.Minute
)

// Way is how a site hears that nights are taken.
type Way string

// The ways.
const (
	Fetching Way = "feed"
	Pushing  Way = "push"
	Ticking  Way = "hand" // The host closes them, and ticks a task.
)

// Route is the connection through which the later stay came, as it stood just before that stay was seen.
type Route struct {
	Way          Way
	Connected    time.Time
	FetchesEvery time.Duration // Zero if that is not known.
	Told         bool          // It had been given the closure, or the host had ticked it.
	// LastFetch and LastFailure are zero if there was none.
	LastFetch, LastFailure time.Time
}

// Of names the likeliest cause, from when the stay that took the last bed and the one after it were first seen.
func Of(earlier, later time.Time, r Route) Cause {
	switch {
	case r.Way != Pushing && r.Connected.After(earlier) && later.Sub(r.Connected) < firstLook:
		return AlreadySold
	case later.Sub(r.LastFailure) < HidingTime:
		return DeadFeed
	case r.Way == Ticking && r.Told:
		return TaskTicked
	case r.Way == Ticking:
		return TaskOpen
	case r.Told:
		return NotApplied
	case r.Way == Fetching && min(later.Sub(earlier), later.Sub(r.LastFetch)) > 2*cmp.Or(r.FetchesEvery, unknownInterval):
		return StoppedFetching
	default:
		return SyncGap
	}
}
