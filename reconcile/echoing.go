package reconcile

import (
	"cmp"

	"nightbook/master/night"
)

// Echoing says whether a site exports again what it imported from us.
type Echoing string

// What is known of a site's echoing. An unknown site is treated as if it echoes.
const (
	EchoingUnknown Echoing = ""
	Echoes         Echoing = "yes"
	NeverEchoes    Echoing = "no"
)

const (
	// gracesToLearn is how many times the echo grace a given run must stay
	// absent before the site is taken not to echo.
	gracesToLearn = 2
	// returnsToRelearn is how many given runs such a site must show back before
	// that is put down to echoing rather than to double sales.
	returnsToRelearn = 3
)

func (e echoState) echoing() Echoing { return cmp.Or(e.Told, e.Learned) }

// MayEcho reports whether the site's closures might be echoes of ours.
func (m Memory) MayEcho() bool { return m.s.Echo.echoing() != NeverEchoes }

// WithEchoing returns the memory with the host's word on whether the site
// echoes. EchoingUnknown goes back to learning it.
func (m Memory) WithEchoing(told Echoing) Memory {
	m.s.Echo.Told = told
	if told == EchoingUnknown {
		m.s.Echo.Learned, m.s.Echo.Returns = EchoingUnknown, 0
	}
	return m
}

// sawGift notes the first poll that shows the whole of a given run.
func (d *decision) sawGift(g *gift, r reading) {
	if g.Seen {
		return
	}
	g.Seen = true
	e := &d.Echo
	if r.soft.Within(g.Run).Minus(d.heldNights(softStay)).Empty() {
		return // The site had those nights closed anyway.
	}
	if e.Learned == NeverEchoes {
		if e.Returns++; e.Returns < returnsToRelearn {
			return
		}
	}
	e.Learned, e.Returns = Echoes, 0
}

// learnEchoing concludes that the site does not echo once a given run is still
// absent well after the fetch. What it shows is then its own, from the next poll.
func (d *decision) learnEchoing(r reading) {
	e := &d.Echo
	inDoubt := !r.whole() || !d.Concerns[MassRelease].Empty() || r.Feed.Events == 0 && e.Learned == Echoes
	if inDoubt || e.Told != EchoingUnknown || e.Learned == NeverEchoes {
		return
	}
	wait := gracesToLearn * d.EchoGrace
	if r.Feed.Events == 0 {
		wait = max(wait, d.MassReleaseAfter) // An empty feed is not believed any sooner.
	}
	absent, echoed := 0, 0
	for _, g := range e.Gifts {
		run := night.SetOf(d.visible(g.Run, r)).From(d.Today + 1) // Sites differ on when tonight ends.
		switch {
		case !g.current() || r.Ticket <= g.Ticket || run.Empty():
		case run.Overlaps(e.Nights):
			echoed++
		case !g.Seen && !run.Overlaps(r.shown) && d.due(g.At.Add(wait)):
			absent++
		}
	}
	if absent > 0 && absent >= echoed {
		e.Learned = NeverEchoes
	}
}
