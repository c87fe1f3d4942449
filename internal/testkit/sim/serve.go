package sim

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"time"

	"nightbook/master/night"
)

// answer is what a listing would say to a poll.
type answer struct {
	page  *page
	fault faultKind
}

// served is a site's record of what it has told nightbook.
type served struct {
	answer // The last one.

	logged        answer // The last that the trace has told of.
	polls, faulty int
	good          *page     // The last that was valid and complete, if perhaps stale.
	echoed        night.Set // Ever.
	// unbroken is nights that were the listing's own, and have been in every good feed since.
	unbroken night.Set
	// left is when each such night was first missing.
	left map[night.Night]time.Time
}

func (r *run) answerOf(l *listing) answer {
	f := faultAt(l.faults, r.now)
	if f.kind == stale {
		return answer{l.pageAt(f.staleAs), stale}
	}
	return answer{l.pageAt(r.now.Add(-l.lag)), f.kind}
}

// exportURL is under a reserved domain, and is never dialled.
func (r *run) exportURL(l *listing) string {
	return fmt.Sprintf("https://%s.invalid/%s/%d/%s.ics", l.id, r.Name, r.seed, l.room.name)
}

// RoundTrip is the whole of nightbook's network. Polls of different listings may
// run side by side, so each writes only to its own listing.
func (r *run) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.String() == r.callbackURL() {
		return r.answerWebhook(req)
	}
	for _, l := range r.listings {
		if req.URL.String() == r.exportURL(l) {
			reply := httptest.NewRecorder()
			r.serve(reply, l)
			return reply.Result(), nil
		}
	}
	return nil, fmt.Errorf("no pretend site is at %s", req.URL.Host)
}

func (r *run) serve(reply *httptest.ResponseRecorder, l *listing) {
	a, s := r.answerOf(l), &l.served
	s.polls++
	if a.fault != healthy {
		s.faulty++
	}
	s.answer, l.polls.justRead = a, true
	body := l.render(a.page.entries, s.polls, r.now)
	switch a.fault {
	case healthy, stale:
		s.record(a.page, r.now)
	case short:
		body = l.render(a.page.entries[:len(a.page.entries)/2], s.polls, r.now)
	case empty:
		body = l.render(nil, s.polls, r.now)
	case cutOff:
		body = body[:len(body)*2/3]
	case webPage:
		body = "<!doctype html><title>Back soon</title>"
	case httpError:
		reply.WriteHeader(http.StatusBadGateway)
	}
	reply.Body.WriteString(body)
}

func (s *served) record(p *page, now time.Time) {
	for _, e := range p.sold {
		shown := night.SetOf(e.dates.Intersect(e.guest.dates)).From(p.first)
		e.guest.told = e.guest.told.Union(shown)
		maps.DeleteFunc(e.guest.gaveUp, func(n night.Night, at time.Time) bool { return shown.Contains(n) && !p.since.Before(at) })
	}
	if s.left == nil {
		s.left = map[night.Night]time.Time{}
	}
	for n := range s.unbroken.Minus(p.shown).All() {
		s.left[n] = now
	}
	s.good, s.unbroken = p, s.unbroken.Union(p.own()).Intersect(p.shown)
	s.echoed = s.echoed.Union(p.imported.Minus(p.own()))
}
