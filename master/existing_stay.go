package master

import (
	"cmp"
	"context"
	"errors"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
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
	// Sold says that a site's download or an export has it, so that it is not refused, and its site's feed should show it.
	Sold bool
	// Download is set if it comes from its site's own file, which then gives its details and amounts.
	Download *Download

	// SoldByApp is the booking app that made a direct stay, and PaidToApp what its guest paid that.
	SoldByApp string
	PaidToApp *terms.Money

	SoldRoom RoomID // Zero unless a site's guest has been moved.
	Earlier  []EarlierRoom
	Walked   night.Set
	// Merged are the sites' entries that had been said to be this guest too.
	Merged []MergedEntry
}

// MergedEntry is a site's entry as an export describes it.
type MergedEntry struct {
	Site, Code string
	Kind       Kind
	Room       RoomID // The one sold.
	Dates      night.Range
}

// AddExisting records a stay that has been promised already, so it may have begun or ended, and
// no rule of sale applies. Unless it is Sold, it is refused if somebody besides its possible duplicates
// would be left without a bed. A fact that it cannot have is left out, and its refusal is returned.
func (e *Editor) AddExisting(ctx context.Context, existing ExistingStay) (_ Stay, leftOut []error, _ error) {
	stay, err := e.newExistingStay(existing)
	if err != nil {
		return Stay{}, nil, err
	}
	payments, leftOut := e.applyFacts(&stay, existing.Facts)
	if existing.Download != nil {
		learnt, l := e.learn([]Stay{stay}, *existing.Download)
		stay, leftOut = learnt[0], append(leftOut, l.LeftOut...)
	}
	e.save(stay)
	e.recordStay(stay, ActionImported, refusal.Message{})
	e.addPayments(stay, payments)
	c := changeOf(stay)
	for _, entry := range existing.Merged {
		if !stay.Live() || entry.Dates.To <= e.tonight() {
			continue
		}
		merged, err := e.expectMerged(stay, entry, ground.SaidSameGuest)
		if err != nil {
			return Stay{}, nil, err
		}
		c.add(merged)
	}
	c.keepGuests, c.possibleDuplicates, c.reviewed = !existing.Sold, map[StayID]bool{}, map[StayID]bool{}
	for _, entry := range existing.PossibleDuplicates {
		e.askSameGuest(stay, entry)
		c.possibleDuplicates[entry.ID], c.reviewed[entry.ID] = true, true
	}
	s, err := e.settled(ctx, c)
	if err == nil && existing.Download != nil && stay.Dates.To > e.tonight() {
		e.alertOnBlocks(s, ConnectionID{}, []Stay{stay})
		return stay, leftOut, e.flush(ctx)
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.HasStays {
		err = refusal.New(refusal.NightsTaken, "import.room_has_guest", "Room", e.rooms[existing.Room].Name, "Nights", refused.Nights).At("check_in")
	}
	return stay, leftOut, err
}

// expectMerged queues an entry as one guest with the stay, for its site's feed to take over.
func (e *Editor) expectMerged(lead Stay, entry MergedEntry, rule ground.Rule) (Stay, error) {
	s, err := e.newExistingStay(ExistingStay{
		Claim: Claim{Room: entry.Room, Dates: entry.Dates, Units: 1, Reference: entry.Code}, Kind: entry.Kind, Source: entry.Site, Sold: true,
		Walked: lead.Walked, NoShow: lead.NoShow, LeftOn: lead.LeftOn,
	})
	if err != nil {
		return s, err
	}
	if !e.rooms.share(s.Room, lead.Room) {
		s.follow(lead)
	}
	s.MergedInto, s.Guest, s.guestCopied = lead.leadID(), lead.Guest, true
	s.takePresence([]Stay{lead})
	return s, e.mergeOnGround(s, ActionMerged, rule)
}

func (e *Editor) newExistingStay(existing ExistingStay) (Stay, error) {
	if err := e.property.CheckActive(); err != nil {
		return Stay{}, err
	}
	coming, over := existing.Claim, existing.Dates.To <= e.tonight()
	coming.Dates.From = max(existing.Dates.From, e.tonight())
	anyDates := existing.Sold && existing.Dates.Len() <= HorizonDays
	if over || anyDates {
		coming.Dates = night.Span(e.tonight(), 1) // Only so that the rest of the claim is checked.
	}
	stay, err := e.newStay(coming, existing.Kind, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	if !anyDates && existing.Dates.From < e.today().Add(-HorizonDays/2) {
		return Stay{}, refusal.BadField("check_in", "input.over_a_year_ago")
	}
	if err := cmp.Or(CheckLine("app", existing.SoldByApp), checkIfSet("paid_to_app", existing.PaidToApp, 0, maxPrice)); err != nil {
		return Stay{}, err
	}
	stay.Dates, stay.Source = existing.Dates, existing.Source
	stay.CancellationTerms = nil // It was not promised on the property's present terms.
	stay.Nights, stay.Earlier, stay.Walked = night.SetOf(stay.Dates), existing.Earlier, existing.Walked.Within(stay.Dates)
	if !over {
		stay.Nights = stay.Nights.From(e.tonight())
	}
	if existing.Source == Direct { // See [Editor.Walk].
		stay.Nights = stay.Nights.Minus(stay.Walked)
		stay.App, stay.PaidToApp = existing.SoldByApp, existing.PaidToApp
	} else {
		stay.SoldRoom, stay.Code, stay.Reference = cmp.Or(existing.SoldRoom, stay.Room), existing.Reference, ""
		stay.fromDownload.Expected = existing.Sold && !over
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
