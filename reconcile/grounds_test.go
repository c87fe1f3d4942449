package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// witness plays a site at random, and keeps its own record of the four grounds. It
// believes none of the rules that a plan names.
type witness struct {
	*site

	rand    *rand.Rand
	entries []ical.Entry
	polls   []seen
	given   []givenRun
	taken   night.Set // Every night on which a room inside has been.
	// The host's word.
	echo, siteOnly night.Set
	options        reconcile.ListingOptions
	met            map[ground.Rule]int
}

// givenRun is a run, and how many polls had come before it was given.
type givenRun struct {
	night.Range

	after int
}

// seen is one poll that was not refused.
type seen struct {
	at time.Time
	ical.Feed
}

func (p seen) nights(kinds ...ical.Kind) (nights night.Set) {
	for _, e := range p.Entries {
		if len(kinds) == 0 || slices.Contains(kinds, e.Kind) {
			nights = nights.Union(night.SetOf(e.Nights))
		}
	}
	return nights
}

func TestNoPlanOpensMergesOrSilencesWithoutAGround(t *testing.T) {
	met := map[ground.Rule]int{}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &witness{site: newSite(t), rand: rand.New(rand.NewPCG(seed, 1)), met: met}
			w.Site.HorizonDays = 45
			for range 120 {
				w.step()
			}
		})
	}
	for _, rule := range []ground.Rule{
		ground.Absent, ground.LongAbsent, ground.Cancelled, ground.Replaced, ground.Echo, ground.LinkedBlock,
		ground.SaidFree, ground.SaidEcho, ground.SaidSiteOnly, ground.SaidWindow, ground.SaidNotice,
	} {
		if met[rule] == 0 {
			t.Errorf("no seed met %s", rule)
		}
	}
}

func (w *witness) dates() night.Range {
	return night.Span(start.Add(w.today()-1+w.rand.IntN(10)), 1+w.rand.IntN(3))
}

func (w *witness) step() {
	switch w.rand.IntN(14) {
	case 0, 1:
		d := w.dates()
		from, to := d.From.Sub(start), d.To.Sub(start)
		e := []ical.Entry{booked(from, to, fmt.Sprint("C", w.rand.Int())), blocked(from, to), closed(from, to), closed(w.today()+30, w.today()+45)}[w.rand.IntN(4)]
		if !(seen{Feed: ical.Feed{Entries: w.entries}}).nights().Overlaps(night.SetOf(e.Nights)) {
			w.entries = append(w.entries, e)
		}
	case 2:
		if len(w.entries) > 0 {
			i := w.rand.IntN(len(w.entries))
			w.entries = slices.Delete(w.entries, i, i+1)
		}
	case 3:
		w.give(night.SetOf(w.dates(), w.dates()).From(w.tonight()), w.rand.IntN(5) == 0)
		for _, run := range w.Closed.Runs() {
			w.given = append(w.given, givenRun{run, len(w.polls)})
		}
	case 4:
		w.wait([]time.Duration{time.Minute, 11 * time.Minute, 2 * time.Hour, 9 * time.Hour}[w.rand.IntN(4)])
	case 5:
		w.reply()
		w.speak()
	case 6:
		w.Inner.Taken = night.SetOf(w.dates())
		w.taken = w.taken.Union(w.Inner.Taken)
		w.look()
	default:
		w.wait(5 * time.Minute)
		w.look()
	}
}

// look polls the site, which may echo and may be at fault.
func (w *witness) look() {
	feed := ical.Feed{Entries: slices.Clone(w.entries)}
	for _, run := range w.Closed.Minus(seen{Feed: feed}.nights()).Runs() {
		feed.Entries = append(feed.Entries, closed(run.From.Sub(start), run.To.Sub(start)))
	}
	switch half := len(feed.Entries) / 2; w.rand.IntN(20) {
	case 0:
		feed.Entries = nil
	case 1:
		feed.Entries, feed.Partial = feed.Entries[:half], true
	case 2:
		feed.Entries, feed.Cancelled = feed.Entries[:half], feed.Entries[half:]
	}
	feed.Events = len(feed.Entries) + len(feed.Cancelled)
	w.polls = append(w.polls, seen{w.Now, feed})
	w.judge(night.Set{}, func() { w.read(feed) })
}

