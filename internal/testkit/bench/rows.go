//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

const defaultPoll = 5 * time.Minute

// result is one line of the table.
type result struct {
	work, target, figure string
	met                  bool
	pace                 pace // Zero unless the work went flat out.
}

// rows are in the order in which they run: those that disturb the calendar least go first.
var rows = []struct {
	name    string
	measure func(*installation, context.Context) ([]result, error)
	scales  bool // Otherwise its target holds at the reference size only.
}{
	{"feeds", (*installation).measureFeeds, true},
	{"polls", (*installation).measurePolls, true},
	{"holds", (*installation).measureHolds, false},
	{"change", (*installation).measureChange, false},
	{"import", (*installation).measureImport, true},
	{"bookings", (*installation).measureBookings, true},
}

func rateResult(work string, p pace, target float64) result {
	return result{work, fmt.Sprintf("%.0f a second", target), fmt.Sprintf("%.0f a second", p.perSecond), p.perSecond >= target, p}
}

func ratioResult(work string, p pace, target float64, baseline string, its float64) result {
	return result{
		work, fmt.Sprintf("%.2f of %s", target, baseline), fmt.Sprintf("%.2f: %.0f a second to its %.0f", p.perSecond/its, p.perSecond, its),
		p.perSecond >= target*its, p,
	}
}

func latencyResult(work string, p99, target time.Duration) result {
	return result{work: work, target: fmt.Sprint("p99 under ", target), figure: p99.Round(target / 200).String(), met: p99 < target}
}

func (in *installation) measurePolls(ctx context.Context) (results []result, err error) {
	// Every write of a night row raises its property's version.
	count := func() (polls, versions int, err error) {
		err = in.Pool.QueryRow(ctx, `SELECT sum(applied_ticket), (SELECT sum(version) FROM properties) FROM connections`).Scan(&polls, &versions)
		return polls, versions, err
	}
	err = in.serve(ctx, time.Second, []string{"--host-rate=0"}, func(d *rig.Daemon) error {
		var writes int
		p, err := in.meter(d, func() (int, error) {
			polls, versions, err := count()
			if err != nil {
				return 0, err
			}
			time.Sleep(in.For)
			morePolls, moreVersions, err := count()
			writes = moreVersions - versions
			return morePolls - polls, err
		})
		r := rateResult("Polls whose bytes differ and whose meaning does not", p, 700)
		r.target, r.figure, r.met = r.target+", writing no night", fmt.Sprintf("%s, %d writes", r.figure, writes), r.met && writes == 0
		results = []result{r}
		return err
	})
	return results, err
}

func (in *installation) measureHolds(ctx context.Context) (results []result, err error) {
	free, err := in.freeNights(ctx)
	if err != nil {
		return nil, err
	}
	// An earlier row may have just read every feed, and then a hold would recheck none.
	_, err = in.Pool.Exec(ctx, `
		WITH last AS MATERIALIZED (SELECT id, nightbook_now() - random() * $1::interval AS at FROM connections)
		UPDATE connections c SET succeeded_at = at, read_at = at, leased_at = at FROM last WHERE c.id = last.id`, defaultPoll)
	if err != nil {
		return nil, err
	}
	rooms := in.rooms()
	err = in.serve(ctx, defaultPoll, nil, func(d *rig.Daemon) error {
		var holds, skipped atomic.Int64
		p99, err := atRate(ctx, 2, 6*in.For, func(i int) error {
			hold, err := d.Post(ctx, "/v1/rooms/"+rooms[scatter(i, len(rooms))]+"/holds", rig.Stay(night.Span(free.Add(3*(i/len(rooms))), 3)))
			holds.Add(1)
			skipped.Add(int64(len(hold.Unchecked)))
			return err
		})
		r, feeds := latencyResult("Holds at 2 a second", p99, time.Second), holds.Load()*int64(len(siteLabels))
		r.target, r.figure = r.target+", under 1% of rechecks skipped", fmt.Sprintf("%s, %d of %d skipped", r.figure, skipped.Load(), feeds)
		r.met = r.met && 100*skipped.Load() < feeds
		results = []result{r}
		return err
	})
	return results, err
}

