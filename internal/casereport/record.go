package casereport

import (
	"time"

	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// record is what the figures need of one case.
type record struct {
	property    *Property
	night       night.Night // Its first.
	cause       cause.Cause
	site        string
	suspected   bool
	inReview    bool
	walked      bool // One of its guests has gone elsewhere or been refunded, and that was not undone.
	touched     bool // A person has acted on it, so it did not close by itself.
	opened, due time.Time
	closed      *time.Time
	outcome     master.Outcome
	costs       []Cost
	costUnknown bool

	// These are worked out from the rest.
	standing standing
	deadline verdict
}

// standing says whether a case is counted, or else why not.
type standing int

const (
	counted standing = iota
	falseAlarm
	unconfirmed
	joined
	inReview
)

// verdict is how a case stands with its first deadline.
type verdict int

const (
	notJudged verdict = iota
	met
	missed
)

func (r *record) findStanding() standing {
	switch {
	case r.walked: // That guest was real, whatever became of the rest of the case.
		return counted
	case r.outcome == master.CaseJoined:
		return joined
	case r.inReview:
		return inReview
	case r.outcome == rescue.Dismissed, r.outcome == rescue.Mistaken:
		return falseAlarm
	case r.suspected && r.outcome == master.CaseEnded:
		return unconfirmed
	}
	return counted
}

func (r *record) findVerdict(now time.Time) verdict {
	until := now
	if r.closed != nil {
		until = *r.closed
	}
	switch {
	case r.inReview: // Its clock never started.
		return notJudged
	case !until.Before(r.due):
		return missed
	case r.closed == nil, !r.touched && !r.housed():
		return notJudged
	}
	return met
}

func (r *record) possible() bool { return r.suspected && !r.walked }

func (r *record) housed() bool { return r.outcome == rescue.Rehoused || r.outcome == rescue.Outside }
