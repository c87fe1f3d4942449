package master

import (
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// KeptClosedNote is the note on the blocks of a case by hand. Staff can read it, so it gives no reason.
const KeptClosedNote = "Kept closed because a guest could not stay in it."

// blockForCase queues blocks on some nights of a stay's room, beside the stay. The caller settles them.
func (e *Editor) blockForCase(id CaseID, stay Stay, nights night.Set) (blocks []Stay) {
	for _, run := range nights.Runs() {
		block := Stay{
			ID: NewID[Stay](), Property: e.property.ID, Room: stay.Room, Kind: Block, State: Confirmed, Dates: run, Nights: night.SetOf(run),
			Units: stay.Units, StayDetails: StayDetails{Note: KeptClosedNote}, Source: Direct, Created: e.now,
		}
		e.save(block)
		e.recordStay(block, ActionBlocked, refusal.Message{})
		e.queue(`UPDATE cases SET blocks = blocks || $2::uuid WHERE id = $1`, id, block.ID)
		blocks = append(blocks, block)
	}
	return blocks
}

// blocksOf returns the blocks of a case that have not been removed.
func blocksOf(ctx context.Context, q Querier, c Case) ([]Stay, error) {
	blocks, err := collect(ctx, q, scanStay, selectStoredStays+`JOIN cases c ON s.id = ANY(c.blocks)
		WHERE c.id = $1 AND s.state = 'confirmed' AND s.kind = 'block' ORDER BY s.id`, c.ID)
	return blocks, wrap(err, "read the blocks of case", c.ID)
}

// NightsKeptClosed returns the nights that a case by hand has blocked, and that nobody has unblocked.
func NightsKeptClosed(ctx context.Context, q Querier, c Case) (night.Set, error) {
	if !c.ByHand {
		return night.Set{}, nil
	}
	blocks, err := blocksOf(ctx, q, c)
	return changeOf(blocks...).nights, err
}

// FreedButKeptClosed returns the nights that a stay gave up by ending early, and that its guest's own cases by hand still block.
func FreedButKeptClosed(ctx context.Context, q Querier, s Stay) (kept night.Set, err error) {
	if s.Freed.Empty() {
		return kept, nil
	}
	err = q.QueryRow(ctx, `
		SELECT coalesce(range_agg(b.nights), '{}') FROM cases c JOIN stays guest ON guest.id = c.stays[1] JOIN stays b ON b.id = ANY(c.blocks)
		WHERE c.property_id = $1 AND c.by_hand AND $2 IN (guest.id, guest.merged_into) AND b.room_id = $3 AND b.state = 'confirmed' AND b.kind = 'block'`,
		s.Property, s.leadID(), s.Room).Scan(&kept)
	return kept.Intersect(s.Freed), wrap(err, "read the blocks that cases keep for stay", s.ID)
}

// MakeSellable removes the blocks of a case by hand, which will make no more.
func (e *Editor) MakeSellable(ctx context.Context, c Case) error {
	e.queue(`UPDATE cases SET sellable = true WHERE id = $1`, c.ID)
	return e.unblockCase(ctx, c)
}

// WithdrawCaseByHand gives the guest their room back, on its terms, and removes the case's blocks.
func (e *Editor) WithdrawCaseByHand(ctx context.Context, c Case) error {
	if err := e.editWalk(ctx, c.Stays[0], func(s *Stay) { s.turnedAway = false }); err != nil {
		return err
	}
	return e.unblockCase(ctx, c)
}

func (e *Editor) unblockCase(ctx context.Context, c Case) error {
	blocks, err := blocksOf(ctx, e.tx, c)
	if err != nil {
		return err
	}
	for _, block := range blocks {
		e.end(block, Cancelled, refusal.Message{})
	}
	return e.settle(ctx, changeOf(blocks...))
}

// ResumeCaseByHand has a case that has just been reopened follow its stay again, and
// blocks its nights if they are no longer closed and the room is not sellable.
func (e *Editor) ResumeCaseByHand(ctx context.Context, c Case) error {
	stay, err := e.standingStay(ctx, c.Stays[0])
	if err != nil {
		return err
	}
	blocked, err := NightsKeptClosed(ctx, e.tx, c)
	if err != nil {
		return err
	}
	inRoom := e.rooms.share(c.Room, stay.Room)
	if inRoom && !c.Sellable {
		e.blockForCase(c.ID, stay, stay.nightsLeft(e.property.FirstUnslept(e.now)).Intersect(c.Nights).Minus(blocked))
	}
	return e.editWalk(ctx, stay.ID, func(s *Stay) { s.turnedAway = s.turnedAway || inRoom }) // This also settles the blocks.
}
