package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// diligence is when a host answers.
type diligence string

const (
	atOnce    diligence = "at once"
	hoursLate diligence = "hours late"
	never     diligence = "never"
)

const (
	// A late host takes between these two to look at what nightbook asks.
	shortestDelay = time.Hour
	longestDelay  = 6 * time.Hour
	// retryAnswerAfter is when a host tries again, if a site's export still contradicts the answer.
	retryAnswerAfter = 30 * time.Minute
)

// host answers questions and suspected cases, by what the sites' own pages say at that moment.
type host struct {
	answers diligence
	seen    map[string]bool // The matters that have been answered, by what they said then.
	coming  bool            // A visit is on the agenda.
}

func newHost(answers diligence) host { return host{answers: answers, seen: map[string]bool{}} }

func (r *run) chooseHost() {
	r.host = newHost(pick(r, atOnce, hoursLate, never))
	r.logf("the host answers %s", r.host.answers)
}

// matter is an open case or question.
type matter struct {
	key    string // It changes with what is asked.
	rooms  []master.RoomID
	nights night.Set
	answer action // Nil if there is nothing to say.
}

func (r *run) matterOf(q master.Alert) matter {
	m := matter{
		key: fmt.Sprint(q.ID, q.Nights), rooms: []master.RoomID{q.Room}, nights: q.Nights,
		answer: func(ctx context.Context) error { return r.answerQuestion(ctx, q) },
	}
	for _, v := range r.ledger { // What is left of a moved guest closes the room that they were moved to.
		if q.Kind == master.AlertKind(reconcile.MaybeGone) && v.rehoused() && v.listing.connection == q.Seller.ID {
			m.rooms = append(m.rooms, v.room.id)
		}
	}
	if ours, ok := r.audit.asked[q.ID]; ok {
		m.rooms, m.nights = append(m.rooms, ours.Room), ours.Nights
	}
	return m
}

// matters returns those that the host has not answered.
func (r *run) matters() []matter {
	var all []matter
	for _, q := range r.audit.questions {
		all = append(all, r.matterOf(q))
	}
	for _, c := range r.audit.open {
		m := matter{key: fmt.Sprint(c.ID, c.Nights, c.Stays), nights: c.Nights}
		for _, s := range c.stays {
			m.rooms = append(m.rooms, s.Room)
		}
		if c.Certainty == master.Suspected || slices.ContainsFunc(c.stays, r.repeatsGuest) {
			m.answer = func(ctx context.Context) error { return r.answerCase(ctx, c) }
		} else if r.host.answers != never {
			continue
		}
		all = append(all, m)
	}
	return slices.DeleteFunc(all, func(m matter) bool { return r.host.seen[m.key] })
}

// unanswered returns the nights of a room that are named in a matter which waits for
// the host. So do the stays of a confirmed case, since nobody here works one.
func (r *run) unanswered(rm *room) night.Set {
	var nights night.Set
	for _, c := range r.audit.open {
		if c.Certainty == master.Certain && !c.Ended && slices.ContainsFunc(c.stays, func(s master.Stay) bool { return r.roomOf(s.Room).sharesBeds(rm) }) {
			for _, s := range c.stays {
				nights = nights.Union(s.Nights)
			}
		}
	}
	for _, m := range r.matters() {
		if slices.ContainsFunc(m.rooms, func(id master.RoomID) bool { return r.roomOf(id).sharesBeds(rm) }) {
			nights = nights.Union(m.nights)
		}
	}
	return nights
}

// tellHost plans the host's next visit, if anything waits for one.
func (r *run) tellHost() {
	if r.host.answers == never || r.host.coming || len(r.matters()) == 0 {
		return
	}
	var delay time.Duration
	if r.host.answers == hoursLate {
		delay = shortestDelay + r.upTo(longestDelay-shortestDelay)
	}
	r.host.coming = true
	r.after(delay, r.visit)
}

// answerSetUp has every host answer what a listing's first poll asks, which the last
// page of its set-up shows. Cases are not on that page.
func (r *run) answerSetUp(ctx context.Context, l *listing) error {
	if err := r.observe(ctx); err != nil || r.SkipsSetUp {
		return err
	}
	for _, q := range r.audit.questions {
		if q.Seller.ID != l.connection {
			continue
		}
		if err := r.settle(ctx, r.matterOf(q)); err != nil {
			return err
		}
	}
	return r.observe(ctx)
}

// mostAnswersPerVisit stops a run in which each answer raises a new matter.
const mostAnswersPerVisit = 100

// visit has the host answer one matter after another, looking again after each.
func (r *run) visit(ctx context.Context) error {
	for range mostAnswersPerVisit {
		waiting := r.matters()
		if len(waiting) == 0 {
			r.host.coming = false
			return nil
		}
		if err := r.settle(ctx, waiting[0]); err != nil {
			return err
		}
		if err := r.observe(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("the host has given %d answers, and nightbook keeps asking", mostAnswersPerVisit)
}

// settle answers a matter. If nightbook refuses the answer, the host tries again in a while.
func (r *run) settle(ctx context.Context, m matter) error {
	r.host.seen[m.key] = true
	if err := r.wake(ctx); err != nil {
		return err
	}
	err := m.answer(ctx)
	if refusal.CodeOf(err) == "" {
		return err
	}
	figure := RefusedAnswers
	if refused, _ := errors.AsType[*refusal.Error](err); refused.Message.Key == "feed_stay.still_closed" { // No page offers that answer.
		figure = EarlyReleases
	}
	r.count(figure, 1, "%v", err)
	r.after(retryAnswerAfter, offline(func() {
		delete(r.host.seen, m.key)
		if !r.host.coming {
			r.host.coming = true
			r.after(0, r.visit)
		}
	}))
	return nil
}
