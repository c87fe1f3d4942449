package master

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// refreshCases makes the property's open cases match its overflow, and those by hand their stays.
func (e *Editor) refreshCases(ctx context.Context, reviewed map[StayID]bool) error {
	if e.deferCases != nil {
		e.deferCases(reviewed)
		return e.flush(ctx)
	}
	var overfull []roomNight
	var open, dormant []Case
	e.queue(`SELECT room_id, night FROM nights WHERE property_id = $1 AND overflow > 0 AND night >= $2 ORDER BY night, room_id`,
		e.property.ID, e.tonight()).Query(into(&overfull, scanRoomNight))
	e.queue(selectCases+`WHERE c.property_id = $1 AND c.closed_at IS NULL ORDER BY c.touched_at, c.id`, e.property.ID).
		Query(into(&open, scanCase))
	e.queue(selectDormant, e.property.ID, e.tonight()).Query(into(&dormant, scanCase))
	e.queue(selectDeadlines).QueryRow(e.deadlines.scan)
	if err := e.flush(ctx); err != nil {
		return err
	}
	found, err := e.findClashes(ctx, overfull, reviewed)
	if err != nil {
		return err
	}
	byHand, open := splitByHand(open)
	if err := e.matchCases(ctx, open, found); err != nil {
		return err
	}
	if byHand, err = e.reopenDormant(ctx, dormant, byHand); err != nil {
		return err
	}
	blocks, err := e.followByHand(ctx, byHand)
	if err != nil {
		return err
	}
	if len(blocks) > 0 {
		return e.settle(ctx, changeOf(blocks...))
	}
	return e.flush(ctx)
}

// matchCases gives each clash its open case or a new one, and ends the cases that are left.
func (e *Editor) matchCases(ctx context.Context, open []Case, found []*clash) (err error) {
	unmatched := make([]*clash, len(open))
	for i, c := range open {
		unmatched[i] = clashOf(c)
	}
	for _, current := range found {
		switch i := slices.IndexFunc(unmatched, current.continuesAs); {
		case i >= 0:
			e.updateCase(unmatched[i], current.Case)
			err = e.recordChange(ctx, unmatched[i], current.Case)
			unmatched = slices.Delete(unmatched, i, i+1)
		case current.needsCase:
			err = e.openCase(ctx, current.Case)
		}
		if err != nil {
			return err
		}
	}
	for _, old := range unmatched {
		if err := e.recordChange(ctx, old, Case{}); err != nil {
			return err
		}
		e.endCase(old, found)
	}
	return nil
}

func scanRoomNight(row pgx.Row) (at roomNight, err error) {
	err = row.Scan(&at.room, &at.night)
	return at, err
}

func (e *Editor) findClashes(ctx context.Context, overfull []roomNight, reviewed map[StayID]bool) ([]*clash, error) {
	if len(overfull) == 0 {
		return nil, nil
	}
	var rooms []RoomID
	var nights []night.Night
	for _, at := range overfull {
		rooms, nights = append(rooms, at.room), append(nights, at.night)
	}
	var possibleDuplicates []StayID
	e.queue(`SELECT s.id FROM `+openSameGuestQuestions+` AND t.kind = 'booking'`, e.property.ID).Query(into(&possibleDuplicates, scanValue[StayID]))
	s, err := e.snapshot(ctx, rooms, night.Collect(nights...))
	if err != nil {
		return nil, err
	}
	for i := range s.stays { // The seller's last word on them may be days old.
		s.stays[i].Leaving = s.stays[i].Leaving.From(e.today().Add(imminentDays))
	}
	return s.groupClashes(overfull, reviewed, possibleDuplicates), nil
}

func (e *Editor) dueAt(c Case) Case {
	if !c.DueFixed {
		c.Due = e.deadlines.due(c.Opened, e.property.Arrival(c.Nights))
	}
	return c
}

