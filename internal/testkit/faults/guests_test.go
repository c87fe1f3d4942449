//go:build linux && !race

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

// ledger is the bookings that guests were told they have.
type ledger struct {
	mu       sync.Mutex
	bookings []booking
}

type booking struct {
	id, room string
	nights   night.Range
}

func (l *ledger) add(b booking) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bookings = append(l.bookings, b)
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.bookings)
}

// totals returns each room's nights, and fails if two guests were promised one.
func (l *ledger) totals(t *testing.T) (booked map[string]night.Set, ids []string) {
	booked = map[string]night.Set{}
	for _, b := range l.bookings {
		if booked[b.room].Overlaps(night.SetOf(b.nights)) {
			t.Errorf("%s was sold twice", b.nights)
		}
		booked[b.room], ids = booked[b.room].Union(night.SetOf(b.nights)), append(ids, b.id)
	}
	return booked, ids
}

// rush has guests compete for the same nights on all the daemons while during runs.
func (w *world) rush(during func()) {
	const guests, firstNight, nights = 6, 10, 700
	ctx, stop := context.WithCancel(w.ctx)
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	var requests atomic.Int64
	for range guests {
		all.Go(func() {
			for i := 0; ctx.Err() == nil && i < nights*len(w.rooms); i = int(requests.Add(1)) {
				r := w.rooms[rand.N(len(w.rooms))]
				if err := w.book(r, night.Span(today.Add(firstNight+i/len(w.rooms)), 2)); err != nil && w.ctx.Err() == nil {
					w.t.Error(err)
					return
				}
			}
		})
	}
	during()
}

// trade returns once the rush has made some more bookings.
func (w *world) trade() {
	w.t.Helper()
	enough := w.ledger.size() + 10
	w.eventually(func() error {
		if w.ledger.size() < enough && !w.t.Failed() {
			return fmt.Errorf("bookings have stopped at %d", w.ledger.size())
		}
		return nil
	})
}

// book books as a careful app does. If that succeeds, the very next feed from any daemon must show it.
func (w *world) book(r room, nights night.Range) error {
	reply, err := w.insist(http.MethodPost, "/v1/bookings", rig.Booking(r.id, nights))
	if err != nil || reply.Status == http.StatusConflict {
		return err
	}
	var made rig.Made
	if err := json.Unmarshal(reply.Body, &made); err != nil || reply.Status != http.StatusCreated {
		return fmt.Errorf("a booking was answered %d %s", reply.Status, reply.Body)
	}
	w.ledger.add(booking{made.ID, r.id, nights})
	if reply, err = w.insist(http.MethodGet, r.feed, nil); err != nil {
		return err
	}
	if listed, err := closed(reply.Body); err != nil || !night.SetOf(nights).Minus(listed).Empty() {
		return fmt.Errorf("after the booking of %s a feed was %d %s", nights, reply.Status, reply.Body)
	}
	return nil
}

// insist repeats a request, with one key and on any daemon, while it gets no answer or is told when to try again.
func (w *world) insist(method, path string, fields rig.Fields) (reply rig.Reply, err error) {
	key := fmt.Sprint(rand.Uint64())
	err = rig.Eventually(w.ctx, patience, func() (err error) {
		client := w.daemon(rand.Int()).Client
		client.Key = key
		if reply, err = client.Do(w.ctx, method, path, fields); reply.Status == http.StatusServiceUnavailable && reply.Header.Get("Retry-After") != "" {
			err = fmt.Errorf("%s %s: %s", method, path, reply.Body)
		}
		return err
	})
	return reply, err
}
