package reconcile

import (
	"cmp"
	"slices"
	"time"

	"nightbook/master/night"
)

// FirstLagPoll is how soon after a fetch a site that may export late is read. One that
// exports at once has echoed by then, before a sale is likely to have joined the echo.
const FirstLagPoll = 5 * time.Second

const (
	// After that it is read every lagStep, for lagLimit, until a given run shows.
	lagStep  = time.Minute
	lagLimit = 20 * time.Minute
	// lagSlack allows for the time that polls themselves take.
	lagSlack = 10 * time.Second
)

// lag is how long after a fetch a given run was last seen absent, before it showed.
type lag struct {
	Given  time.Time     `json:"given"` // With End, it names the run.
	End    night.Night   `json:"end"`
	Absent time.Duration `json:"absent"`
}

func (l lag) of(g givenRun) bool { return l.Given.Equal(g.At) && l.End == g.Run.To }

func (l lag) late() bool { return l.Absent >= lagStep-lagSlack }

// timeEcho notes when a given run's nights first showed.
func (d *decision) timeEcho(g *givenRun, fresh night.Set, r reading) {
	g.Fresh, g.After = fresh, d.Now.Sub(g.At)
	seen := lag{Given: g.At, End: g.Run.To}
	if r.Previous.After(g.At) && !r.reappeared {
		seen.Absent = r.Previous.Sub(g.At)
	}
	lags := append(slices.Clone(d.Echo.Lags), seen)
	slices.SortStableFunc(lags, func(a, b lag) int { return cmp.Compare(a.Absent, b.Absent) })
	d.Echo.Lags = lags[:min(2, len(lags))]
}

// tooSoon returns a given run's nights if they showed while every other run had still been absent.
func (e echoState) tooSoon(g givenRun) night.Set {
	i := slices.IndexFunc(e.Lags, func(l lag) bool { return !l.of(g) })
	if i < 0 || !e.Lags[i].late() || g.After > e.Lags[i].Absent+lagSlack {
		return night.Set{}
	}
	return g.Fresh
}

// forgetLags drops the timing of nights that the host has said were no echo.
func (e *echoState) forgetLags(nights night.Set) {
	e.Lags = slices.DeleteFunc(slices.Clone(e.Lags), func(l lag) bool {
		return slices.ContainsFunc(e.GivenRuns, func(g givenRun) bool { return l.of(g) && g.Fresh.Overlaps(nights) })
	})
}

// TimesEchoOf reports whether it is worth reading the site [FirstLagPoll] after it is newly given those nights.
func (m Memory) TimesEchoOf(nights night.Set) bool {
	return !nights.Empty() && m.s.Echo.mayLag() || m.MayEcho() && nights.Overlaps(m.s.missingNights())
}

// Echoed returns the nights that the site shows back to us.
func (m Memory) Echoed() night.Set { return m.s.Echo.Nights }

func (e echoState) mayLag() bool {
	return e.echoing() != NeverEchoes && (len(e.Lags) < 2 || e.Lags[1].Absent > 0)
}

// awaitEcho asks for the next poll that would time a run's echo. No echo is due before the soonest so far.
func (d *decision) awaitEcho(g givenRun) {
	waited := d.Now.Sub(g.At)
	if waited >= lagLimit || !d.Echo.mayLag() {
		return
	}
	next := waited.Truncate(lagStep) + lagStep
	if lags := d.Echo.Lags; len(lags) > 0 {
		next = max(next, lags[0].Absent.Truncate(lagStep))
	}
	d.due(g.At.Add(next))
}
