package sim

import (
	"context"
	"errors"
	"math"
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
	justRead bool
	decided  moment // The calendar when the last poll began.
}

func (p pollSchedule) next() time.Time {
	if !p.early.IsZero() && (p.routine.IsZero() || p.early.Before(p.routine)) {
		return p.early
	}
	return p.routine
}

func (r *run) jittered(intervals int) time.Time {
	wait := time.Duration(intervals) * defaults().PollEvery
	return r.now.Add(wait - r.upTo(wait/10))
}

// pollIfNeeded skips a routine poll that would put the same answer to the same
// calendar as the last did, which changed nothing.
func (r *run) pollIfNeeded(ctx context.Context, l *listing) error {
	p := &l.polls
	if !p.failing && !p.early.Equal(r.now) && p.decided == r.moment() && l.served.answer == r.answerOf(l) {
		p.routine = r.jittered(1)
		return nil
	}
	return r.poll(ctx, l)
}

func (r *run) poll(ctx context.Context, l *listing) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	before := l.served.answer
	err := r.daemon.Scheduler().Pollers[feed.Kind].Poll(ctx, l.connection)
	if a := l.served.answer; a != before {
		r.logf("%s is polled and shows %s %s", l, a.page.shown, a.fault)
	}
	if _, atFault := errors.AsType[*channels.Failure](err); atFault && l.served.fault != healthy {
		return nil
	}
	return err
}

// readSchedule picks up the polls that the daemon wants, and the calendar's version.
func (r *run) readSchedule(ctx context.Context) error {
	rows, _ := r.daemon.db.Pool.Query(ctx, `
		SELECT c.id, c.poll_at, c.failures > 0, p.version FROM connections c JOIN properties p ON p.id = c.property_id
		WHERE p.id = $1 ORDER BY c.id`, r.daemon.property)
	var id master.SellerID
	var due time.Time
	var failing bool
	_, err := pgx.ForEachRow(rows, []any{&id, &due, &failing, &r.daemon.version}, func() error {
		p := &r.listingOf(id).polls
		intervals := float64(due.Sub(r.now)) / float64(nominalInterval)
		if p.justRead {
			p.routine = r.jittered(max(1, int(math.Ceil(intervals))))
		}
		p.early, p.failing, p.justRead = time.Time{}, failing, false
		if intervals < 0.5 {
			p.early = due.In(r.zone)
		}
		return nil
	})
	return err
}

// listingOf returns nil for a direct stay's seller.
func (r *run) listingOf(id master.SellerID) *listing {
	for _, l := range r.listings {
		if l.connection == id {
			return l
		}
	}
	return nil
}
