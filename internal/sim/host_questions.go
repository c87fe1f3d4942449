package sim

import (
	"context"

	"nightbook/master"
)

// answerQuestion has the host say what the entry in a question is.
func (r *run) answerQuestion(ctx context.Context, q master.Alert) error {
	return r.ruleOn(ctx, r.listingOf(q.Seller.ID), q.Nights)
}
