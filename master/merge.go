package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Merge declares that overlapping stays are one guest, as when a host blocked a
// phone booking by hand on every site. From then on they take one bed between
// them and cannot clash with each other. It returns the stay that stands for
// them: a direct booking if there is one, else the surest, else the oldest.
func (e *Editor) Merge(ctx context.Context, ids []StayID) (Stay, error) {
	members, err := e.allWithMerged(ctx, ids)
	if err != nil {
		return Stay{}, err
	}
	if len(members) < 2 {
		return Stay{}, refusal.BadField("stays", "merge.too_few")
	}
	lead, err := e.join(members)
	if err != nil {
		return Stay{}, err
	}
	return lead, e.settle(ctx, changeOf(members...))
}

// BookSameGuest is [Editor.Book] for a guest whom sites' entries already stand
// for. The booking takes over their nights and outlives them. If the claim has
// no dates, it takes theirs.
func (e *Editor) BookSameGuest(ctx context.Context, c Claim, ids []StayID) (Stay, error) {
	entries, err := e.allWithMerged(ctx, ids)
	if err != nil {
		return Stay{}, err
	}
	if len(entries) == 0 {
		return e.Book(ctx, c)
	}
	if c.Dates == (night.Range{}) {
		widest := slices.MaxFunc(entries, func(a, b Stay) int { return len(e.rooms[a.Room].parts) - len(e.rooms[b.Room].parts) })
		c.Room, c.Dates = widest.Room, changeOf(entries...).nights.From(e.tonight()).Bounds()
	}
	stay, err := e.newStay(c, Booking, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	members := append([]Stay{stay}, entries...)
	if stay, err = e.join(members); err != nil {
		return Stay{}, err
	}
	if _, err := e.take(ctx, entries, members[:1], c.OverrideAllotment, c.Waive); err != nil {
		return Stay{}, err
	}
	s, err := e.settled(ctx, changeOf(members...))
	if err != nil {
		return Stay{}, err
	}
	// The entries may have shared their nights with somebody else.
	if overfull := s.overfull(stay); !overfull.Empty() {
		return Stay{}, e.refuseTaken(ctx, stay.Room, overfull, nil)
	}
	rates := terms.Rates{}
	for n := range stay.Dates.All() {
		rates[n] = s.rows[roomNight{stay.Room, n}].Rate
	}
	if err := e.price(&stay, rates, c.Pricing); err != nil {
		return Stay{}, err
	}
	e.save(stay)
	e.recordStay(stay, ActionBooked, refusal.Message{})
	return stay, e.flush(ctx)
}

// overfull returns the stay's nights on which more is asked than there is.
func (s *snapshot) overfull(stay Stay) night.Set {
	var nights []night.Night
	for _, part := range s.rooms[stay.Room].parts {
		for n := range stay.Nights.Intersect(s.nights).All() {
			if c := s.rows[roomNight{part, n}]; c.unsold() < c.overflow {
				nights = append(nights, n)
			}
		}
	}
	return night.Collect(nights...)
}

// allWithMerged loads the stays, with all those already merged with them.
func (e *Editor) allWithMerged(ctx context.Context, ids []StayID) ([]Stay, error) {
	const maxMerged = 50
	if len(ids) > maxMerged {
		return nil, refusal.BadField("stays", "input.too_many", "Most", maxMerged)
	}
	var members []Stay
	for _, id := range ids {
		if slices.ContainsFunc(members, func(s Stay) bool { return s.ID == id }) {
			continue
		}
		merged, err := e.withMerged(ctx, id)
		if err != nil {
			return nil, err
		}
		if len(merged) == 1 {
			merged[0].roomIfApart = RoomID{} // Whomever it followed has gone.
		}
		members = append(members, merged...)
	}
	return members, nil
}

// join sorts the members, the lead first, and queues them as one guest on a person's word.
func (e *Editor) join(members []Stay) (Stay, error) {
	rank := func(s Stay) int {
		if s.Connection.IsZero() && s.Kind == Booking {
			return Booking.weight() + 1
		}
		return s.Kind.weight()
	}
	slices.SortFunc(members, func(a, b Stay) int { return cmp.Or(rank(b)-rank(a), a.ID.Compare(b.ID)) })
	if rank(members[1]) > Booking.weight() {
		return Stay{}, refusal.BadField("stays", "merge.two_direct")
	}
	if !e.rooms.chained(members) {
		return Stay{}, refusal.BadField("stays", "merge.no_overlap")
	}
	if slices.ContainsFunc(members, Stay.HasArrived) && slices.ContainsFunc(members, func(s Stay) bool { return s.NoShow }) {
		return Stay{}, refusal.New(refusal.Conflict, "merge.no_show_arrived")
	}
	return e.unite(members, ground.SaidSameGuest)
}

// unite queues the members as one guest, for whom the first stands. Those of whom nobody has
// entered anything copy that from the first that has it, and failing that what a feed gave.
func (e *Editor) unite(members []Stay, rule ground.Rule) (Stay, error) {
	var entered, known Guest
	for _, s := range members {
		entered, known = cmp.Or(entered, s.EnteredGuest()), cmp.Or(known, s.Guest)
	}
	for i := range members {
		switch s := &members[i]; {
		case entered != (Guest{}) && s.EnteredGuest() == (Guest{}):
			s.enter(entered)
			s.guestCopied = true
		case s.Guest == (Guest{}):
			s.fill(known)
		}
		members[i].takePresence(members)
		members[i].MergedInto = members[0].ID
		if i == 0 {
			members[i].MergedInto = StayID{}
		}
		if err := e.mergeOnGround(members[i], ActionMerged, rule); err != nil {
			return Stay{}, err
		}
	}
	return members[0], nil
}

// chained reports whether every stay overlaps the first or is merged with it, directly or through others.
func (l layout) chained(stays []Stay) bool {
	reached, rest := stays[:1:1], slices.Clone(stays[1:])
	for i := 0; i < len(reached); i++ {
		rest = slices.DeleteFunc(rest, func(s Stay) bool {
			joined := s.leadID() == reached[i].leadID() || s.Dates.Overlaps(reached[i].Dates) && l.share(s.Room, reached[i].Room)
			if joined {
				reached = append(reached, s)
			}
			return joined
		})
	}
	return len(rest) == 0
}

// Unmerge makes the stays merged with id separate again, each with the guest that
// it had. Where they overlap, they clash as they did before.
func (e *Editor) Unmerge(ctx context.Context, id StayID) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return stay, err
	}
	last, err := e.supersededLast(ctx, stay) // Any later merger is taken back first.
	if err != nil {
		return stay, err
	}
	if stay.Superseded || last {
		if _, err := e.Unsupersede(ctx, stay); err != nil {
			return stay, err
		}
	}
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	c := changeOf(members...)
	for i, s := range members {
		entered := s.EnteredGuest()
		if s.guestCopied {
			entered = Guest{}
		}
		members[i].resetGuest(entered)
		members[i].dropCopiedPresence()
		e.returnToOwnRoom(&members[i])
		c.add(members[i])
		members[i].MergedInto, members[i].guestCopied = StayID{}, false
		e.save(members[i])
		if !s.MergedInto.IsZero() {
			e.recordStay(s, ActionUnmerged, refusal.Message{})
		}
	}
	return members[0], e.settle(ctx, c)
}

