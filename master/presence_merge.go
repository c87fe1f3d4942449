package master

import (
	"context"
	"slices"
	"strings"

	"nightbook/master/refusal"
)

// savePresence stores a stay's new presence on it and on the others among members, which are
// merged with it. The one that was checked in first keeps it if they are separated.
func (e *Editor) savePresence(ctx context.Context, stay Stay, members []Stay, action Action) (Stay, error) {
	owner := max(0, slices.IndexFunc(members, func(s Stay) bool { return s.HasArrived() && !s.presenceCopied }))
	members[0] = stay
	for i := range members {
		members[i].copyPresence(stay)
		members[i].presenceCopied = i != owner && stay.HasArrived()
		e.save(members[i])
	}
	e.recordStay(stay, action, refusal.Verbatim(strings.Join(stay.UnitNames, ", ")))
	if !stay.Unreached.Empty() { // They have turned up, and may need a case again.
		return members[0], e.refreshCases(ctx, nil)
	}
	return members[0], e.flush(ctx)
}

func (s *Stay) copyPresence(from Stay) {
	s.StayPresence, s.presenceCopied = from.StayPresence, true
	if s.Room != from.Room {
		s.UnitNames = nil
	}
}

// takePresence gives a stay that is being merged the presence of the first of the others that has one, unless it has its own.
func (s *Stay) takePresence(others []Stay) {
	if i := slices.IndexFunc(others, Stay.HasArrived); i >= 0 && !s.HasArrived() {
		s.copyPresence(others[i])
	}
}

// dropCopiedPresence undoes [Stay.takePresence].
func (s *Stay) dropCopiedPresence() {
	if s.presenceCopied {
		s.StayPresence = StayPresence{}
	}
}

// passPresenceToFirstParts follows the splitting of a site's entries: whoever has arrived is the guest of
// the part that has the first night. Known is the seller's stays before the sales, which have been queued.
func (e *Editor) passPresenceToFirstParts(known map[string]Stay, sales []Sale) {
	for _, part := range sales {
		whole := known[part.SplitFrom]
		if _, existed := known[part.Ref]; existed || !whole.HasArrived() || part.Dates.From > whole.Dates.From {
			continue
		}
		for ref, presence := range map[string]StayPresence{part.Ref: whole.StayPresence, whole.SellerRef: {}} {
			set := presence.columns()
			e.queue(`UPDATE stays SET (`+set.list("")+`) = (`+placeholders(3, len(set))+`) WHERE seller_id = $1 AND seller_ref = $2`,
				append([]any{whole.Connection, ref}, set.fields()...)...)
		}
	}
}
