//go:build linux && !race

package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"nightbook/configs"
	"nightbook/ical"
	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

// patience bounds every wait. No test passes or fails by being quick.
const patience = 90 * time.Second

var (
	program  string
	profiles *ical.Sites
	zone     = rig.Midday()
	today    = night.At(time.Now(), zone)
)

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return // Every test starts daemons.
	}
	dir, err := os.MkdirTemp("", "nightbook-faults-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	if program, err = rig.Build(context.Background(), dir); err != nil {
		log.Panic(err)
	}
	if profiles, err = ical.ParseSites(configs.Sites); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// world is daemons on one database, with a house that is on one site and one partner.
type world struct {
	*rig.Rig

	t       *testing.T
	ctx     context.Context
	daemons []atomic.Pointer[rig.Daemon]
	house   rig.House
	rooms   []room
	partner *partner
	ledger  ledger
}

// room is sold by its site, and feed is what another site reads.
type room struct {
	id, feed string
	site     *site
}

// newWorld starts a database. It makes the test parallel.
func newWorld(t *testing.T, daemons int) *world {
	t.Parallel()
	w := &world{t: t, ctx: t.Context(), daemons: make([]atomic.Pointer[rig.Daemon], daemons)}
	var err error
	w.Rig, err = rig.Open(w.ctx, program, t.TempDir())
	w.check(err)
	t.Cleanup(func() { _ = w.Close() })
	w.check(w.Harden(w.ctx))
	return w
}

// open starts the daemons and furnishes the house.
func (w *world) open() *world {
	for i := range w.daemons {
		if w.daemons[i].Load() == nil {
			w.start(i, 0)
		}
	}
	var err error
	w.house, err = w.daemon(0).AddHouse(w.ctx, zone, 4, 1)
	w.check(err)
	for _, id := range w.house.Rooms {
		reader := w.post("/v1/connections", rig.Fields{"kind": "ical", "room": id, "site": "vrbo"})
		w.rooms = append(w.rooms, room{id, reader.FeedPath(), w.connect(id)})
	}
	w.partner = newPartner(w.t)
	w.post("/v1/connections", rig.Fields{"kind": "partner", "property": w.house.Property, "site": "hub", "callback_url": w.partner.URL})
	return w
}

// start runs the daemon of that number, with a cap on its memory unless that is zero.
func (w *world) start(i, memory int) {
	w.t.Helper()
	url := fmt.Sprintf("%s&application_name=daemon%d&idle_in_transaction_session_timeout=2s", w.URL, i)
	d, err := w.StartCapped(w.ctx, memory, "--database-url="+url, "--poll-every=1s", "--host-rate=0", "--api-rate=0")
	w.check(err)
	w.daemons[i].Store(d)
	w.t.Cleanup(func() {
		d.End(syscall.SIGKILL)
		if text := d.Log(); w.t.Failed() {
			w.t.Logf("daemon %d ended with:\n%s", i, text[max(0, len(text)-3000):])
		}
	})
}

func (w *world) daemon(i int) *rig.Daemon { return w.daemons[i%len(w.daemons)].Load() }

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) post(path string, fields rig.Fields) rig.Made {
	w.t.Helper()
	made, err := w.daemon(0).Post(w.ctx, path, fields)
	w.check(err)
	return made
}

func (w *world) exec(sql string, args ...any) {
	w.t.Helper()
	_, err := w.Pool.Exec(w.ctx, sql, args...)
	w.check(err)
}

// await returns once the query answers true.
func (w *world) await(query string, args ...any) {
	w.t.Helper()
	w.check(w.Await(w.ctx, patience, query, args...))
}

// want fails unless the query answers true now.
func (w *world) want(query string, args ...any) {
	w.t.Helper()
	w.check(w.Await(w.ctx, 0, query, args...))
}

func (w *world) eventually(try func() error) {
	w.t.Helper()
	w.check(rig.Eventually(w.ctx, patience, try))
}

// closed returns the nights in a feed, which must be a whole one.
func closed(body []byte) (nights night.Set, err error) {
	feed, err := ical.Read(body, ical.Options{Zone: zone, Window: night.Span(today, 730), Sites: profiles})
	if err == nil && (feed.Partial || feed.Events == 0) {
		err = errors.New("the feed is partial or empty")
	}
	for _, entry := range feed.Entries {
		nights = nights.Union(night.SetOf(entry.Nights))
	}
	return nights, err
}

// audit has each site sell once more and lets the leases run out. Then, with no other help,
// the calendar, every daemon's feeds and the partner must agree with what the guests were told.
func (w *world) audit() {
	w.t.Helper()
	for _, r := range w.rooms {
		r.site.sell(night.Span(today.Add(4), 2))
	}
	w.eventually(func() error { return w.Skip(w.ctx, 2*time.Minute) })
	booked, ids := w.ledger.totals(w.t)
	w.eventually(func() (err error) {
		for _, r := range w.rooms {
			sold := booked[r.id].Union(r.site.sold())
			err = errors.Join(err, w.partner.agrees(r.id, sold))
			for i := range w.daemons {
				body, failed := w.daemon(i).Get(w.ctx, r.feed)
				if listed, _ := closed(body); failed != nil || !listed.Equal(sold) {
					return fmt.Errorf("daemon %d lists %s, and not %s: %w", i, listed, sold, failed)
				}
			}
		}
		return err
	})
	slices.Sort(ids)
	w.want(`SELECT ARRAY(SELECT id::text FROM stays WHERE source = 'direct' AND state = 'confirmed' ORDER BY id) = coalesce($1::text[], '{}')`, ids)
	w.want(`SELECT bool_and(overflow = 0 AND booked = (
		SELECT count(*) FROM stays s WHERE s.room_id = n.room_id AND state = 'confirmed' AND s.nights @> n.night)) FROM nights n WHERE property_id = $1`, w.house.Property)
	w.await(`SELECT NOT EXISTS (SELECT FROM cursors WHERE acked < wanted) AND NOT EXISTS (SELECT FROM connections WHERE failures > 0)
		AND bool_and(succeeded_at > nightbook_now() - interval '1 minute') FROM jobs WHERE schedule IN ('@every 1s', '@every 2s')`)
}
