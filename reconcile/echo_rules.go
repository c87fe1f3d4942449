package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// orphanLife is how long an echo outlasts its cause if the site stops fetching.
const orphanLife = 24 * time.Hour

// echoRules sort the nights that might be echoes: those that the site does not label
// a booking, and that were echoes before or are the whole of a run that it was given.
// The first rule that applies to a night decides it. What is no echo is the site's own.
var echoRules = []struct {
	name    string
	echo    bool
	applies func(*echoCheck) night.Set
}{
	{"the site never echoes", false, (*echoCheck).neverEchoes},
	{"it was the site's own", false, (*echoCheck).wasOwn},
	{"it has outlived the grace", false, (*echoCheck).outlivedGrace},
	{"it was closed again before it went", false, (*echoCheck).closedAgain},
	{"it has outlived its cause by a day", false, (*echoCheck).outlivedCause},
	{"it came sooner than any echo has", false, (*echoCheck).cameTooSoon},
	{"it is worded unlike the site's echoes", false, (*echoCheck).wordedUnlikeEchoes},
	{"it was an echo", true, (*echoCheck).wasEcho},
	{"it was given unread", false, (*echoCheck).givenWithoutPoll},
	{"it was given while the feed was wrongly empty", false, (*echoCheck).givenWhileEmpty},
	{"it is part of a new entry", false, (*echoCheck).partOfNewEntry},
	{"it is a whole run that we gave", true, (*echoCheck).wholeRun},
}

// echoCheck is what the echo rules look at.
type echoCheck struct {
	*decision
	reading

	open          night.Set // The nights that no rule has decided yet.
	shownBack     night.Set // The given runs that the feed shows whole, and [decision.linkedEchoes].
	givenInOutage night.Set
}

// earlier reports whether something happened before this poll began.
func (t *echoCheck) earlier(record dated) bool { return t.Ticket > record.Ticket }

func (t *echoCheck) neverEchoes() night.Set {
	if t.Echo.echoing() == NeverEchoes {
		return t.open
	}
	return night.Set{}
}

// wasOwn leaves out the site's limits and links, and a closure that left the feed
// and is back only where we have since given it.
func (t *echoCheck) wasOwn() night.Set {
	resold := t.expired.Minus(t.Echo.GivenWhileMissing) // An echo of what we gave before would never have gone.
	return t.heldNights(notBooking).Minus(t.limitsAndLinks()).Minus(t.returnedAsEcho()).Union(resold)
}

// returnedAsEcho is empty if the feed may have been at fault instead: the closure is back more than
// seconds after the fetch, the feed had just lost much, or other nights are back too. What we gave
// must be sure, since it may otherwise be an echo of this very closure, and both would then go.
func (t *echoCheck) returnedAsEcho() night.Set {
	returned := t.missingNights().Intersect(t.shown)
	if returned.Empty() {
		return returned
	}
	explained := t.Echo.GivenWhileMissing.Intersect(t.justGiven()).Minus(t.delayed(MassRelease, GuestMissing).Minus(t.longGone()))
	if !returned.Minus(explained).Empty() {
		return night.Set{}
	}
	return t.closedOf(returned).Intersect(t.SurelyClosed)
}

// justGiven returns the nights that were given seconds ago. A fault would hardly end just then.
func (t *echoCheck) justGiven() night.Set {
	return unionOf(t.Echo.GivenRuns, func(g givenRun) night.Set {
		if !g.current() || t.Now.Sub(g.At) > FirstLagPoll+lagSlack {
			return night.Set{}
		}
		return night.SetOf(g.Run)
	})
}

// longGone returns the nights that have been missing for the usual wait.
func (t *echoCheck) longGone() night.Set {
	var gone night.Set
	for _, s := range t.Stays {
		for _, a := range s.Absent {
			if a.Polls >= massReleasePolls && t.Now.Sub(a.Since) >= t.ReleaseAfter {
				gone = gone.Union(a.Nights)
			}
		}
	}
	return gone
}

// outlivedGrace: once the site has seen a closure withdrawn, it can sell the night.
func (t *echoCheck) outlivedGrace() night.Set {
	return nightsOf(t.Echo.Withdrawn, func(w dated) bool {
		return t.earlier(w) && w.Nights.Overlaps(t.open) && t.due(w.At.Add(t.EchoGrace))
	})
}

// closedAgain: a sale in between would otherwise pass for the new closure's echo for good.
func (t *echoCheck) closedAgain() night.Set {
	withdrawn := nightsOf(t.Echo.Withdrawn, t.earlier).Intersect(t.open)
	return t.closedOf(withdrawn).Union(withdrawn.Intersect(t.Echo.given()))
}

func (t *echoCheck) outlivedCause() night.Set {
	orphans := nightsOf(t.Echo.Orphaned, func(o dated) bool { return t.due(o.At.Add(orphanLife)) })
	return orphans.Minus(t.closedOf(orphans))
}

// cameTooSoon: a site that exports late was showing a sale from before its fetch.
// That may come to light only later, when its lateness does.
func (t *echoCheck) cameTooSoon() night.Set {
	return unionOf(t.Echo.GivenRuns, t.Echo.tooSoon).Minus(t.Echo.HostConfirmed)
}

// wordedUnlikeEchoes: a site that labels its echoes as blocks would have labelled this too.
func (t *echoCheck) wordedUnlikeEchoes() night.Set {
	unlabelled := t.nonBooking.Minus(t.blocks)
	if !t.open.Minus(t.heldNights(anyStay)).Overlaps(t.blocks) || unlabelled.Overlaps(t.Echo.HostConfirmed) {
		return night.Set{}
	}
	return unlabelled
}

func (t *echoCheck) wasEcho() night.Set { return t.Echo.Nights }

// givenWithoutPoll: the site may have sold the nights before it knew.
func (t *echoCheck) givenWithoutPoll() night.Set { return nightsOf(t.Echo.GivenWithoutPoll, t.earlier) }

func (t *echoCheck) givenWhileEmpty() night.Set { return t.givenInOutage }

// partOfNewEntry: one guest is likelier than two who arrive at once on either side of ours.
// One side is enough on a site that may export late, whose sale may be older than its fetch.
func (t *echoCheck) partOfNewEntry() night.Set {
	held := t.heldNights(anyStay)
	others := t.nonBooking.Minus(t.shownBack).Minus(t.Echo.Nights).Minus(held)
	joins := func(own, other night.Night) bool {
		return others.Contains(other) && slices.ContainsFunc(t.entries, func(e ical.Entry) bool { return e.Nights.Contains(own) && e.Nights.Contains(other) })
	}
	var parts []night.Range
	for _, run := range t.open.Minus(held).Runs() {
		before, after := joins(run.From, run.From-1), joins(run.To-1, run.To)
		if before && after || (before || after) && t.Echo.mayLag() {
			parts = append(parts, run)
		}
	}
	return night.SetOf(parts...)
}

func (t *echoCheck) wholeRun() night.Set { return t.shownBack }
