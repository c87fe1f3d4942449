package master

import (
	"cmp"
	"context"
	"errors"

	"nightbook/master/ground"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// ExistingStay is a stay that was made before the property came here.
type ExistingStay struct {
	Claim

	Kind   Kind
	Source string      // Direct, or a site, whose connection may then [Editor.Adopt] it.
	Total  terms.Money // What a direct guest pays; zero if it is not known.
	// PossibleDuplicates are the sites' entries that may stand for it already; see [SameGuest].
	PossibleDuplicates []Stay
}

// AddExisting records a stay that has been promised already, so it may have begun, and
// no rule of sale applies. It is refused only if somebody besides its possible duplicates would
// be left without a bed.
func (e *Editor) AddExisting(ctx context.Context, existing ExistingStay) (Stay, error) {
	if err := e.property.CheckActive(); err != nil {
		return Stay{}, err
	}
	coming := existing.Claim
	coming.Dates.From = max(existing.Dates.From, e.tonight())
	stay, err := e.newStay(coming, existing.Kind, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	if err := checkBetween("total", existing.Total, 0, maxPrice); err != nil {
		return Stay{}, err
	}
	if existing.Dates.From < e.today().Add(-HorizonDays/2) {
		return Stay{}, refusal.BadField("check_in", "input.over_a_year_ago")
	}
	stay.Dates, stay.Source = existing.Dates, existing.Source
	stay.CancellationTerms = nil // It was promised on terms that we do not know.
	if existing.Source != Direct {
		stay.SoldRoom, stay.Code, stay.Reference = stay.Room, existing.Reference, ""
	} else if existing.Total > 0 {
		stay.Quote = new(e.Tariff(stay.Room).Agreed(existing.Total, existing.Dates.Len(), stay.Party()))
	}
	e.save(stay)
	e.recordStay(stay, ActionImported, refusal.Message{})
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
	return stay, err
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
