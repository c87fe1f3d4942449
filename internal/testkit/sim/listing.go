package sim

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// site is a booking site, with the habits that this seed gives it.
type site struct {
	format

	readsEvery time.Duration
	lag        time.Duration // How far its export runs behind its calendar.
	echoes     bool          // It exports what it imported.
	// keepsTonight has it sell and export the night in progress until noon. Otherwise it drops it at midnight.
	keepsTonight bool
	linksRooms   bool // A guest in the cottage closes the rooms inside, and the reverse.
}

// listing is one room on one site.
type listing struct {
	*site

	room     *room
	limits   limits
	leftover *listing // Whose feed it still imports directly, if any.

	fromUs, fromLeftover night.Set // What it last imported.
	everGiven            night.Set
	pages                []*page // Every export that it has had, oldest first.
	faults               []fault
	served               served

	connection master.ConnectionID
	feedURL    string
	fetched    moment
	polls      pollSchedule
}

func (l *listing) String() string { return l.id + "/" + l.room.name }

// firstNight is the earliest that a site still sells and exports.
func (r *run) firstNight(s *site) night.Night {
	if s.keepsTonight {
		return r.tonight()
	}
	return r.today()
}

// closures is what a listing has closed, by reason.
type closures struct {
	guests, blocks, copies, links, limits, leftover, imported night.Set
}

// own returns the nights that the listing did not import.
func (c closures) own() night.Set {
	return c.guests.Union(c.blocks).Union(c.copies).Union(c.links).Union(c.limits)
}

func (c closures) all() night.Set { return c.own().Union(c.leftover).Union(c.imported) }

func (r *run) closures(l *listing) closures {
	own := func(p purpose) night.Set {
		return r.ledger.nights(func(v *reservation) bool { return v.listing == l && v.purpose == p })
	}
	links := r.ledger.nights(func(v *reservation) bool {
		return l.linksRooms && v.purpose == guest && v.listing != nil && v.listing != l && v.listing.site == l.site && v.listing.room.sharesBeds(l.room)
	})
	return closures{own(guest), own(block), own(handCopy), links, r.limited(l), l.fromLeftover, l.fromUs}
}

// readLeftover has a site import another's export.
func (r *run) readLeftover(l *listing) { l.fromLeftover = l.leftover.pageAt(r.now).shown }

// readUs has a site import our feed, unless nothing can have changed it.
func (r *run) readUs(ctx context.Context, l *listing) error {
	now, err := r.moment(ctx, l.room)
	if err != nil || l.fetched == now {
		return err
	}
	if err := r.wake(ctx); err != nil {
		return err
	}
	l.fetched = now
	reply := httptest.NewRecorder()
	r.daemon.FeedHandler().ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, l.feedURL, http.NoBody))
	if reply.Code != http.StatusOK {
		return fmt.Errorf("%s fetched our feed and got HTTP %d", l, reply.Code)
	}
	given, err := parseFeed(reply.Body.String())
	if err != nil {
		return err
	}
	was := l.fromUs.From(r.tonight())
	l.everGiven = l.everGiven.Union(given)
	if l.fromUs = given.From(r.tonight()); !l.fromUs.Equal(was) {
		r.logf("%s imports %s", l, l.fromUs)
		r.auditWithdrawn(l, was.Minus(l.fromUs))
	}
	return nil
}

var allDayEvent = regexp.MustCompile(`DTSTART;VALUE=DATE:(\d{8})\r\nDTEND;VALUE=DATE:(\d{8})\r\n`)

// parseFeed shares no code with nightbook's reader, so that a fault common to
// reading and writing cannot hide.
func parseFeed(body string) (night.Set, error) {
	var runs []night.Range
	for _, match := range allDayEvent.FindAllStringSubmatch(body, -1) {
		var ends [2]night.Night
		for i, text := range match[1:] {
			day, err := time.Parse(icalDate, text)
			if err != nil {
				return night.Set{}, err
			}
			ends[i] = night.At(day, time.UTC)
		}
		runs = append(runs, night.Range{From: ends[0], To: ends[1]})
	}
	if len(runs) == 0 {
		return night.Set{}, fmt.Errorf("our feed has no all-day event:\n%s", body)
	}
	return night.SetOf(runs...), nil
}