// follow puts a stay in the room of one that it is being merged with.
func (s *Stay) follow(other Stay) {
	if s.Room != other.Room {
		s.Room, s.roomIfApart, s.UnitNames = other.Room, s.Room, nil
	}
}

// returnToOwnRoom returns a stay that has followed another to its own room, if that still exists.
func (e *Editor) returnToOwnRoom(s *Stay) {
	if _, exists := e.rooms[s.roomIfApart]; exists && s.Room != s.roomIfApart {
		s.Room, s.UnitNames = s.roomIfApart, nil
	}
	if last := len(s.Earlier) - 1; last >= 0 && s.Earlier[last].Room == s.roomIfApart {
		s.Earlier = s.Earlier[:last]
	}
	s.roomIfApart = RoomID{}
}

// ClearCopiedGuest takes a stay's guest from the stays that had the details only by being merged with it.
func (e *Editor) ClearCopiedGuest(ctx context.Context, id StayID) error {
	blank := new(Guest).columns()
	e.queue(`UPDATE stays SET borrowed = false, (`+blank.list("")+`) = (`+placeholders(3, len(blank))+`)
		WHERE property_id = $1 AND merged_into = $2 AND borrowed`, append([]any{e.property.ID, id}, blank.fields()...)...)
	return e.flush(ctx)
}
