package reconcile

import (
	"time"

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
	{"the rest of it has gone", false, (*echoCheck).restHasGone},
	{"it was closed again before it went", false, (*echoCheck).closedAgain},
	{"it has outlived its cause by a day", false, (*echoCheck).outlivedCause},
	{"it came sooner than any echo has", false, (*echoCheck).cameTooSoon},
	{"it was an echo", true, (*echoCheck).wasEcho},
	{"it was given unread", false, (*echoCheck).givenWithoutPoll},
	{"it was given while the feed was wrongly empty", false, (*echoCheck).givenWhileEmpty},
	{"it is inside a new entry", false, (*echoCheck).insideNewEntry},
	{"it is a whole run that we gave", true, (*echoCheck).wholeRun},
}

// echoCheck is what the echo rules look at.
type echoCheck struct {
	*decision
	reading

	open          night.Set // The nights that no rule has decided yet.
	shownBack     night.Set // The given runs that the feed shows whole.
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

// returnedAsEcho is empty if the feed may have been at fault instead: it had lost
// much, or other nights are back too. What we gave must be sure, since it may
// otherwise be an echo of this very closure, and both would then go.
func (t *echoCheck) returnedAsEcho() night.Set {
	returned := t.missingNights().Intersect(t.shown)
	if returned.Empty() || !returned.Minus(t.Echo.GivenWhileMissing).Empty() || returned.Overlaps(t.delayed(MassRelease, GuestMissing)) {
		return night.Set{}
	}
	return t.closedOf(returned).Intersect(t.SurelyClosed)
}

// outlivedGrace: once the site has seen a closure withdrawn, it can sell the night.
func (t *echoCheck) outlivedGrace() night.Set {
	return nightsOf(t.Echo.Withdrawn, func(w dated) bool {
		return t.earlier(w) && w.Nights.Overlaps(t.open) && t.due(w.At.Add(t.EchoGrace))
	})
}

// restHasGone: that shows that the site has applied the change, so there is no grace.
func (t *echoCheck) restHasGone() night.Set {
	return nightsOf(t.Echo.Withdrawn, func(w dated) bool {
		return t.whole() && t.earlier(w) && w.Nights.Overlaps(t.Echo.Nights.Minus(t.shown))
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

func (t *echoCheck) wasEcho() night.Set { return t.Echo.Nights }

// givenWithoutPoll: the site may have sold the nights before it knew.
func (t *echoCheck) givenWithoutPoll() night.Set { return nightsOf(t.Echo.GivenWithoutPoll, t.earlier) }

func (t *echoCheck) givenWhileEmpty() night.Set { return t.givenInOutage }

// insideNewEntry: one guest is likelier than two who arrive at once on either side of ours.
func (t *echoCheck) insideNewEntry() night.Set {
	others := t.nonBooking.Minus(t.shownBack).Minus(t.Echo.Nights).Minus(t.heldNights(anyStay))
	var inside []night.Range
	for _, run := range t.open.Runs() {
		if !others.Contains(run.From-1) || !others.Contains(run.To) {
			continue
		}
		for _, e := range t.entries {
			if e.Nights.From < run.From && run.To < e.Nights.To {
				inside = append(inside, run)
			}
		}
	}
	return night.SetOf(inside...)
}

func (t *echoCheck) wholeRun() night.Set { return t.shownBack }
