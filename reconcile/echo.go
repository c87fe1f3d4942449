package reconcile

import (
	"nightbook/master/ground"
	"nightbook/master/night"
)

// echoState is what we gave the site and what it has shown back.
type echoState struct {
	Nights night.Set `json:"nights,omitzero"` // The echoes in the last poll.
	// Vouched echoes are ones that the host has called so, and Waived ones that we may sell over.
	Vouched night.Set `json:"vouched,omitzero"`
	Waived  night.Set `json:"waived,omitzero"`

	Gifts    []gift `json:"gifts,omitempty"`
	LastGift Ticket `json:"last_gift,omitzero"`
	// Withdrawn nights were left out of a fetch, and not yet seen to vanish.
	Withdrawn []dated `json:"withdrawn,omitempty"`
	// Orphaned echoes have lost their cause.
	Orphaned []dated `json:"orphaned,omitempty"`
	// Blind nights were given without a poll just before, and none has come since.
	Blind  []dated `json:"blind,omitempty"`
	Outage outage  `json:"outage,omitzero"`
	// GivenWhileMissing were the site's own, left its feed, and were then given.
	GivenWhileMissing night.Set `json:"given_while_missing,omitzero"`

	Learned Echoing `json:"learned,omitzero"`
	Told    Echoing `json:"told,omitzero"`
	// ToldBefore is what Told was until the host called the Vouched nights an echo.
	ToldBefore Echoing `json:"told_before,omitzero"`
	Lags       []lag   `json:"lags,omitempty"` // The two shortest ever seen.
}

// from returns a copy without the nights before tonight.
func (e echoState) from(tonight night.Night) echoState {
	coming := func(nights night.Set) night.Set { return nights.From(tonight) }
	var gifts []gift
	for _, g := range e.Gifts {
		if g.Run.From = max(g.Run.From, tonight); !g.Run.Empty() {
			gifts = append(gifts, g)
		}
	}
	e.Gifts, e.Nights, e.Vouched, e.GivenWhileMissing = gifts, coming(e.Nights), coming(e.Vouched), coming(e.GivenWhileMissing)
	e.Withdrawn, e.Orphaned = narrow(e.Withdrawn, datedNights, coming), narrow(e.Orphaned, datedNights, coming)
	e.Blind = narrow(e.Blind, datedNights, coming)
	return e
}

// Watched returns the only nights on which a decision looks at the world's Closed and Sure.
func (m Memory) Watched() night.Set {
	e := m.s.Echo
	given := unionOf(e.Gifts, func(g gift) night.Set { return night.SetOf(g.Run) })
	return given.Union(e.Nights).Union(e.Waived).Union(e.GivenWhileMissing).Union(nightsOf(e.Orphaned, always))
}

// findEchoes returns the nights in the feed that our own feed accounts for, by [echoRules].
func (d *decision) findEchoes(r reading) night.Set {
	e := &d.Echo
	// A waived night that has been closed again has a cause once more, and on the host's word hides no sale.
	spent := d.closedOf(e.Waived)
	e.Waived, e.Withdrawn = e.Waived.Minus(spent), without(e.Withdrawn, spent)

	t := trial{decision: d, reading: r, shownBack: d.giftsShown(r), givenInOutage: d.followOutage(r)}
	t.open = e.Nights.Union(t.shownBack).Intersect(r.soft)
	var echoes night.Set
	for _, rule := range echoRules {
		if t.open.Empty() {
			break
		}
		decided := rule.applies(&t).Intersect(t.open)
		if t.open = t.open.Minus(decided); rule.echo {
			echoes = echoes.Union(decided)
		}
	}

	orphans := echoes.Minus(d.closedOf(echoes))
	e.Orphaned = narrow(e.Orphaned, datedNights, orphans.Intersect)
	if fresh := orphans.Minus(nightsOf(e.Orphaned, always)); !fresh.Empty() {
		e.Orphaned = append(e.Orphaned, dated{Nights: fresh, At: d.Now})
	}
	if r.whole() {
		e.Blind, e.Withdrawn = dropSince(e.Blind, r.Ticket, night.Set{}), dropSince(e.Withdrawn, r.Ticket, echoes)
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
// has them only as one of the site's limits or links, which outlast an echo.
func (d *decision) takeAsEchoes(r reading, echoes night.Set) {
	e := &d.Echo
	if !r.whole() {
		e.Nights = echoes.Minus(d.heldNights(softStay)).Union(e.Nights.Minus(r.shown))
		return
	}
	if givenUp := echoes.Minus(d.Spared.Nights()); !givenUp.Empty() {
		for i := range d.Stays {
			if s := &d.Stays[i]; softStay(s) && !d.Handled[s.Ref].Moved {
				d.open(s, givenUp, ground.Echo)
			}
		}
	}
	e.Nights = echoes.Minus(d.heldNights(softStay))
}