// speak has the host say something.
func (w *witness) speak() {
	dates, ref := w.dates(), reconcile.Ref(w.rand.IntN(1+len(w.claims)*2))
	answer := []ground.Answer{ground.IsGuest, ground.IsBlock, ground.IsEcho, ground.SiteOnly, ground.Release, ground.Apart}[w.rand.IntN(6)]
	plan, _, err := w.memory.ApplyRuling(w.Listing, w.Calendar, reconcile.Ruling{Ref: ref, Answer: answer, Nights: dates})
	var freed night.Set
	switch {
	case err != nil && w.rand.IntN(4) == 0:
		w.options = reconcile.ListingOptions{WindowDays: new(30), NoticeDays: new(2), LinksRooms: new(w.today()%2 == 0)}
		plan = w.memory.WithOptions(w.options).Refresh(w.Listing, w.Calendar)
	case err != nil:
		return
	case answer == ground.IsEcho:
		w.echo = w.echo.Union(night.SetOf(dates))
	case answer == ground.SiteOnly:
		w.siteOnly = w.siteOnly.Union(night.SetOf(dates))
	case answer == ground.Release:
		freed = night.SetOf(dates)
	}
	w.judge(freed, func() { w.apply(plan) })
}

// reply has the host answer a question, if one is open.
func (w *witness) reply() {
	topic := []reconcile.Topic{reconcile.MassRelease, reconcile.GuestMissing, reconcile.NoticePeriod, reconcile.MaybeGone}[w.rand.IntN(4)]
	q := w.asked[topic]
	if q.Nights.From(w.tonight()).Empty() {
		return
	}
	answer, freed := q.Answers[w.rand.IntN(len(q.Answers))], night.Set{}
	switch answer {
	case ground.Release:
		freed = q.Nights
	case ground.SiteOnly:
		w.siteOnly = w.siteOnly.Union(q.Nights)
	case ground.IsEcho:
		w.echo = w.echo.Union(q.Nights)
	}
	w.judge(freed, func() { w.answer(topic, answer) })
}

func (w *witness) claimed() (nights night.Set) {
	for _, c := range w.claims {
		nights = nights.Union(c.Nights)
	}
	return nights.From(w.tonight())
}

// judge checks what one decision does to the calendar.
func (w *witness) judge(freed night.Set, decide func()) {
	w.t.Helper()
	before, codes := w.claimed(), map[reconcile.Ref]string{}
	var uncoded night.Set // On any other night it is enough that the reservation has gone.
	for ref, c := range w.claims {
		if codes[ref] = c.Code; c.Code == "" {
			uncoded = uncoded.Union(c.Nights)
		}
	}
	decide()
	for rule := range w.last.Decided {
		w.met[rule]++
	}
	for _, c := range w.last.Changed {
		if was := codes[c.Ref]; was != "" && was != c.Code {
			w.t.Fatalf("the guests %s and %s became one stay", was, c.Code)
		}
	}
	if len(w.polls) == 0 {
		return
	}
	for _, c := range w.claims {
		w.judgeSilence(c)
	}
	last, after := w.polls[len(w.polls)-1], w.claimed()
	for n := range before.Minus(after).Minus(freed).All() {
		gone := w.absent(n) || !uncoded.Contains(n) && w.absent(n, ical.Booking)
		if !gone && !w.cancelled(n) && !w.mayStayOpen(n, true) {
			w.t.Fatalf("%s opened on no ground: %+v", n, w.last)
		}
	}
	if !last.at.Equal(w.Now) {
		return
	}
	why := w.memory.Status(w.tonight()).Why
	for n := range last.nights().From(w.tonight()).Minus(after).All() {
		if why.On(n).Kind() == "" || !w.mayStayOpen(n, false) {
			w.t.Fatalf("the site shows %s, which closes nothing, by %q: %+v", n, why.On(n), w.last)
		}
	}
}

