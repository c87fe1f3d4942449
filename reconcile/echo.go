package reconcile

import (
	"nightbook/master/ground"
	"nightbook/master/night"
)

// echoState is what we gave the site and what it has shown back.
type echoState struct {
	Nights night.Set `json:"nights,omitzero"` // The echoes in the last poll.
	// HostConfirmed echoes are ones that the host has called so, and HostReleased ones that we may sell over.
	HostConfirmed night.Set `json:"vouched,omitzero"`
	HostReleased  night.Set `json:"waived,omitzero"`

	GivenRuns       []givenRun `json:"gifts,omitempty"`
	LastFetchTicket Ticket     `json:"last_gift,omitzero"`
	// KeptEmpty is those of the last fetch's nights that were preparation nights or the notice period.
	KeptEmpty night.Set `json:"kept_empty,omitzero"`
	// Withdrawn nights were left out of a fetch, and not yet seen to vanish.
	Withdrawn []dated `json:"withdrawn,omitempty"`
	// Orphaned echoes have lost their cause.
	Orphaned []dated `json:"orphaned,omitempty"`
	// GivenWithoutPoll nights were given without a poll just before, and none has come since.
	GivenWithoutPoll []dated `json:"blind,omitempty"`
	Outage           outage  `json:"outage,omitzero"`
	// GivenWhileMissing were the site's own, left its feed, and were then given.
	GivenWhileMissing night.Set `json:"given_while_missing,omitzero"`

	Learned Echoing `json:"learned,omitzero"`
	HostSet Echoing `json:"told,omitzero"`
	// HostSetBefore is what HostSet was until the host called the HostConfirmed nights an echo.
	HostSetBefore Echoing `json:"told_before,omitzero"`
	Lags          []lag   `json:"lags,omitempty"` // The two shortest ever seen.
}

// from returns a copy without the nights before tonight.
func (e echoState) from(tonight night.Night) echoState {
	coming := func(nights night.Set) night.Set { return nights.From(tonight) }
	var runs []givenRun
	for _, g := range e.GivenRuns {
		g.Run.From = max(g.Run.From, tonight)
		if !g.Run.Empty() {
			runs = append(runs, g)
		}
	}
	e.GivenRuns, e.Nights, e.HostConfirmed, e.GivenWhileMissing = runs, coming(e.Nights), coming(e.HostConfirmed), coming(e.GivenWhileMissing)
	e.Withdrawn, e.Orphaned = narrow(e.Withdrawn, datedNights, coming), narrow(e.Orphaned, datedNights, coming)
	e.GivenWithoutPoll, e.KeptEmpty = narrow(e.GivenWithoutPoll, datedNights, coming), coming(e.KeptEmpty)
	return e
}

// WatchedNights returns the only nights on which a decision looks at the [Calendar]'s Closed and SurelyClosed.
func (m Memory) WatchedNights() night.Set {
	e := m.s.Echo
	given := unionOf(e.GivenRuns, func(g givenRun) night.Set { return night.SetOf(g.Run) })
	return given.Union(e.Nights).Union(e.HostReleased).Union(e.GivenWhileMissing).Union(nightsOf(e.Orphaned, always))
}

// findEchoes returns the nights in the feed that our own feed accounts for, by [echoRules].
func (d *decision) findEchoes(r reading) night.Set {
	e := &d.Echo
	// A released night that has been closed again has a cause once more, and on the host's word hides no sale.
	spent := d.closedOf(e.HostReleased)
	e.HostReleased, e.Withdrawn = e.HostReleased.Minus(spent), without(e.Withdrawn, spent)

	t := echoCheck{decision: d, reading: r, shownBack: d.givenRunsShown(r).Union(d.linkedEchoes()), givenInOutage: d.followOutage(r)}
	t.open = e.Nights.Union(t.shownBack).Intersect(r.nonBooking)
	var echoes night.Set
	for _, rule := range echoRules {
		if t.open.Empty() {
			break
		}
		decided := rule.applies(&t).Intersect(t.open)
		t.open = t.open.Minus(decided)
		if rule.echo {
			echoes = echoes.Union(decided)
		}
	}

	orphans := echoes.Minus(d.closedOf(echoes)).Minus(d.linkedEchoes())
	e.Orphaned = narrow(e.Orphaned, datedNights, orphans.Intersect)
	if fresh := orphans.Minus(nightsOf(e.Orphaned, always)); !fresh.Empty() {
		e.Orphaned = append(e.Orphaned, dated{Nights: fresh, At: d.Now})
	}
	if r.whole() {
		e.GivenWithoutPoll, e.Withdrawn = dropSince(e.GivenWithoutPoll, r.Ticket, night.Set{}), dropSince(e.Withdrawn, r.Ticket, echoes)
		e.GivenWhileMissing = e.GivenWhileMissing.Minus(r.shown).Intersect(d.missingNights())
	}
	return echoes
}

// dropSince forgets what happened before the ticket, except on the nights in keep.
func dropSince(records []dated, ticket Ticket, keep night.Set) []dated {
	var kept []dated
	for _, record := range records {
		if ticket > record.Ticket {
			record.Nights = record.Nights.Intersect(keep)
		}
		if !record.Nights.Empty() {
			kept = append(kept, record)
		}
	}
	return kept
}

// takeAsEchoes stores the poll's echoes. A stay gives up any that it has, unless it
// has them only as one of the site's limits or lasting links, which outlast an echo.
func (d *decision) takeAsEchoes(r reading, echoes night.Set) {
	e := &d.Echo
	if !r.whole() {
		e.Nights = echoes.Minus(d.heldNights(notBooking)).Union(e.Nights.Minus(r.shown))
		return
	}
	if givenUp := echoes.Minus(d.SiteOnly.Nights().Minus(r.endedLinks)); !givenUp.Empty() {
		for i := range d.Stays {
			if s := &d.Stays[i]; notBooking(s) && !d.Edits[s.Ref].Moved {
				d.open(s, givenUp, ground.Echo)
			}
		}
	}
	e.Nights = echoes.Minus(d.heldNights(notBooking))
}
