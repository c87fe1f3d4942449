package sim

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/master/night"
)

const (
	// Trade begins in the evening, so that every run crosses midnight.
	eveningHour = 19
	tradeFor    = 6 * time.Hour
	// settleFor lets a cancellation pass through two mass releases and the
	// slowest site's fetch of each.
	settleFor = 16 * time.Hour
	timezone  = "Asia/Kolkata"

	day = 24 * time.Hour
	// noon is when the night in progress ends.
	noon = 12 * time.Hour
)

var firstDay = night.Date(2030, time.March, 4)

// run is one seed of one scenario.
type run struct {
	Scenario

	seed   uint64
	rand   *rand.Rand
	zone   *time.Location
	now    time.Time
	agenda []event // Soonest first.
	trace  io.Writer
	tally  Tally
	inTown bool // It is one house of a [Rush].

	began, tradeEnds time.Time
	host             host
	sheet            sheet

	gap      int // Every room's preparation nights.
	rooms    []*room
	listings []*listing
	partner  *pushPartner // Nil unless the scenario has one.
	ledger   ledger
	daemon   realDaemon
	audit    audit
}

type action func(context.Context) error

type event struct {
	at time.Time
	do action
}

// Run plays one seed, and tells its story to trace unless that is nil. Runs may
// use a database one after another, provided that no seed is repeated in it.
func Run(ctx context.Context, db *scratch.Database, s Scenario, seed uint64, trace io.Writer) (Tally, error) {
	zone, err := time.LoadLocation(timezone)
	if err != nil {
		return Tally{}, err
	}
	r := &run{Scenario: s, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), zone: zone, trace: trace, audit: newAudit()}
	r.now = firstDay.Start(zone).Add(eveningHour*time.Hour + r.upTo(3*time.Hour))
	if err := r.play(ctx, db); err != nil {
		return r.tally, fmt.Errorf("%s, seed %d, at %s: %w", s.Name, seed, r.now.Format(time.DateTime), err)
	}
	return r.tally, nil
}

func (r *run) play(ctx context.Context, db *scratch.Database) error {
	r.began = r.now
	r.buildHouse()
	r.chooseHost()
	r.planTrade()
	r.planFaults()
	r.export()
	if err := r.startDaemon(ctx, db); err != nil {
		return err
	}
	r.daily(noon-time.Second, r.auditDay)
	for end := r.tradeEnds.Add(settleFor); r.now.Before(end); {
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	return r.auditSettled(ctx)
}

// dueListing returns the listing that is polled next.
func (r *run) dueListing() *listing {
	return slices.MinFunc(r.listings, func(a, b *listing) int { return a.polls.next().Compare(b.polls.next()) })
}

// next returns when the next step is.
func (r *run) next() time.Time {
	return slices.MinFunc([]time.Time{r.agenda[0].at, r.dueListing().polls.next()}, time.Time.Compare)
}

// step jumps to the next event or poll, and audits what comes of it.
func (r *run) step(ctx context.Context) error {
	l := r.dueListing()
	var err error
	if next := r.agenda[0]; !next.at.After(l.polls.next()) {
		r.now, r.agenda = next.at, r.agenda[1:]
		err = next.do(ctx)
		r.export()
	} else {
		r.now = l.polls.next()
		err = r.pollIfNeeded(ctx, l)
	}
	if err != nil {
		return err
	}
	if err := r.observe(ctx); err != nil {
		return err
	}
	return r.pushNews(ctx)
}

// after puts an action on the agenda, behind any others at the same moment.
func (r *run) after(wait time.Duration, do action) {
	at := r.now.Add(wait)
	i := sort.Search(len(r.agenda), func(i int) bool { return r.agenda[i].at.After(at) })
	r.agenda = slices.Insert(r.agenda, i, event{at, do})
}

// every repeats an action for the rest of the run.
func (r *run) every(first, interval time.Duration, do action) {
	r.after(first, func(ctx context.Context) error {
		r.every(interval, interval, do)
		return do(ctx)
	})
}

// daily repeats an action at a time of day, counted from midnight.
func (r *run) daily(at time.Duration, do action) {
	first := r.today().Start(r.zone).Add(at).Sub(r.now)
	if first <= 0 {
		first += day
	}
	r.every(first, day, do)
}

// offline makes an action of something that happens without nightbook.
func offline(do func()) action {
	return func(context.Context) error {
		do()
		return nil
	}
}

func (r *run) today() night.Night { return night.At(r.now, r.zone) }

// tonight is the night in progress: until noon, the one that began yesterday.
func (r *run) tonight() night.Night { return night.At(r.now.Add(-noon), r.zone) }

// halfDay changes at midnight and at noon, when the same feed can take on a new meaning.
type halfDay struct{ today, tonight night.Night }

func (r *run) halfDay() halfDay { return halfDay{r.today(), r.tonight()} }

// upTo returns whole seconds, less than limit.
func (r *run) upTo(limit time.Duration) time.Duration {
	return time.Duration(r.rand.Int64N(int64(limit))).Truncate(time.Second)
}

func (r *run) oneIn(n int) bool { return r.rand.IntN(n) == 0 }

func pick[T any](r *run, from ...T) T { return from[r.rand.IntN(len(from))] }

func (r *run) logf(format string, args ...any) {
	if r.trace != nil {
		_, _ = fmt.Fprintf(r.trace, "%s  %s\n", r.now.Format("Jan 2 15:04:05"), fmt.Sprintf(format, args...))
	}
}

// count adds to a figure, and says why in the trace.
func (r *run) count(f Figure, n int, format string, args ...any) {
	if n > 0 {
		r.tally[f] += n
		r.logf("[%s] %s", f, fmt.Sprintf(format, args...))
	}
}
