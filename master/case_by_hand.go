package master

import (
	"context"
	"slices"
	"strings"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// ActionCaseOpenedByHand is recorded against the stay that needs another room.
const ActionCaseOpenedByHand Action = "case.opened_by_hand"

// CaseByHand asks for a case for a guest who cannot have their room, though no other guest wants it.
type CaseByHand struct {
	Stay     StayID
	Reason   string
	Sellable bool // See [Case.Sellable].
}

// OpenCaseByHand opens a case for the nights that the guest has yet to sleep. Unless the room is
// sellable it blocks those nights, so that they stay closed whatever becomes of the stay.
func (e *Editor) OpenCaseByHand(ctx context.Context, asked CaseByHand) (Case, error) {
	if strings.TrimSpace(asked.Reason) == "" {
		return Case{}, refusal.BadField("reason", "input.empty")
	}
	if err := checkText("reason", asOneLine.Replace(asked.Reason), maxNoteLength); err != nil {
		return Case{}, err
	}
	stay, err := e.standingStay(ctx, asked.Stay)
	if err != nil {
		return Case{}, err
	}
	if err := stay.CheckMayNeedRoom(e.property.FirstUnslept(e.now)); err != nil {
		return Case{}, err
	}
	if err := e.CheckNoCaseByHand(ctx, stay.ID); err != nil {
		return Case{}, err
	}
	if e.deadlines, err = GetDeadlines(ctx, e.tx); err != nil {
		return Case{}, err
	}

	c := e.dueAt(Case{
		ID: NewID[Case](), Room: stay.Room, Nights: stay.nightsLeft(e.property.FirstUnslept(e.now)), Stays: []StayID{stay.ID}, Opened: e.now, ByHand: true,
	})
	e.queue(`
		INSERT INTO cases (id, property_id, room_id, nights, stays, certainty, opened_at, due_at, by_hand, reason, sellable)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, true, $9, $10)`,
		c.ID, e.property.ID, c.Room, c.Nights, c.Stays, Certain, c.Opened, c.Due, strings.TrimSpace(asked.Reason), asked.Sellable)
	e.record(HistoryLine{Action: ActionCaseOpenedByHand, Room: c.Room, Stay: stay.ID, Nights: c.Nights})
	if err := e.recordOpening(ctx, c); err != nil {
		return Case{}, err
	}
	if !asked.Sellable {
		e.blockForCase(c.ID, stay, c.Nights)
	}
	err = e.editWalk(ctx, stay.ID, func(s *Stay) { // This also settles the blocks.
		s.turnedAway = true
		s.forgetUnreached() // Whoever opens a case has heard from the guest.
	})
	if err != nil {
		return Case{}, err
	}
	return GetCase(ctx, e.tx, c.ID)
}

// CheckMayNeedRoom refuses a stay that has no guest to find a room for, from that night on.
func (s Stay) CheckMayNeedRoom(from night.Night) error {
	switch {
	case s.State != Confirmed:
		return refusal.New(refusal.Conflict, "stay.not_confirmed", "State", s.State)
	case s.Kind == Block:
		return refusal.New(refusal.Conflict, "by_hand.no_guest")
	case s.TooLongForAGuest():
		return refusal.New(refusal.Conflict, "feed_stay.choose_nights", "Nights", s.Nights.Len())
	case s.nightsLeft(from).Empty():
		return refusal.New(refusal.Conflict, "by_hand.no_night_left")
	}
	return nil
}

// nightsLeft returns those from a night on that the stay's guest is to sleep in its room.
func (s Stay) nightsLeft(from night.Night) night.Set {
	if s.State != Confirmed || s.Kind == Block {
		return night.Set{}
	}
	return s.Nights.Intersect(s.NightsHere()).From(from)
}

// CheckNoCaseByHand refuses a stay that is in an open case by hand.
func (e *Editor) CheckNoCaseByHand(ctx context.Context, stay StayID) error {
	open, err := collect(ctx, e.tx, scanValue[CaseID],
		`SELECT id FROM cases WHERE property_id = $1 AND closed_at IS NULL AND by_hand AND $2 = ANY(stays)`, e.property.ID, stay)
	if err != nil || len(open) == 0 {
		return err
	}
	return refusal.New(refusal.Conflict, "by_hand.already_open", "Case", open[0])
}

// standingStay returns the confirmed stay that stands for a stay's guest, which after a merger
// may be another. It returns the stay itself if there is none.
func (e *Editor) standingStay(ctx context.Context, id StayID) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return stay, err
	}
	members, err := e.stays(ctx, selectStoredStays+`WHERE (s.id = $1 OR s.merged_into = $1) AND s.state = 'confirmed' AND s.kind <> 'block'
		ORDER BY s.merged_into IS NOT NULL, s.id`, stay.leadID())
	if err != nil || len(members) == 0 {
		return stay, err
	}
	return members[0], nil
}

