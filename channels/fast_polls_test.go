package channels

import (
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/queue"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
)

// idlePoller is a driver whose connections are leased, but never polled.
type idlePoller struct{ Poller }

func (idlePoller) Kind() Kind { return "ical" }

// crowd is feeds of which three in four want fast polls, and one in a hundred has just sold.
type crowd struct {
	hosts, feedsEach int
	rate             float64
	step             time.Duration
}

// run works the real leases and budget on a stopped clock, with polls that take no
// time. It returns the waits between one poll of a feed and the next, by pace and in order.
func (c crowd) run(t testing.TB, length time.Duration) (waits map[Pace][]time.Duration, polls int) {
	const every = 5 * time.Minute
	db, ctx, now := pgtest.New(t), t.Context(), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db.SetNow(t, now)
	rows, _ := db.Pool.Query(ctx, `
		INSERT INTO connections (id, kind, site, name, remote_host, pace, poll_at, succeeded_at)
		SELECT gen_random_uuid(), 'ical', 'other', '', host::text, CASE WHEN i % 100 = 0 THEN $4::int WHEN i % 4 = 1 THEN 0 ELSE $5 END, due, due - $3::interval
		FROM generate_series(1, $1::int) host, generate_series(1, $2::int) i, LATERAL (SELECT nightbook_now() + $3::interval * i / $2 AS due) d
		RETURNING id, pace`, c.hosts, c.feedsEach, every, int(JustSoldPace), int(FastPace))
	paces := map[master.ConnectionID]Pace{}
	var id master.ConnectionID
	var pace Pace
	_, err := pgx.ForEachRow(rows, []any{&id, &pace}, func() error { paces[id] = pace; return nil })
	check(err)
	s := Scheduler{Pool: db.Pool, Budget: Budget{Pool: db.Pool, Rate: c.rate}, Drivers: Registry{idlePoller{}}, Log: slog.Default()}
	waits = map[Pace][]time.Duration{}
	last := map[master.ConnectionID]time.Time{}
	poll := func(due []leased, patience time.Duration) {
		var ids []master.ConnectionID
		var ats, nexts []time.Time
		for _, conn := range due {
			wait, err := s.Budget.reserve(ctx, conn.RemoteHost, Routine, patience)
			if errors.Is(err, ErrOverBudget) && patience == 0 {
				s.putBackFast(ctx, conn.Connection)
				continue
			} else if errors.Is(err, ErrOverBudget) {
				s.putBack(ctx, conn.Connection, rand.N(maxPutBack))
				continue
			}
			check(err)
			at := now.Add(max(0, wait))
			if before, ok := last[conn.ID]; ok {
				waits[paces[conn.ID]] = append(waits[paces[conn.ID]], at.Sub(before))
			}
			last[conn.ID], ids, ats, nexts = at, append(ids, conn.ID), append(ats, at), append(nexts, at.Add(queue.Jitter(every)))
		}
		_, err := db.Pool.Exec(ctx, `
			UPDATE connections c SET succeeded_at = at, poll_at = next
			FROM unnest($1::uuid[], $2::timestamptz[], $3::timestamptz[]) p (id, at, next) WHERE c.id = p.id`, ids, ats, nexts)
		check(err)
		polls += len(ids)
	}
	for end := now.Add(length); now.Before(end); now = now.Add(c.step) {
		db.SetNow(t, now)
		due, _, err := s.lease(ctx, nil, maxWorkers)
		check(err)
		poll(due, routinePatience)
		due, err = s.leaseFast(ctx, nil, maxFastInFlight)
		check(err)
		poll(due, 0)
	}
	for _, w := range waits {
		slices.Sort(w)
	}
	return waits, polls
}

func TestFastPollsTakeOnlySpareBudgetAndTheJustSoldGoFirst(t *testing.T) {
	db, ctx := pgtest.New(t), t.Context()
	db.SetNow(t, time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC))
	_, err := db.Pool.Exec(ctx, `
		INSERT INTO connections (id, kind, site, name, remote_host, pace, failures, poll_at, succeeded_at)
		SELECT gen_random_uuid(), 'ical', 'other', name, host, pace, failures, nightbook_now() + due::interval, nightbook_now() - age::interval
		FROM (VALUES
			('a', 'due', 10, 0, 0, '0', '5m'), ('a', 'sold', 3, 2, 0, '4m', '1m'), ('a', 'near', 20, 1, 0, '1m', '4m'),
			('a', 'failing', 3, 2, 1, '1m', '4m'), ('a', 'fresh', 3, 2, 0, '4m', '30s'),
			('b', 'due', 40, 0, 0, '0', '5m'), ('b', 'sold', 3, 2, 0, '4m', '1m'), ('c', 'calm', 3, 0, 0, '1m', '4m')
		) v (host, name, count, pace, failures, due, age), generate_series(1, count)`)
	if err != nil {
		t.Fatal(err)
	}
	s := Scheduler{Pool: db.Pool, Budget: Budget{Pool: db.Pool, Rate: 20}, Drivers: Registry{idlePoller{}}}
	spend := func(due []leased, patience time.Duration) map[string]int {
		counts := map[string]int{}
		for _, c := range due {
			if _, err := s.Budget.reserve(ctx, c.RemoteHost, Routine, patience); err != nil {
				t.Fatalf("%s on %s: %v", c.Name, c.RemoteHost, err)
			}
			counts[c.RemoteHost+" "+c.Name]++
		}
		return counts
	}
	want := func(counts map[string]int) {
		t.Helper()
		fast, err := s.leaseFast(ctx, nil, maxFastInFlight)
		if got := spend(fast, 0); err != nil || !maps.Equal(got, counts) {
			t.Fatalf("the fast polls are %v, %v; want %v", got, err, counts)
		}
	}
	due, _, err := s.lease(ctx, nil, maxWorkers)
	if spend(due, routinePatience); err != nil {
		t.Fatal(err)
	}
	want(map[string]int{"a sold": 3, "a near": 2})
	want(nil)
	db.Advance(t, time.Second)
	want(map[string]int{"a near": 15})
	db.Advance(t, time.Second)
	want(map[string]int{"a near": 3, "b sold": 3})
}

// BenchmarkCrowdedSchedule gives the waits between polls at 15,200 feeds on four hosts.
func BenchmarkCrowdedSchedule(b *testing.B) {
	const length = 15 * time.Minute
	for b.Loop() {
		waits, polls := crowd{hosts: 4, feedsEach: 3800, rate: 20, step: time.Second}.run(b, length)
		for pace, name := range map[Pace]string{NormalPace: "ordinary", FastPace: "brisk", JustSoldPace: "sold"} {
			w := waits[pace]
			b.ReportMetric(w[len(w)/2].Seconds(), name+"-median-s")
			b.ReportMetric(w[len(w)-1].Seconds(), name+"-longest-s")
		}
		b.ReportMetric(float64(polls)/length.Seconds()/4, "polls/s/host")
	}
}
