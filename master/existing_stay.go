package master

import (
	"cmp"
	"context"
	"errors"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// ExistingStay is a stay that was made before the property came here.
type ExistingStay struct {
	Claim

	Kind   Kind
	Source string // Direct, or a site, whose connection may then [Editor.Adopt] it.
	Facts  StayFacts
	// Cancelled is for a stay that is wanted only for its part in a group's balance.
	Cancelled bool
	NoShow    bool
	LeftOn    night.Night // See [EarlyEnd].
	// PossibleDuplicates are the sites' entries that may stand for it already; see [SameGuest].
	PossibleDuplicates []Stay
}

// AddExisting records a stay that has been promised already, so it may have begun or ended, and
// no rule of sale applies. It is refused only if somebody besides its possible duplicates would
// be left without a bed. A fact that it cannot have is left out, and its refusal is returned.
func (e *Editor) AddExisting(ctx context.Context, existing ExistingStay) (_ Stay, leftOut []error, _ error) {
	stay, err := e.newExistingStay(existing)
	if err != nil {
		return Stay{}, nil, err
	}
	payments, leftOut := e.applyFacts(&stay, existing.Facts)
	e.save(stay)
	e.recordStay(stay, ActionImported, refusal.Message{})
	e.addPayments(stay, payments)
	c := changeOf(stay)
	c.keepGuests, c.possibleDuplicates, c.reviewed = true, map[StayID]bool{}, map[StayID]bool{}
	for _, entry := range existing.PossibleDuplicates {
		e.askSameGuest(stay, entry)
		c.possibleDuplicates[entry.ID], c.reviewed[entry.ID] = true, true
	}
	err = e.settle(ctx, c)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.HasStays {
		err = refusal.New(refusal.NightsTaken, "import.room_has_guest", "Room", e.rooms[existing.Room].Name, "Nights", refused.Nights).At("check_in")
	}
	return stay, leftOut, err
}

func (e *Editor) newExistingStay(existing ExistingStay) (Stay, error) {
	if err := e.property.CheckActive(); err != nil {
		return Stay{}, err
	}
	coming, over := existing.Claim, existing.Dates.To <= e.tonight()
	coming.Dates.From = max(existing.Dates.From, e.tonight())
	if over {
		coming.Dates = night.Span(e.tonight(), 1) // Only so that the rest of the claim is checked.
	}
	stay, err := e.newStay(coming, existing.Kind, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	if existing.Dates.From < e.today().Add(-HorizonDays/2) {
		return Stay{}, refusal.BadField("check_in", "input.over_a_year_ago")
	}
	stay.Dates, stay.Source = existing.Dates, existing.Source
	stay.CancellationTerms = nil // It was not promised on the property's present terms.
	if over {
		stay.Nights = night.SetOf(stay.Dates)
	}
	if existing.Source != Direct {
		stay.SoldRoom, stay.Code, stay.Reference = stay.Room, existing.Reference, ""
	}
	if existing.Cancelled {
		stay.State = Cancelled
	}
	stay.NoShow, stay.LeftOn = existing.NoShow, existing.LeftOn
	stay.Freed = stay.Nights.From(stay.StayedDates().To)
	stay.Nights = stay.Nights.Minus(stay.Freed)
	return stay, nil
}

// GroupExisting makes stays that were added one by one a group, or adds them to that of any among
// them. Follows gives a guest's stay in the room before, for those who change room part-way.
func (e *Editor) GroupExisting(ctx context.Context, ids []StayID, follows map[StayID]StayID) error {
	stays, err := e.stays(ctx, selectStoredStays+`WHERE s.id = ANY($1) AND s.property_id = $2 ORDER BY s.id`, ids, e.property.ID)
	if err != nil {
		return err
	}
	group := NewID[Group]()
	if grouped, ok := firstStay(stays, func(s Stay) bool { return !s.Group.IsZero() }); ok {
		group = grouped.Group
	}
	for _, s := range stays {
		s.Group, s.Follows = cmp.Or(s.Group, group), cmp.Or(s.Follows, follows[s.ID])
		e.save(s)
	}
	return e.flush(ctx)
}

// IdentifyEntry records that a site's entry is the guest of a spreadsheet's row. It takes the
// host's own number for the booking, where the feed has none.
func (e *Editor) IdentifyEntry(ctx context.Context, entry StayID, reference string, rule ground.Rule) error {
	stay, err := e.Stay(ctx, entry)
	if err != nil {
		return err
	}
	if err := CheckLine("reference", reference); err != nil {
		return err
	}
	if stay.Code == "" {
		stay.Reference = cmp.Or(stay.Reference, reference)
	}
	if err := e.mergeOnGround(stay, ActionImported, rule); err != nil {
		return err
	}
	return e.flush(ctx)
}
