package reconcile

import (
	"slices"
	"time"

	"nightbook/master/night"
)

// givenRun is one run of closed nights that the site was given in our feed.
type givenRun struct {
	Run    night.Range `json:"run"`
	At     time.Time   `json:"at"`
	Ticket Ticket      `json:"ticket"` // The last one issued before it was given.
	// Ended is when the site first fetched a feed without this exact run.
	Ended       time.Time `json:"ended,omitzero"`
	EndedTicket Ticket    `json:"ended_ticket,omitzero"`
	Seen        bool      `json:"seen,omitzero"` // A later poll has shown the whole of it.
	// Fresh is those of its nights that were new to the feed then, and After how long that took.
	Fresh night.Set     `json:"fresh,omitzero"`
	After time.Duration `json:"after,omitzero"`
}

func (g givenRun) current() bool { return g.Ended.IsZero() }

// given returns what the site's last fetch listed.
func (e echoState) given() night.Set {
	var runs []night.Range
	for _, g := range e.GivenRuns {
		if g.current() {
			runs = append(runs, g.Run)
		}
	}
	return night.SetOf(runs...)
}

// Fetch is a site's fetch of our feed.
type Fetch struct {
	Now     time.Time
	Tonight night.Night
	Nights  night.Set // What the feed listed.
	Ticket  Ticket    // The last one issued to a poll of this connection.
	// KeptEmpty is the room's preparation nights and notice period.
	KeptEmpty night.Set
	// WithoutPoll says that the site could not be read just before. It may already
	// have sold the nights that are new to it.
	WithoutPoll bool
}

// maxEndedRuns bounds the memory of a connection that fetches but is never read.
const maxEndedRuns = 200

// RecordFetch records what a site was given. Call it whenever the nights differ from
// the last fetch's.
func (m Memory) RecordFetch(f Fetch) Memory {
	s := m.s
	e := s.Echo.from(f.Tonight)
	was := e.given()
	runs := slices.Clone(f.Nights.Runs())
	ended := 0
	for i := range e.GivenRuns {
		g := &e.GivenRuns[i]
		if j := slices.Index(runs, g.Run); j >= 0 && g.current() {
			runs = slices.Delete(runs, j, j+1)
			continue
		}
		if g.current() {
			g.Ended, g.EndedTicket = f.Now, f.Ticket
		}
		ended++
	}
	e.GivenRuns = slices.DeleteFunc(e.GivenRuns, func(g givenRun) bool {
		if g.current() || ended <= maxEndedRuns {
			return false
		}
		ended--
		return true
	})
	for _, run := range runs {
		e.GivenRuns = append(e.GivenRuns, givenRun{Run: run, At: f.Now, Ticket: f.Ticket})
	}
	added, withdrawn := f.Nights.Minus(was), was.Minus(f.Nights)
	e.Withdrawn = note(e.Withdrawn, withdrawn, f)
	if f.WithoutPoll {
		e.GivenWithoutPoll = note(e.GivenWithoutPoll, added, f)
	}
	if !e.Outage.Lost.Empty() {
		e.Outage.Given = e.Outage.Given.Union(added)
	}
	e.GivenWhileMissing = e.GivenWhileMissing.Union(added.Intersect(s.missingNights()))
	e.LastFetchTicket, e.KeptEmpty = f.Ticket, f.KeptEmpty.Intersect(f.Nights)
	s.Echo = e
	return Memory{s}
}

// note records that something happened to nights, in place of any older record.
func note(records []dated, nights night.Set, f Fetch) []dated {
	if nights.Empty() {
		return records
	}
	return append(without(records, nights), dated{nights, f.Now, f.Ticket})
}

// Relinked records that the connection has a new link. Nothing given so far was
// given after reading that link, so what it shows on those nights is suspected.
func (m Memory) Relinked(now time.Time) Memory {
	m.s.Echo.GivenWithoutPoll = note(m.s.Echo.GivenWithoutPoll, m.s.Echo.given(), Fetch{Now: now})
	return m
}

// givenRunsShown returns the runs that were given before this poll began and that
// the feed shows whole. A run that has ended counts until it is seen to go.
func (d *decision) givenRunsShown(r reading) night.Set {
	var shown []night.Range
	var kept []givenRun
	for _, g := range d.Echo.GivenRuns {
		run := d.visible(g.Run, r)
		whole := r.Ticket > g.Ticket && !run.Empty() && r.shown.Covers(run)
		over := !g.current() && r.Ticket > g.EndedTicket && (!whole && r.whole() || !d.Now.Before(g.Ended.Add(d.EchoGrace)))
		switch {
		case over:
			continue
		case whole && !g.Seen:
			d.sawGivenRun(&g, r.nonBooking.Within(run).Minus(night.SetOf(shown...)), r)
		case !g.Seen && g.current() && !run.Empty():
			d.awaitEcho(g)
		}
		kept = append(kept, g)
		if whole {
			shown = append(shown, run)
		}
	}
	d.Echo.GivenRuns = kept
	return night.SetOf(shown...)
}

// sawGivenRun notes the first poll that shows the whole of a given run. It teaches
// nothing if the site had those nights closed anyway.
func (d *decision) sawGivenRun(g *givenRun, nights night.Set, r reading) {
	g.Seen = true
	fresh := nights.Minus(d.heldNights(notBooking)).Minus(d.Echo.Nights)
	if fresh.Empty() || d.Echo.echoing() == NeverEchoes {
		return
	}
	d.Echo.Learned = Echoes
	d.timeEcho(g, fresh, r)
}

// visible clips a run to the nights that the site's export reaches. A site may drop
// the night in progress at midnight.
func (d *decision) visible(run night.Range, r reading) night.Range {
	if !r.shown.Contains(run.From) {
		run.From = max(run.From, d.today)
	}
	run.To = min(run.To, max(d.today.Add(d.Site.HorizonDays), r.shown.Bounds().To))
	return run
}
