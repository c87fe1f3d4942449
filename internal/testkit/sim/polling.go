package sim

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
)

// nominalInterval is the poll interval that the daemon is given. Its own jitter
// is random, so routine polls must never come due by themselves. A due time far
// ahead is then read as a number of intervals, to be scaled to the real one and
// jittered from the seed, and a near one as a request for an early poll.
const nominalInterval = 1000 * time.Hour

// pollSchedule is when a listing is next read.
type pollSchedule struct {
	routine  time.Time
	early    time.Time // Zero unless the daemon has asked for one.
	failing  bool
	brisk    bool // The daemon wants extra polls.
	justRead bool
	settled  settlement
	skipped  time.Time // The latest poll that was left out, until the daemon is told of it.
	// jitter is the listing's own, so that leaving out a poll changes no other draw.
	jitter *rand.Rand
}

// settlement is the daemon's own record that the feed which it last read changes nothing.
type settlement struct {
	until   time.Time
	version int64 // The calendar's, at that poll.
	current bool  // Nothing on which it rested has changed since.
}

func (p pollSchedule) next() time.Time {
	if !p.early.IsZero() && (p.routine.IsZero() || p.early.Before(p.routine)) {
		return p.early
	}
	return p.routine
}

func (r *run) jittered(p *pollSchedule, intervals int) time.Time {
	wait := time.Duration(intervals) * defaults().PollEvery
	if r.inTown && p.brisk && !p.failing {
		wait = time.Minute
	}
	return r.now.Add(wait - time.Duration(p.jitter.Int64N(int64(wait/10))).Truncate(time.Second))
}

func (r *run) pollIfNeeded(ctx context.Context, l *listing) error {
	idle, err := r.idle(ctx, l)
	if err != nil {
		return err
	}
	if idle {
		l.polls.routine, l.polls.skipped = r.jittered(&l.polls, 1), r.now
		return nil
	}
	return r.poll(ctx, l)
}

// idle reports whether the daemon would only note the time of a poll: it has found
// that this answer changes nothing, and nothing on which that rested has moved since.
func (r *run) idle(ctx context.Context, l *listing) (bool, error) {
	p := l.polls
	if r.EveryPoll || p.failing || p.early.Equal(r.now) || !r.now.Before(p.settled.until) || l.served.answer != r.answerOf(l) {
		return false, nil
	}
	if p.settled.current || !r.inTown {
		return p.settled.current, nil
	}
	now, err := r.moment(ctx, l.room) // In a town, a change in another room does not count.
	return now.version <= p.settled.version, err
}

func (r *run) poll(ctx context.Context, l *listing) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	poller, _ := channels.DriverAs[channels.Poller](r.daemon.wiring.Scheduler().Drivers, feed.Kind)
	err := poller.Poll(ctx, l.connection)
	r.logPolls()
	if _, atFault := errors.AsType[*channels.Failure](err); atFault && l.served.fault != healthy {
		return nil
	}
	return err
}

// logPolls traces the new answers that the daemon has read, whoever asked for them.
func (r *run) logPolls() {
	for _, l := range r.listings {
		if s := &l.served; s.answer != s.logged {
			s.logged = s.answer
			r.logf("%s is polled and shows %s %s", l, s.page.shown, s.fault)
		}
	}
}

// recordSkippedPolls writes what the polls that were left out would have written: the
// time of the last whole read, by which the daemon times an echo.
func (r *run) recordSkippedPolls(ctx context.Context) error {
	var ids []master.ConnectionID
	var times []time.Time
	for _, l := range r.listings {
		if p := &l.polls; !p.skipped.IsZero() {
			ids, times, p.skipped = append(ids, l.connection), append(times, p.skipped), time.Time{}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := r.daemon.db.Pool.Exec(ctx, `
		UPDATE connections c SET succeeded_at = s.at, read_at = s.at FROM unnest($1::uuid[], $2::timestamptz[]) s (id, at) WHERE c.id = s.id`, ids, times)
	return err
}

// readSchedule picks up the polls that the daemon wants, and the calendar's version.
func (r *run) readSchedule(ctx context.Context) error {
	rows, _ := r.daemon.db.Pool.Query(ctx, `
		SELECT c.id, c.poll_at, c.failures > 0, c.pace > 0, p.version,
			CASE WHEN f.settled_version IS NULL THEN 'epoch' ELSE f.settled_until END, coalesce(f.settled_version, 0),
			coalesce(f.settled_version, 0) >= CASE WHEN f.settled_alone THEN p.rearranged_in ELSE p.version END,
			(SELECT count(*) FROM cases WHERE property_id = $1 AND closed_at IS NULL),
			(SELECT count(*) FROM alerts WHERE property_id = $1 AND closed_at IS NULL)
		FROM connections c JOIN feeds f ON f.connection_id = c.id JOIN properties p ON p.id = c.property_id
		WHERE p.id = $1 AND c.kind = $2 ORDER BY c.id`, r.daemon.property, feed.Kind)
	var id master.ConnectionID
	var due time.Time
	var settled settlement
	var failing, brisk bool
	d := &r.daemon
	columns := []any{&id, &due, &failing, &brisk, &d.version, &settled.until, &settled.version, &settled.current, &d.cases, &d.alerts}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		p := &r.listingOf(id).polls
		intervals := float64(due.Sub(r.now)) / float64(nominalInterval)
		if p.failing, p.brisk = failing, brisk; p.justRead {
			p.routine = r.jittered(p, max(1, int(math.Ceil(intervals))))
		}
		p.early, p.justRead, p.settled = time.Time{}, false, settled
		if intervals < 0.5 {
			p.early = slices.MaxFunc([]time.Time{due.In(r.zone), r.now}, time.Time.Compare)
		}
		return nil
	})
	return err
}

// listingOf returns nil for a seller that is not a site.
func (r *run) listingOf(id master.ConnectionID) *listing {
	for _, l := range r.listings {
		if l.connection == id && !id.IsZero() {
			return l
		}
	}
	return nil
}
