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

// gracesToLearn is how many times the echo grace a given run must stay absent
// before the site is taken not to echo.
const gracesToLearn = 2

func (e echoState) echoing() Echoing { return cmp.Or(e.HostSet, e.Learned) }

// MayEcho reports whether the site's closures might be echoes of ours.
func (m Memory) MayEcho() bool { return m.s.Echo.echoing() != NeverEchoes }

// WithEchoing returns the memory with the host's word on whether the site
// echoes. EchoingUnknown goes back to learning it.
func (m Memory) WithEchoing(told Echoing) Memory {
	m.s.Echo.HostSet, m.s.Echo.HostSetBefore = told, told
	if told == EchoingUnknown {
		m.s.Echo.Learned = EchoingUnknown
	}
	return m
}

// learnEchoing concludes that the site does not echo once a given run is still
// absent well after the fetch. What it shows is then its own, until the host says otherwise.
//
// The absence of a night that we only keep empty is no evidence. Each such gap is a run
// of its own, so those around one of the site's entries would outvote a true echo.
func (d *decision) learnEchoing(r reading) {
	e := &d.Echo
	unreliable := !r.whole() || !d.delayed(MassRelease).Empty() || r.Feed.Events == 0 && e.Learned == Echoes
	if unreliable || e.HostSet != EchoingUnknown || e.Learned == NeverEchoes {
		return
	}
	wait := gracesToLearn * d.EchoGrace
	if r.Feed.Events == 0 {
		wait = max(wait, d.MassReleaseAfter) // An empty feed is not believed any sooner.
	}
	lacksPart := func(run night.Set) bool {
		return run.Overlaps(r.shown) && !run.Minus(r.shown).Minus(e.KeptEmpty).Before(d.today.Add(d.Site.HorizonDays-horizonSlack)).Empty()
	}
	absent, echoed := 0, 0
	for _, g := range e.GivenRuns {
		run := night.SetOf(d.visible(g.Run, r)).From(d.today + 1) // Sites differ on when tonight ends.
		switch {
		case !g.current() || r.Ticket <= g.Ticket || run.Empty():
		case !g.Seen && lacksPart(run) && d.due(g.At.Add(max(wait, d.MassReleaseAfter))): // A slow site may show only its older part.
			absent++
		case run.Overlaps(e.Nights):
			echoed++
		case g.Seen && (e.Learned == Echoes || run.Overlaps(d.heldNights(anyStay))): // Unless only its own closure had covered it.
		case !run.Overlaps(r.shown) && !run.Minus(e.KeptEmpty).Empty() && d.due(g.At.Add(wait)):
			absent++
		}
	}
	if absent > 0 && absent >= echoed {
		e.Learned = NeverEchoes
	}
}
