package sim

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// audit is what a run remembers of what nightbook has shown.
type audit struct {
	version int64 // Of the calendar, when it was last audited.
	onSale  map[*room]night.Set
	changed map[night.Night]time.Time // When each night was last sold or given up.
	counted map[*room]night.Set       // The nights already found closed, once settled.

	judged    map[master.CaseID]bool
	inReview  map[master.CaseID]bool // The false cases that have yet to wake anybody.
	open      []openCase
	doubles   []*doubleSale
	questions []master.Alert                 // Those that are open.
	asked     map[master.AlertID]master.Stay // The stay that a question is about, if it is about one.
	woke      map[master.AlertID]bool        // Has every question so far.
}

func newAudit() audit {
	return audit{
		onSale: map[*room]night.Set{}, changed: map[night.Night]time.Time{}, counted: map[*room]night.Set{},
		judged: map[master.CaseID]bool{}, inReview: map[master.CaseID]bool{}, woke: map[master.AlertID]bool{},
		asked: map[master.AlertID]master.Stay{},
	}
}

func (a *audit) noteChange(nights night.Set, now time.Time) {
	for n := range nights.All() {
		a.changed[n] = now
	}
}

// observe audits the calendar whenever it has changed, and shows the host what is new.
func (r *run) observe(ctx context.Context) error {
	r.countWakingQuestions()
	if !r.daemon.busy {
		return nil
	}
	r.daemon.busy = false
	r.logPolls()
	alerts := r.daemon.alerts
	if err := r.readSchedule(ctx); err != nil {
		return err
	}
	changed := r.audit.version != r.daemon.version
	r.audit.version = r.daemon.version
	if changed {
		if err := r.auditAvailability(ctx); err != nil {
			return err
		}
		if err := r.auditCases(ctx); err != nil {
			return err
		}
	}
	if changed || alerts != r.daemon.alerts {
		if err := r.auditQuestions(ctx); err != nil {
			return err
		}
	}
	r.followDoubleSales()
	r.tellHost()
	return nil
}

// inPlay is every night that a guest can have touched.
func (r *run) inPlay() night.Range { return night.Span(r.tonight(), nightsInDemand+4*longestStay) }

func (r *run) availability(ctx context.Context, rm *room, nights night.Range) (map[night.Night]int, error) {
	states, err := r.daemon.Nights(ctx, account.Admin, rm.id, nights)
	available := make(map[night.Night]int, len(states))
	for _, s := range states {
		available[s.Night] = s.Available
	}
	return available, err
}

// auditAvailability finds the beds that were taken off sale for a guest, and are
// on sale again though the guest is still coming.
func (r *run) auditAvailability(ctx context.Context) error {
	nights := night.SetOf(r.inPlay())
	short := map[*room]night.Set{} // Where more is on sale than the guests we were told of leave.
	for _, rm := range r.rooms {
		available, err := r.availability(ctx, rm, r.inPlay())
		if err != nil {
			return err
		}
		exceeds := func(m measure) night.Set {
			return filter(nights, func(n night.Night) bool { return available[n] > max(0, r.ledger.free(rm, n, m)) })
		}
		reopened := exceeds(honouredGuests)
		r.count(Reopened, reopened.Len(), "%s, direct: %s", rm.name, reopened)
		short[rm] = exceeds(toldGuests)
		if onSale := filter(nights, func(n night.Night) bool { return available[n] > 0 }); !onSale.Equal(r.audit.onSale[rm]) {
			r.audit.onSale[rm] = onSale
			r.logf("nightbook has %s closed on %s", rm.name, nights.Minus(onSale))
		}
		for _, v := range r.ledger {
			if v.room.sharesBeds(rm) {
				v.honoured = v.honoured.Minus(reopened) // Count it once.
			}
		}
	}
	for _, v := range r.ledger {
		honoured := filter(v.told, func(n night.Night) bool { return v.gaveUp[n].IsZero() })
		for _, part := range v.room.parts {
			honoured = honoured.Minus(short[part])
		}
		v.honoured = v.honoured.Union(honoured)
	}
	return nil
}

// auditWithdrawn checks the nights that have just left a site's copy of our feed.
func (r *run) auditWithdrawn(l *listing, withdrawn night.Set) {
	open := withdrawn.From(r.firstNight(l.site)).Minus(r.closures(l).all())
	reopened := filter(open, func(n night.Night) bool { return r.ledger.free(l.room, n, honouredGuests) <= 0 })
	r.count(Reopened, reopened.Len(), "%s: %s", l, reopened)
}