func (e *Editor) openCase(ctx context.Context, c Case) error {
	c.ID, c.Opened = NewID[Case](), e.now
	if e.near(c.Nights) {
		c.Review = ConnectionID{}
	}
	c = e.dueAt(c)
	e.queue(`
		INSERT INTO cases (id, property_id, room_id, nights, stays, certainty, review_id, opened_at, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		c.ID, e.property.ID, c.Room, c.Nights, c.Stays, c.Certainty, c.Review, c.Opened, c.Due)
	e.record(HistoryLine{Action: ActionCaseOpened, Room: c.Room, Nights: c.Nights, Detail: refusal.Verbatim(string(c.Certainty))})
	e.recordClashed(c, c.Stays)
	return e.recordOpening(ctx, c)
}

// recordClashed notes the case against each stay, so that whoever booked it can
// be told. A case in a review is too uncertain for that.
func (e *Editor) recordClashed(c Case, stays []StayID) {
	if !c.Review.IsZero() {
		return
	}
	for _, id := range stays {
		e.record(HistoryLine{Action: ActionClashed, Room: c.Room, Stay: id, Nights: c.Nights, Detail: refusal.Verbatim(string(c.Certainty))})
	}
}

func (e *Editor) updateCase(old *clash, c Case) {
	// A review cannot quieten an urgent case. A case leaves its review when it is
	// confirmed, when a night is near, or when a stay that is under no review joins it.
	joined := len(c.Stays) > len(old.Stays)
	if c.Certainty == Certain || e.near(c.Nights) || joined && c.Review.IsZero() {
		c.Review = ConnectionID{}
	} else {
		c.Review = old.Review
	}
	if old.Room == c.Room && old.Nights.Equal(c.Nights) && slices.Equal(old.Stays, c.Stays) && old.Certainty == c.Certainty &&
		old.Review == c.Review && !old.Ended {
		return
	}
	if old.Review.IsZero() && old.Certainty == c.Certainty {
		e.recordClashed(c, slices.DeleteFunc(slices.Clone(c.Stays), func(id StayID) bool { return old.members[id] }))
	} else {
		e.recordClashed(c, c.Stays)
	}
	c.Opened, c.CaseHandling = old.Opened, old.CaseHandling
	if c.Review != old.Review {
		c.Opened = e.now // Its deadline runs from when people hear of it.
		e.queue(`UPDATE cases SET first_due_at = $2 WHERE id = $1 AND due_fixed`, old.ID, e.deadlines.due(c.Opened, e.property.Arrival(c.Nights)))
	}
	c = e.dueAt(c)
	e.queue(`
		UPDATE cases SET (room_id, nights, stays, certainty, review_id, opened_at, due_at, ended, revision) =
			($2, $3, $4, $5, $6, $7, $8, false, revision + 1)
		WHERE id = $1`,
		old.ID, c.Room, c.Nights, c.Stays, c.Certainty, c.Review, c.Opened, c.Due)
}

// endCase deals with a case whose clash is gone. It stays open if a person has
// it in hand, or if it was a site that ended it within a day of arrival.
func (e *Editor) endCase(old *clash, found []*clash) {
	outcome := CaseEnded
	switch {
	case old.Nights.From(e.tonight()).Empty():
		outcome = CasePassed
	case slices.ContainsFunc(found, old.continuesAs):
		outcome = CaseJoined
	}
	onTheRoad := e.bySite && old.Review.IsZero() && e.property.Arrival(old.Nights).Sub(e.now) <= day
	if old.Touched != nil || outcome == CaseEnded && (old.Ended || onTheRoad) {
		if !old.Ended {
			e.queue(`UPDATE cases SET ended = true, revision = revision + 1 WHERE id = $1`, old.ID)
		}
		return
	}
	e.closeCase(old.Case, outcome)
}

func (e *Editor) closeCase(c Case, outcome Outcome) {
	e.queue(`UPDATE cases SET revision = revision + 1, closed_at = $2, outcome = $3 WHERE id = $1`, c.ID, e.now, outcome)
	if !c.ByHand { // Its stay's own line says what happened.
		e.record(HistoryLine{Action: ActionCaseClosed, Room: c.Room, Nights: c.Nights, Detail: refusal.Verbatim(string(outcome))})
	}
	queueCaseEvents(e.pending, e.property.ID, c.ID, CaseEvent{At: e.now, Kind: CaseClosed, Detail: refusal.Verbatim(string(outcome))})
}

// DeferCaseUpdates runs several changes and matches the cases to the overflow only after
// the last, so that a clash which one makes and the next ends is never a case.
func (e *Editor) DeferCaseUpdates(ctx context.Context, changes func() error) error {
	if e.deferCases != nil {
		return changes()
	}
	var pending PendingCases
	if err := e.WithoutCaseUpdates(&pending, changes); err != nil {
		return err
	}
	return e.UpdateCases(ctx, pending)
}

// PendingCases is what changes have left for [Editor.UpdateCases].
type PendingCases struct{ reviewed map[StayID]bool }

// WithoutCaseUpdates is [Editor.DeferCaseUpdates] for changes that several editors of one
// transaction make. The caller must end with [Editor.UpdateCases].
func (e *Editor) WithoutCaseUpdates(pending *PendingCases, changes func() error) error {
	if pending.reviewed == nil {
		pending.reviewed = map[StayID]bool{}
	}
	e.deferCases = func(more map[StayID]bool) { maps.Copy(pending.reviewed, more) }
	defer func() { e.deferCases = nil }()
	return changes()
}

// UpdateCases matches the cases to the overflow.
func (e *Editor) UpdateCases(ctx context.Context, pending PendingCases) error {
	return e.refreshCases(ctx, pending.reviewed)
}
