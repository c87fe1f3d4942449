package rescue

import (
	"cmp"
	"time"
)

// Cause is a stable key for why a night was sold twice.
type Cause string

// The causes.
const (
	SyncGap         Cause = "sync_gap"         // The second site had not yet been due to hear of the first sale.
	DeadFeed        Cause = "dead_feed"        // We could not reach the second site, so one of us heard late.
	StoppedFetching Cause = "stopped_fetching" // It was long overdue to read our feed.
	NotApplied      Cause = "not_applied"      // It had been given the closure before we saw its sale.
	AlreadySold     Cause = "already_sold"     // Both were sold before the site was connected.
	Unknown         Cause = "unknown"          // The connection has been deleted, and its records with it.
	Imported        Cause = "imported"         // The later stay came from a spreadsheet.
	FewerBeds       Cause = "fewer_beds"       // No second sale: beds were taken away, or a guest was put back.
)

const (
	// unknownInterval stands in for a site whose habits are not known.
	unknownInterval = 6 * time.Hour
	// A failure this shortly before a sale was seen may have hidden it.
	hidingTime = time.Hour
	// A sale seen this soon after connecting was there already.
	firstLook = 5 * time.Minute
)

// Route is the connection through which the later stay came.
type Route struct {
	Connected   time.Time
	ReadsEvery  time.Duration // How often the site reads our feed, if that is known.
	Pushed      bool          // It is pushed to, and reads no feed.
	Given       *time.Time    // When it first fetched the earlier stay's closure.
	LastFailure *time.Time
}

// CauseOf names the likeliest cause, from when each stay was first seen. The
// route is nil if the later stay came through none.
func CauseOf(earlier, later time.Time, r *Route) Cause {
	switch {
	case r == nil:
		return FewerBeds
	case !r.Pushed && r.Connected.After(earlier) && later.Sub(r.Connected) < firstLook:
		return AlreadySold
	case r.LastFailure != nil && r.LastFailure.Before(later) && later.Sub(*r.LastFailure) < hidingTime:
		return DeadFeed
	case r.Pushed:
		return SyncGap
	case r.Given != nil && r.Given.Before(later):
		return NotApplied
	case later.Sub(earlier) > 2*cmp.Or(r.ReadsEvery, unknownInterval):
		return StoppedFetching
	default:
		return SyncGap
	}
}