func (in *installation) measureChange(ctx context.Context) (results []result, err error) {
	const every, lookEvery = time.Minute, 500 * time.Millisecond
	free, err := in.freeNights(ctx)
	if err != nil {
		return nil, err
	}
	err = in.serve(ctx, every, []string{"--host-rate=0"}, func(d *rig.Daemon) error {
		p99, err := atRate(ctx, 10, 2*in.For, func(i int) error {
			first := scatter(i, len(in.feeds)/len(siteLabels)) * len(siteLabels)
			seller, other := in.feeds[first], in.feeds[first+1]
			in.sites.sell(seller.ID, night.Span(free, stayLength))
			for deadline := time.Now().Add(5 * every); time.Now().Before(deadline); time.Sleep(lookEvery) {
				if body, err := d.Get(ctx, other.path()); err != nil || bytes.Contains(body, []byte("DTSTART;VALUE=DATE:"+icalDate(free))) {
					return err
				}
			}
			return fmt.Errorf("a sale on %s never reached %s", seller.ID, other.ID)
		})
		results = []result{latencyResult("A site's change to our feeds, with one-minute polls", p99, every+5*time.Second)}
		return err
	})
	return results, err
}

func (in *installation) measureImport(ctx context.Context) (results []result, err error) {
	const villages = 20
	// Without a budget, the other feeds' ordinary polls would grow with the size. This keeps them as they are at the reference's.
	every := defaultPoll * time.Duration(max(1, len(in.feeds)/referenceFeeds))
	err = in.serve(ctx, every, []string{"--host-rate=0", "--api-rate=0"}, func(d *rig.Daemon) error {
		if err := in.addHouses(ctx, d, slices.Repeat(village, villages)); err != nil {
			return err
		}
		added, err := in.link(ctx, `poll_at IS NULL`)
		if err != nil {
			return err
		}
		var ids []string
		for _, c := range added {
			ids = append(ids, c.ID)
		}
		p, err := in.meter(d, func() (int, error) {
			if _, err := in.Pool.Exec(ctx, `UPDATE connections SET poll_at = nightbook_now() WHERE id = ANY($1::text[]::uuid[])`, ids); err != nil {
				return 0, err
			}
			return len(ids), in.Await(ctx, 10*time.Minute, `
				SELECT NOT EXISTS (SELECT FROM unnest($1::text[]::uuid[]) a (id) WHERE (SELECT succeeded_at FROM connections WHERE id = a.id) IS NULL)`, ids)
		})
		results = []result{rateResult("First imports", p, 150)}
		return err
	})
	return results, err
}

func (in *installation) measureBookings(ctx context.Context) ([]result, error) {
	free, err := in.freeNights(ctx)
	if err != nil {
		return nil, err
	}
	var one, spread pace
	sell := func(d *rig.Daemon) error {
		// A booking app would be refused the nights beyond Airbnb's year.
		seller, err := d.Post(ctx, "/v1/tokens", rig.Fields{"role": "support", "name": "bench"})
		if err != nil {
			return err
		}
		book := func(rooms []string, slots int) (pace, error) {
			return in.meter(d, func() (int, error) {
				return flatOut(ctx, d.Address, in.For, forever, func(l *line, i int) error {
					_, err := l.ask("/v1/bookings", seller.Token, rig.Booking(rooms[scatter(i, len(rooms))], night.Span(free.Add(3*(i/len(rooms)%slots)), 3)))
					return err
				})
			})
		}
		const slots = 100
		hotel, err := d.AddHouse(ctx, in.zone, 3, 1000)
		if err != nil {
			return err
		}
		if one, err = book(hotel.Rooms, slots); err != nil {
			return err
		}
		spread, err = book(in.rooms(), slots)
		return err
	}
	baseline, err := around(ctx, in.updateBaseline, func() error {
		return in.serve(ctx, defaultPoll, []string{"--api-rate=0", "--recheck-after=10000h"}, sell)
	})
	return []result{ratioResult("Bookings", spread, 0.15, "a bare `UPDATE`", baseline), rateResult("Bookings on one property", one, 200)}, err
}
