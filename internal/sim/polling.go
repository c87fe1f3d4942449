package sim

import (
	"context"
	"errors"
	"math"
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
	imported bool  // The site has imported something new since the last poll.
	history  int64 // The length of the calendar's history at the last poll.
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
	return r.now.Add(wait - r.upTo(wait/10))
}

func (r *run) pollIfNeeded(ctx context.Context, l *listing) error {
	if r.idle(l) {
		l.polls.routine = r.jittered(&l.polls, 1)
		return nil
	}
	return r.poll(ctx, l)
}

// idle reports whether a poll would find nothing new. An unchanged feed can take
// on a new meaning as the calendar changes, but only for a cottage, or while it
// still shows a closure that we have withdrawn.
func (r *run) idle(l *listing) bool {
	p := l.polls
	if p.failing || p.imported || p.early.Equal(r.now) || l.served.answer != r.answerOf(l) {
		return false
	}
	return p.history == r.daemon.history || len(l.room.parts) == 1 && l.served.withdrawn.Empty()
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
		SELECT c.id, c.poll_at, c.failures > 0, c.pace > 0, p.version, (SELECT count(*) FROM history WHERE property_id = $1)
		FROM connections c JOIN properties p ON p.id = c.property_id WHERE p.id = $1 AND c.kind = $2 ORDER BY c.id`, r.daemon.property, feed.Kind)
	var id master.SellerID
	var due time.Time
	var failing, brisk bool
	_, err := pgx.ForEachRow(rows, []any{&id, &due, &failing, &brisk, &r.daemon.version, &r.daemon.history}, func() error {
		p := &r.listingOf(id).polls
		intervals := float64(due.Sub(r.now)) / float64(nominalInterval)
		if p.failing, p.brisk = failing, brisk; p.justRead {
			p.routine = r.jittered(p, max(1, int(math.Ceil(intervals))))
		}
		p.early, p.justRead = time.Time{}, false
		if intervals < 0.5 {
			p.early = slices.MaxFunc([]time.Time{due.In(r.zone), r.now}, time.Time.Compare)
		}
		return nil
	})
	return err
}

// listingOf returns nil for a seller that is not a site.
func (r *run) listingOf(id master.SellerID) *listing {
	for _, l := range r.listings {
		if l.connection == id {
			return l
		}
	}
	return nil
}
