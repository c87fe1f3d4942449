package sim

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/ground"
)

// siteLimit is the kind of alert that tells of a labelled block taken for a limit. It needs no answer.
const siteLimit master.AlertKind = "site_limit"

// holdsBack reports whether an alert is a notice of nights that have left a feed and are kept closed.
func holdsBack(a master.Alert) bool { return slices.Equal(a.Answers, []ground.Answer{ground.Release}) }

// auditQuestions reads the open questions and notices, and counts the new ones.
func (r *run) auditQuestions(ctx context.Context) error {
	if r.audit.questions = nil; r.daemon.alerts == 0 {
		return nil
	}
	alerts, err := master.Alerts(ctx, r.daemon.db.Pool, master.Scope{Property: r.daemon.property}, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, q := range slices.Backward(alerts) {
		if len(q.Answers) == 0 || q.Kind == siteLimit {
			continue
		}
		r.audit.questions = append(r.audit.questions, q)
		if _, known := r.audit.woke[q.ID]; known {
			continue
		}
		r.audit.woke[q.ID] = false
		if !q.Stay.IsZero() {
			if r.audit.asked[q.ID], err = master.GetStay(ctx, r.daemon.db.Pool, q.Stay); err != nil {
				return err
			}
		}
		figure := Questions
		if holdsBack(q) {
			figure = HeldBackNotices
		}
		r.count(figure, 1, "%s from %s, %s", q.Kind, r.listingOf(q.Seller.ID), q.Nights)
	}
	r.countWakingQuestions()
	return nil
}

// countWakingQuestions counts those whose time has come while they were open.
func (r *run) countWakingQuestions() {
	for _, q := range r.audit.questions {
		if q.UrgentAt == nil || q.UrgentAt.After(r.now) || r.audit.woke[q.ID] {
			continue
		}
		r.audit.woke[q.ID] = true
		r.count(WakingQuestions, 1, "%s from %s, %s", q.Kind, r.listingOf(q.Seller.ID), q.Nights)
	}
}
