package master

import (
	"cmp"
	"context"
	"errors"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// MaxGroupStays bounds the stays that one claim makes.
	MaxGroupStays  = 50
	maxGroupGuests = 500
)

// GroupClaim asks for several rooms for one party. It gets all of them or none.
type GroupClaim struct {
	// Claim is what the rooms have in common, so its Room and Units are not read. Its guest's party is everybody.
	Claim

	Rooms []GroupRoom
}

// GroupRoom is where some of a party sleep.
type GroupRoom struct {
	Room  RoomID
	Units int
	Then  []RoomChange // Earliest first.
}

// RoomChange puts a guest in another room from a night on.
type RoomChange struct {
	Room RoomID
	From night.Night
}

// Legs returns the room for each part of the dates.
func (r GroupRoom) Legs(dates night.Range) []Leg {
	legs := []Leg{{r.Room, dates}}
	for i, next := range r.Then {
		legs[i].Dates.To = next.From
		legs = append(legs, Leg{next.Room, night.Range{From: next.From, To: dates.To}})
	}
	return legs
}

// Legs returns one leg for each stay that the claim would make.
func (g GroupClaim) Legs() (legs []Leg) {
	for _, r := range g.Rooms {
		legs = append(legs, r.Legs(g.Dates)...)
	}
	return legs
}

// groupPlace is where a claim stands in a group. It is zero for a claim on its own.
type groupPlace struct {
	group   GroupID
	follows StayID
	whole   night.Range // The guest's dates, in all their rooms.
}

// BookGroup is [Editor.Book] for several rooms. The stays come in the order of [GroupClaim.Legs].
func (e *Editor) BookGroup(ctx context.Context, g GroupClaim) ([]Stay, error) {
	return e.claimGroup(ctx, g, func(c Claim) (Stay, error) { return e.Book(ctx, c) })
}

// HoldGroup is [Editor.Hold] for several rooms. They are then confirmed, extended and released together.
func (e *Editor) HoldGroup(ctx context.Context, g GroupClaim, limits HoldTerms) ([]Stay, error) {
	if err := cmp.Or(CheckLine("shopper", g.Shopper), e.checkGroup(g)); err != nil {
		return nil, err
	}
	if err := e.checkShopper(ctx, g.Claim, limits.PerShopper, len(g.Legs())); err != nil {
		return nil, err
	}
	limits.PerShopper = 0
	return e.claimGroup(ctx, g, func(c Claim) (Stay, error) { return e.Hold(ctx, c, limits) })
}

func (e *Editor) claimGroup(ctx context.Context, g GroupClaim, create func(Claim) (Stay, error)) ([]Stay, error) {
	if err := e.checkGroup(g); err != nil {
		return nil, err
	}
	shares, err := e.sharesFor(ctx, g)
	if err != nil {
		return nil, err
	}
	var stays []Stay
	c := g.Claim
	c.group, c.whole, c.Pricing = NewID[Group](), g.Dates, Pricing{}
	for i, r := range g.Rooms {
		c.Units, c.Guest.Party, c.follows = r.Units, shares[i], StayID{}
		for _, leg := range r.Legs(g.Dates) {
			c.Room, c.Dates, c.nightsBeside = leg.Room, leg.Dates, g.Dates.Len()-leg.Dates.Len()
			stay, err := create(c)
			if err != nil {
				return nil, inRoom(e.rooms[leg.Room], err)
			}
			stays, c.follows = append(stays, stay), stay.ID
		}
	}
	return stays, e.priceTogether(ctx, stays, g.Pricing)
}

func (e *Editor) checkGroup(g GroupClaim) error {
	return cmp.Or(e.checkDates(g.Dates, e.tonight()), e.rooms.checkGroup(g))
}

func (l layout) checkGroup(g GroupClaim) error {
	legs := g.Legs()
	if len(legs) == 0 || len(legs) > MaxGroupStays {
		return refusal.BadField("rooms", "group.wrong_size", "Most", MaxGroupStays)
	}
	for i, leg := range legs {
		if _, ok := l[leg.Room]; !ok {
			return refusal.BadField("rooms", "group.stranger")
		}
		if leg.Dates.Empty() {
			return refusal.BadField("rooms", "group.change_outside_dates")
		}
		for _, other := range legs[:i] {
			if other.Room != leg.Room && other.Dates.Overlaps(leg.Dates) && l.share(other.Room, leg.Room) {
				return refusal.BadField("rooms", "group.shared_beds", "Room", l[other.Room].Name, "Other", l[leg.Room].Name)
			}
		}
	}
	for _, r := range g.Rooms {
		if err := checkBetween("rooms", r.Units, 1, maxUnits); err != nil {
			return err
		}
	}
	return checkBetween("guest.party", g.Guest.Party, 0, maxGroupGuests)
}

// sharesFor returns how many of the party go in each of the claim's rooms.
func (e *Editor) sharesFor(ctx context.Context, g GroupClaim) ([]int, error) {
	var rooms []RoomID
	for _, leg := range g.Legs() {
		rooms = append(rooms, leg.Room)
	}
	s, err := e.snapshot(ctx, rooms, night.SetOf(g.Dates))
	if err != nil {
		return nil, err
	}
	return s.divideParty(g, e.property.PropertyTariff), nil
}

// inRoom makes a refusal for a restriction say which of a group's rooms has it.
func inRoom(room Room, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && (refused.Code == refusal.MinimumStay || refused.Code == refusal.Restricted) {
		refused.Message = refusal.NewMessage("group.in_room", "Room", room.Name, "Why", refused.Message)
	}
	return err
}

// Group returns a stay and all the others of its group, in whatever state, oldest first.
func (e *Editor) Group(ctx context.Context, stay Stay) ([]Stay, error) {
	if stay.Group.IsZero() {
		return []Stay{stay}, nil
	}
	return e.stays(ctx, selectStoredStays+`WHERE s.group_id = $1 AND s.property_id = $2 ORDER BY s.id`, stay.Group, e.property.ID)
}

// AddToGroup books another room for the party of a direct booking, which is a group from then on.
// The details that the claim lacks are that booking's, apart from how many people there are.
func (e *Editor) AddToGroup(ctx context.Context, id StayID, c Claim) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	switch {
	case err != nil:
		return Stay{}, err
	case stay.State != Confirmed:
		return Stay{}, refusal.New(refusal.Conflict, "stay.not_confirmed", "State", stay.State)
	case !stay.CanGroup():
		return Stay{}, refusal.New(refusal.Conflict, "group.only_direct")
	}
	if _, ok := e.rooms[c.Room]; !ok {
		return Stay{}, refusal.BadField("room", "room.not_in_property")
	}
	if stay.Group.IsZero() {
		stay.Group = NewID[Group]()
		e.save(stay)
	}
	e.recordStay(stay, ActionRoomJoined, refusal.Message{})
	stay.Guest.Party = 0
	c.group, c.Guest, c.Reference = stay.Group, c.Guest.Or(stay.Guest), cmp.Or(c.Reference, stay.Reference)
	return e.Book(ctx, c)
}

// CanGroup reports whether the stay is a direct booking, which alone can have other rooms beside it.
func (s Stay) CanGroup() bool { return s.Kind == Booking && s.Source == Direct }
