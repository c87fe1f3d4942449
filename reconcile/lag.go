package reconcile

import (
	"cmp"
	"slices"
	"time"

	"nightbook/master/night"
)

const (
	// lagStep is how often a site is read while a given run has yet to show.
	lagStep = 2 * time.Minute
	// lagSlack keeps the time that polls themselves take from passing for lateness.
	lagSlack = 30 * time.Second
)

// lag is how long after a fetch a given run was last seen absent, before it showed.
type lag struct {
	Given  time.Time     `json:"given"` // With End, it names the gift.
	End    night.Night   `json:"end"`
	Absent time.Duration `json:"absent"`
}

// timeGift notes when a gift's nights first showed.
func (d *decision) timeGift(g *gift, fresh night.Set, r reading) {
	g.Fresh, g.After = fresh, d.Now.Sub(g.At)
	seen := lag{Given: g.At, End: g.Run.To}
	if r.Previous.After(g.At) && !r.blinked {
		seen.Absent = r.Previous.Sub(g.At)
	}
	lags := append(slices.Clone(d.Echo.Lags), seen)
	slices.SortStableFunc(lags, func(a, b lag) int { return cmp.Compare(a.Absent, b.Absent) })
	d.Echo.Lags = lags[:min(2, len(lags))]
}

// tooSoon returns a gift's nights if they showed while every other gift had still been absent.
func (e echoState) tooSoon(g gift) night.Set {
	i := slices.IndexFunc(e.Lags, func(l lag) bool { return !l.Given.Equal(g.At) || l.End != g.Run.To })
	if i < 0 || g.After+lagSlack >= e.Lags[i].Absent {
		return night.Set{}
	}
	return g.Fresh
}

// MayLag reports whether it is worth reading the site soon after a fetch, to time its echo.
func (m Memory) MayLag() bool { return m.s.Echo.mayLag() }

func (e echoState) mayLag() bool {
	return e.echoing() != NeverEchoes && (len(e.Lags) < 2 || e.Lags[1].Absent > lagSlack)
}

// awaitGift asks for the next poll that would time a gift.
func (d *decision) awaitGift(g gift) {
	if waited := d.Now.Sub(g.At); waited < d.EchoGrace && d.Echo.mayLag() {
		d.due(g.At.Add(waited.Truncate(lagStep) + lagStep))
	}
}