// judgeSilence checks the grounds on which a stay keeps a clash from being a case.
func (w *witness) judgeSilence(c reconcile.Claim) {
	if said := w.options.LinksRooms; c.Linked && (said == nil || !*said) && !c.Nights.From(w.tonight()).Empty() {
		w.t.Fatalf("%+v is linked on nobody's word", c)
	}
	last := w.polls[len(w.polls)-1]
	for n := range c.Leaving.From(w.tonight()).All() {
		shown := slices.ContainsFunc(last.Entries, func(e ical.Entry) bool { return e.Kind != ical.Block && e.Code == c.Code && e.Nights.Contains(n) })
		if last.Partial || n.Sub(night.At(last.at, w.Zone)) < 2 || shown && !w.echo.Contains(n) && !w.shownBack(n, false) {
			w.t.Fatalf("%s is leaving on no ground: %+v", n, c)
		}
	}
}

// absent reports whether two whole polls, a wait apart, and all since have lacked the night, in entries of any kinds given.
func (w *witness) absent(n night.Night, kinds ...ical.Kind) bool {
	var whole []time.Time
	for _, p := range slices.Backward(w.polls) {
		if p.nights(kinds...).Contains(n) {
			break
		}
		if !p.Partial {
			whole = append(whole, p.at)
		}
	}
	return len(whole) > 1 && whole[0].Sub(whole[len(whole)-1]) >= w.ReleaseAfter
}

func (w *witness) cancelled(n night.Night) bool {
	last := w.polls[len(w.polls)-1]
	return len(last.Cancelled) > 0 && !last.nights().Contains(n) && !last.Partial
}

// mayStayOpen reports whether there is a ground for a night that the site shows to close
// nothing else. One that has been closing everything needs more.
func (w *witness) mayStayOpen(n night.Night, wasClaimed bool) bool {
	if w.polls[len(w.polls)-1].nights(ical.Booking).Contains(n) {
		return false
	}
	ahead, said := n.Sub(start)-w.today(), w.options.WindowDays != nil
	inNotice := said && ahead <= *w.options.NoticeDays
	labelled := func(p seen) bool { return p.nights(ical.Block).Contains(n) }
	return w.echo.Contains(n) || w.siteOnly.Contains(n) || said && n.Sub(w.tonight()) >= *w.options.WindowDays ||
		(inNotice || w.taken.Contains(n)) && slices.ContainsFunc(w.polls, labelled) ||
		inNotice && w.openAsNoticeCame(n) || w.shownBack(n, wasClaimed)
}

// openAsNoticeCame reports whether a poll lacked the night about when the notice period reached it.
func (w *witness) openAsNoticeCame(n night.Night) bool {
	closes := n.Add(1 - *w.options.NoticeDays).Start(w.Zone)
	return slices.ContainsFunc(w.polls, func(p seen) bool {
		return !p.nights().Contains(n) && p.at.After(closes.Add(-time.Minute)) && !p.at.After(closes.Add(w.EchoGrace))
	})
}

// shownBack reports whether a later poll has shown the whole of a given run that has the
// night. If the night was the site's own, it must have been gone from the feed when given.
func (w *witness) shownBack(n night.Night, wasOwn bool) bool {
	return slices.ContainsFunc(w.given, func(g givenRun) bool {
		if !g.Contains(n) || wasOwn && g.after > 0 && w.polls[g.after-1].nights(ical.Block, ical.Unknown).Contains(n) {
			return false
		}
		return slices.ContainsFunc(w.polls[g.after:], func(p seen) bool {
			return p.nights().Covers(night.Range{From: max(g.From, min(n, night.At(p.at, w.Zone))), To: g.To})
		})
	})
}