// nightsWanted returns those for which the guest of a case by hand is still expected in its room.
func (e *Editor) nightsWanted(c Case, stay Stay) night.Set {
	if !e.rooms.share(c.Room, stay.Room) {
		return night.Set{}
	}
	return stay.nightsLeft(e.property.FirstUnslept(e.now)).Minus(stay.stillUnreached())
}

// followByHand brings open cases by hand into step with their stays. It returns the blocks
// that it has queued for nights which they have gained, for the caller to settle.
func (e *Editor) followByHand(ctx context.Context, open []Case) (blocks []Stay, _ error) {
	for _, c := range open {
		stay, err := e.standingStay(ctx, c.Stays[0])
		if err != nil {
			return nil, err
		}
		left := e.nightsWanted(c, stay)
		if left.Empty() {
			if err := e.recordChange(ctx, clashOf(c), Case{}); err != nil {
				return nil, err
			}
			e.endByHand(c, stay)
			continue
		}
		if c.Room == stay.Room && c.Nights.Equal(left) && c.Stays[0] == stay.ID && !c.Ended {
			continue
		}
		if err := e.recordNewDates(ctx, c.ID, []StayID{stay.ID}); err != nil {
			return nil, err
		}
		if !c.Sellable {
			blocked, err := NightsKeptClosed(ctx, e.tx, c)
			if err != nil {
				return nil, err
			}
			// A night that it had already is either blocked, or has been unblocked by the host.
			blocks = append(blocks, e.blockForCase(c.ID, stay, left.Minus(c.Nights).Minus(blocked))...)
		}
		c.Nights = left
		e.queue(`UPDATE cases SET (room_id, nights, stays, due_at, ended, revision) = ($2, $3, $4, $5, false, revision + 1) WHERE id = $1`,
			c.ID, stay.Room, left, []StayID{stay.ID}, e.dueAt(c).Due)
	}
	return blocks, nil
}

// endByHand deals with a case whose guest no longer wants its room. Until its nights are over, no
// site's report closes it: a host who turns a guest away cancels on the site, and they still need a bed.
func (e *Editor) endByHand(c Case, stay Stay) {
	outcome := CaseEnded
	switch {
	case c.Nights.From(e.tonight()).Empty():
		outcome = CasePassed
	case !stay.Live():
		outcome = CaseCancelled
	case stay.NoShow:
		outcome = CaseNoShow
	case stay.Room != c.Room:
		outcome = CaseRehoused
	case c.Nights.From(e.today()).Empty() && stay.nightsLeft(e.tonight()).Minus(stay.stillUnreached()).Overlaps(c.Nights):
		return // It is the morning after its last night, which is not over until noon.
	}
	switch {
	case c.Touched == nil && (outcome == CasePassed || !c.Ended && !e.bySite):
		e.closeCase(c, outcome)
	case !c.Ended:
		e.queue(`UPDATE cases SET ended = true, revision = revision + 1 WHERE id = $1`, c.ID)
	}
}

// splitByHand parts cases by hand from those of clashes.
func splitByHand(all []Case) (byHand, clashes []Case) {
	byHand = slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return !c.ByHand })
	return byHand, slices.DeleteFunc(all, func(c Case) bool { return c.ByHand })
}
