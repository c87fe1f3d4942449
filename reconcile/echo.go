package reconcile

import (
	"time"

	"nightbook/master/night"
)

// orphanLife is how long an echo outlasts its cause if the site stops fetching.
const orphanLife = 24 * time.Hour

// echoState is what we gave the site and what it has shown back.
type echoState struct {
	Nights   night.Set `json:"nights,omitzero"` // The echoes in the last poll.
	Gifts    []gift    `json:"gifts,omitempty"`
	LastGift Ticket    `json:"last_gift,omitzero"`
	// Withdrawn nights were left out of a fetch, and not yet seen to vanish.
	Withdrawn []dated `json:"withdrawn,omitempty"`
	// Orphaned echoes have lost their cause.
	Orphaned []dated `json:"orphaned,omitempty"`
	// Blind nights were given without a poll just before, and none has come since.
	Blind  []dated `json:"blind,omitempty"`
	Outage outage  `json:"outage,omitzero"`
	// GivenWhileMissing were the site's own, left its feed, and were then given.
	GivenWhileMissing night.Set `json:"given_while_missing,omitzero"`
	// Waived echoes are ones that the host has said we may sell over.
	Waived night.Set `json:"waived,omitzero"`

	Learned Echoing `json:"learned,omitzero"`
	Told    Echoing `json:"told,omitzero"`
	// Returns counts runs shown back by a site that was thought not to echo.
	Returns int `json:"returns,omitzero"`
}

// from returns a copy without the nights before today.
func (e echoState) from(today night.Night) echoState {
	coming := func(nights night.Set) night.Set { return nights.From(today) }
	var gifts []gift
	for _, g := range e.Gifts {
		if g.Run.From = max(g.Run.From, today); !g.Run.Empty() {
			gifts = append(gifts, g)
		}
	}
	e.Gifts, e.Nights, e.GivenWhileMissing = gifts, coming(e.Nights), coming(e.GivenWhileMissing)
	e.Withdrawn, e.Orphaned = narrow(e.Withdrawn, datedNights, coming), narrow(e.Orphaned, datedNights, coming)
	e.Blind = narrow(e.Blind, datedNights, coming)
	return e
}

// explain returns the nights in the feed that our own feed accounts for. Each
// is an echo, unless it was the site's own already.
func (d *decision) explain(r reading) night.Set {
	e := &d.Echo
	e.spendWaiver(d.closedOf(e.Waived))
	shownBack := d.giftsShown(r)
	var explained night.Set
	if e.echoing() != NeverEchoes {
		explained = e.Nights.Union(shownBack).Intersect(r.soft)
	}
	since := func(record dated) bool { return r.Ticket > record.Ticket }

	// Nights given blind may have been sold before the site knew.
	explained = explained.Minus(nightsOf(e.Blind, since).Union(d.followOutage(r)).Minus(e.Nights))

	// Once the site has seen a closure withdrawn, it can sell the night. So a
	// closure that outlives the grace is its own, and so is one never seen to
	// vanish on a night that has been closed again. There is no grace once part
	// of the echo has gone, which shows that the site has applied the change.
	var faded night.Set
	if r.whole() {
		faded = e.Nights.Minus(r.shown)
	}
	withdrawn := nightsOf(e.Withdrawn, since)
	expired := nightsOf(e.Withdrawn, func(w dated) bool {
		return since(w) && (!w.Nights.Overlaps(explained) || w.Nights.Overlaps(faded) || d.due(w.At.Add(d.EchoGrace)))
	})
	explained = explained.Minus(expired).Minus(withdrawn.Intersect(d.closedOf(explained).Union(e.given())))

	orphans := explained.Minus(d.closedOf(explained))
	e.Orphaned = narrow(e.Orphaned, datedNights, orphans.Intersect)
	if fresh := orphans.Minus(nightsOf(e.Orphaned, func(dated) bool { return true })); !fresh.Empty() {
		e.Orphaned = append(e.Orphaned, dated{Nights: fresh, At: d.Now})
	}
	explained = explained.Minus(nightsOf(e.Orphaned, func(o dated) bool { return d.due(o.At.Add(orphanLife)) }))

	if r.whole() {
		e.Blind = dropSince(e.Blind, r.Ticket, night.Set{})
		e.Withdrawn = dropSince(e.Withdrawn, r.Ticket, explained)
	}
	return explained
}

// spendWaiver ends the waiver on nights that have been closed again. Their echo
// has a cause once more, and on the host's word it hides no sale.
func (e *echoState) spendWaiver(closed night.Set) {
	spent := e.Waived.Intersect(closed)
	e.Waived = e.Waived.Minus(spent)
	e.Withdrawn = narrow(e.Withdrawn, datedNights, func(nights night.Set) night.Set { return nights.Minus(spent) })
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

// giftsShown returns the runs that were given before this poll began and that
// the feed shows whole. A run that has ended counts until it is seen to go.
func (d *decision) giftsShown(r reading) night.Set {
	var shown []night.Range
	var kept []gift
	for _, g := range d.Echo.Gifts {
		run := d.visible(g.Run, r)
		whole := r.Ticket > g.Ticket && !run.Empty() && r.shown.Covers(run)
		over := !g.current() && r.Ticket > g.EndedTicket && (!whole && r.whole() || !d.Now.Before(g.Ended.Add(d.EchoGrace)))
		if over {
			continue
		}
		if whole {
			shown = append(shown, run)
			d.sawGift(&g, r)
		}
		kept = append(kept, g)
	}
	d.Echo.Gifts = kept
	return night.SetOf(shown...)
}

// visible clips a run to the nights that the site's export reaches.
func (d *decision) visible(run night.Range, r reading) night.Range {
	run.To = min(run.To, max(d.Today.Add(d.Site.HorizonDays), r.shown.Bounds().To))
	return run
}

// sortEchoes settles which explained nights are echoes. A night that was the
// site's own stays so, unless it has left the feed and come back after we gave
// it, or was only ever closed by one of the site's limits.
func (d *decision) sortEchoes(r reading, explained, leftLimits night.Set) {
	e := &d.Echo
	if !r.whole() {
		e.Nights = explained.Minus(d.heldNights(softStay)).Union(e.Nights.Minus(r.shown))
		return
	}
	returned := d.missingNights().Intersect(r.shown)
	echoed := returned.Intersect(e.GivenWhileMissing)
	d.castDoubt(echoed.Minus(d.vouchedFor(r)))
	if !returned.Equal(echoed) || echoed.Overlaps(d.Concerns[MassRelease]) {
		// Nights that we did not give are back too, or so much had gone that the
		// feed was probably at fault.
		echoed = night.Set{}
	}
	e.GivenWhileMissing = e.GivenWhileMissing.Minus(r.shown).Intersect(d.missingNights())
	if converted := explained.Intersect(echoed.Union(leftLimits)); !converted.Empty() {
		for i := range d.Stays {
			if s := &d.Stays[i]; softStay(s) && !d.Moved[s.Ref] {
				s.drop(converted)
			}
		}
	}
	e.Nights = explained.Minus(d.heldNights(softStay))
}

// vouchedFor returns the missing nights of each stay that is back whole, with
// some that we never gave. No echo accounts for that, so it keeps its rank.
func (d *decision) vouchedFor(r reading) night.Set {
	return unionOf(d.Stays, func(s stay) night.Set {
		if missing := s.missing(); missing.Minus(r.shown).Empty() && !missing.Minus(d.echoable).Empty() {
			return missing
		}
		return night.Set{}
	})
}
