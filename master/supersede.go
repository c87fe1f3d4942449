package master

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master/ground"
	"nightbook/master/refusal"
)

// CanSupersede reports whether an entry has all the coming nights of a stay that no site holds.
func (e *Editor) CanSupersede(ours, theirs Stay) bool {
	return ours.Connection.IsZero() && ours.Nights.From(e.property.Today(e.now)).Minus(theirs.Nights).Empty()
}

// Supersede ends a stay of ours in favour of its site's entry for the same guest,
// so that the site can change and cancel it. The entry takes over its details, its
// room and whatever was merged with it.
func (e *Editor) Supersede(ctx context.Context, ours, theirs StayID, rule ground.Rule) error {
	members, err := e.withMerged(ctx, ours)
	if err != nil {
		return err
	}
	entry, err := e.Stay(ctx, theirs)
	if err != nil {
		return err
	}
	old, c := members[0], changeOf(append(members, entry)...)
	entry.enter(old.EnteredGuest())
	entry.StayDetails = entry.Or(old.StayDetails)
	entry.Walked = entry.Walked.Union(old.Walked.Intersect(entry.Nights))
	if ours := cmp.Or(old.Code, old.Reference); !strings.EqualFold(ours, entry.Code) {
		entry.Reference = cmp.Or(entry.Reference, ours)
	}
	entry.roomIfApart = RoomID{}
	if entry.Room == entry.SoldRoom {
		entry.follow(old)
	}
	entry.takePresence(members)
	if err := e.mergeOnGround(entry, ActionMerged, rule); err != nil {
		return err
	}
	c.add(entry)
	members[0].State, members[0].Superseded = Cancelled, true
	for _, s := range slices.Backward(members) { // The superseded stay's line is last, for [Editor.Unmerge].
		s.MergedInto = entry.leadID()
		if err := e.mergeOnGround(s, ActionMerged, rule); err != nil {
			return err
		}
	}
	e.queue(`
		UPDATE alerts a SET stay_id = $3 WHERE property_id = $1 AND closed_at IS NULL AND kind = $4 AND stay_id = $2 AND NOT EXISTS (
			SELECT FROM alerts o WHERE (o.seller_id, o.kind, o.stay_id, o.subject) = (a.seller_id, a.kind, $3, a.subject) AND o.closed_at IS NULL)`,
		e.property.ID, ours, theirs, SameGuest)
	return e.settle(ctx, c)
}

// supersededLast reports whether the latest merger of a stay, or of those merged with it, was by [Editor.Supersede].
func (e *Editor) supersededLast(ctx context.Context, stay Stay) (last bool, err error) {
	err = e.tx.QueryRow(ctx, `
		SELECT coalesce((
			SELECT s.superseded FROM stays s JOIN history h ON h.stay_id = s.id AND h.action = 'merged'
			WHERE s.merged_into = $1 AND h.property_id = $2 ORDER BY h.id DESC LIMIT 1), true)`, stay.leadID(), e.property.ID).Scan(&last)
	return last, err
}

// Unsupersede undoes [Editor.Supersede] for a stay, whichever of the two it is, and returns it.
func (e *Editor) Unsupersede(ctx context.Context, stay Stay) (Stay, error) {
	superseded, err := e.stays(ctx, selectStoredStays+`WHERE s.superseded AND s.merged_into = $1`, stay.leadID())
	if err != nil || len(superseded) == 0 {
		return stay, err
	}
	entry, err := e.Stay(ctx, stay.leadID())
	if err != nil {
		return stay, err
	}
	c := changeOf(entry)
	for _, old := range superseded {
		if entry.EnteredGuest() == old.Guest {
			entry.resetGuest(Guest{})
		}
		entry.Note = unless(entry.Note, old.Note)
		if entry.Reference == cmp.Or(old.Code, old.Reference) {
			entry.Reference = ""
		}
		if entry.presenceCopied { // With any check-out since.
			old.copyPresence(entry)
			old.presenceCopied, entry.StayPresence = false, StayPresence{}
		}
		e.returnToOwnRoom(&entry)
		entry.Walked = entry.Walked.Minus(old.Walked)
		old.State, old.Superseded, old.MergedInto = Confirmed, false, StayID{}
		e.save(old)
		e.recordStay(old, ActionUnmerged, refusal.Message{})
		c.add(old)
	}
	e.save(entry)
	c.add(entry)
	if err := e.settle(ctx, c); err != nil {
		return stay, err
	}
	return e.Stay(ctx, stay.ID)
}
