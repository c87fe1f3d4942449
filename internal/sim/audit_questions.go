package sim

import (
	"context"
	"slices"

	"nightbook/master"
)

// auditQuestions reads the open questions, and counts the new ones.
func (r *run) auditQuestions(ctx context.Context) error {
	if r.audit.questions = nil; r.daemon.alerts == 0 {
		return nil
	}
	alerts, err := master.Alerts(ctx, r.daemon.db.Pool, master.Scope{Property: r.daemon.property}, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, q := range slices.Backward(alerts) {
		if q.Kind != "linked_room" && q.Kind != "long_closure" {
			continue
		}
		r.audit.questions = append(r.audit.questions, q)
		if _, known := r.audit.woke[q.ID]; !known {
			r.audit.woke[q.ID] = false
			r.count(Questions, 1, "%s, from %s on %s", q.Kind, r.listingOf(q.Seller.ID), q.Nights)
		}
	}
	return nil
}

func (r *run) countWakingQuestions() {}
