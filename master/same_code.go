package master

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// One reservation can be in two feeds: its site's, and that of a program which manages the listing.
// Each feed keeps its own stay, so a night opens only when neither shows it. The stays are merged,
// so the guest takes one unit and is listed and counted once.

// leastOwnCode is the length from which one site is trusted not to give two guests the same code.
const leastOwnCode = 6

// CodeIssuer returns the site that alone gives reservation codes of that form, or "".
type CodeIssuer func(code string) string

// proves reports whether the code that two stays have in common cannot be two guests'.
// One with no digit may be a word in the place of a code, such as DIRECT.
func (issuer CodeIssuer) proves(a, b Stay) bool {
	const anySite = "other"
	isNumbered := len(a.Code) >= leastOwnCode && strings.ContainsAny(a.Code, "123456789")
	return issuer(a.Code) != "" || isNumbered && a.Source == b.Source && a.Source != anySite
}

func (s Stay) hasCodeOf(other Stay) bool {
	return s.ID != other.ID && s.Code != "" && strings.EqualFold(s.Code, other.Code) && s.Kind == Booking && other.Kind == Booking
}

// sameReservation reports whether two stays are merged, and have one code.
func (s Stay) sameReservation(other Stay) bool {
	return s.hasCodeOf(other) && s.leadID() == other.leadID()
}

// hasSameReservation reports whether two sellers' stays count as one guest on one of the view's nights, by their code.
func (v *View) hasSameReservation(n night.Night) bool {
	stays := v.snapshot.staysOn(v.Room.ID, night.Collect(n))
	return slices.ContainsFunc(stays, func(s Stay) bool { return slices.ContainsFunc(stays, s.sameReservation) })
}

// ownNightsOf returns the nights of another seller's stay that are those of the seller's own reservation.
func (s *snapshot) ownNightsOf(seller ConnectionID, stay Stay) (nights night.Set) {
	if stay.Code == "" || stay.Connection.IsZero() {
		return nights
	}
	for i := range s.stays {
		if own := &s.stays[i]; own.Connection == seller && own.Room == own.SoldRoom && own.sameReservation(stay) {
			nights = nights.Union(own.Nights)
		}
	}
	return nights
}

// withCodesOf reads the confirmed bookings that have one of the codes and are not the seller's.
func (e *Editor) withCodesOf(ctx context.Context, seller ConnectionID, codes []string) ([]Stay, error) {
	return e.stays(ctx, selectStoredStays+`
		WHERE s.property_id = $1 AND s.code <> '' AND s.state = 'confirmed' AND upper(s.code) = ANY(ARRAY(SELECT upper(c) FROM unnest($2::text[]) c))
			AND s.kind = 'booking' AND s.seller_id IS DISTINCT FROM $3 AND s.check_out > $4 ORDER BY s.id`, e.property.ID, codes, seller, e.tonight())
}

// mayBeOneWith reports whether a feed's entry has another stay's code, and was sold on its beds and nights.
// A stay of the same site that has no seller is for [Editor.Adopt].
func (e *Editor) mayBeOneWith(entry, other Stay, issuer CodeIssuer) bool {
	return entry.hasCodeOf(other) && issuer.proves(entry, other) && entry.leadID() != other.leadID() && entry.Units == other.Units &&
		entry.Dates.Overlaps(other.Dates) && e.rooms.share(entry.SoldRoom, other.SoldRoom) &&
		(!other.Connection.IsZero() || other.Source != entry.Source)
}

// mergeByCode makes a feed's entry one guest with another stay, and returns all that then stand for them.
// It returns none if a person has kept the two apart, or one feed has both.
func (e *Editor) mergeByCode(ctx context.Context, entry, other Stay, isNew bool, issuer CodeIssuer) ([]Stay, error) {
	if err := e.flush(ctx); err != nil {
		return nil, err
	}
	members, err := e.allWithMerged(ctx, []StayID{entry.ID, other.ID})
	if err != nil {
		return nil, err
	}
	entry, other = members[0], members[slices.IndexFunc(members, func(s Stay) bool { return s.ID == other.ID })]
	if entry.leadID() == other.leadID() || !canBeOne(members) || !isNew && e.treatedApart(entry, other) {
		return nil, nil
	}
	var separated bool
	err = e.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM history WHERE property_id = $1 AND stay_id IN ($2, $3) AND action = $4)`,
		e.property.ID, entry.ID, other.ID, ActionUnmerged).Scan(&separated)
	if err != nil || separated {
		return nil, err
	}
	if isNew {
		e.treatAlike(&members[0], other)
	}
	leads := []StayID{entry.leadID(), other.leadID()}
	sortByCode(members, issuer)
	if _, err := e.unite(members, ground.SameCode); err != nil {
		return nil, err
	}
	for _, s := range members[1:] {
		members[0].enter(s.EnteredGuest())
		members[0].Note = cmp.Or(members[0].Note, s.Note)
		s.shareParty(&members[0])
	}
	for i := 1; i < len(members); i++ {
		if members[i].handAmounts(&members[0]) {
			e.save(members[i])
		}
	}
	e.save(members[0])
	e.passMerged(members[0].ID, leads...)
	return members, e.closeCasesAmong(ctx, members)
}

// canBeOne is false if two of the stays are reservations in one feed, as for two rooms, or bookings of our own.
func canBeOne(stays []Stay) bool {
	seen := map[ConnectionID]bool{}
	for _, s := range stays {
		if s.Kind != Booking {
			continue
		}
		if seen[s.Connection] {
			return false
		}
		seen[s.Connection] = true
	}
	return true
}

// treatedApart reports whether a person has moved, sent away or written off one of two stays and not the other.
// That may have been only to be rid of a copy, so it says nothing of where the guest sleeps.
func (e *Editor) treatedApart(a, b Stay) bool {
	return !e.rooms.share(a.Room, b.Room) || !a.Walked.Equal(b.Walked) || a.NoShow != b.NoShow || a.LeftOn != b.LeftOn
}

// treatAlike gives a new entry what people have decided about its guest.
func (e *Editor) treatAlike(entry *Stay, known Stay) {
	if known.Room != known.SoldRoom {
		entry.follow(known)
	}
	entry.Walked = known.Walked.Intersect(entry.Nights)
	entry.Refunded = known.Refunded.Intersect(entry.Walked)
	entry.NoShow, entry.LeftOn, entry.Freed = known.NoShow, known.LeftOn, known.Freed.Intersect(entry.Nights)
	e.reopen(entry, ground.Findings{}.With(ground.SaidNotStaying, entry.Freed))
}

// sortByCode puts first the stay that is to stand for a guest: one of our own, else that of the site which gave the code, else the oldest.
func sortByCode(members []Stay, issuer CodeIssuer) {
	rank := func(s Stay) int {
		switch {
		case s.Kind != Booking:
			return s.Kind.weight()
		case s.Connection.IsZero():
			return Booking.weight() + 2
		case s.Source == issuer(s.Code):
			return Booking.weight() + 1
		}
		return Booking.weight()
	}
	slices.SortFunc(members, func(a, b Stay) int { return cmp.Or(rank(b)-rank(a), a.ID.Compare(b.ID)) })
}

// passMerged has a stay stand for some that stood for its guest before, and for all that were merged with them.
func (e *Editor) passMerged(lead StayID, earlier ...StayID) {
	e.queue(`UPDATE stays SET merged_into = nullif($1, id) WHERE property_id = $2 AND (id = ANY($3) OR merged_into = ANY($3))`, lead, e.property.ID, earlier)
}

// closeCasesAmong closes the cases that had only one guest in them, however near the arrival, unless a person has them in hand.
func (e *Editor) closeCasesAmong(ctx context.Context, members []Stay) error {
	var open []Case
	ids := make([]StayID, len(members))
	for i, s := range members {
		ids[i] = s.ID
	}
	e.queue(selectCases+`WHERE c.property_id = $1 AND c.closed_at IS NULL AND c.touched_at IS NULL AND c.stays <@ $2 AND cardinality(c.stays) > 1`,
		e.property.ID, ids).Query(into(&open, scanCase))
	if err := e.flush(ctx); err != nil {
		return err
	}
	for _, c := range open {
		e.closeCase(c, CaseEnded)
	}
	return e.flush(ctx)
}

// inOtherFeeds returns the other sellers' stays that are the same reservation as a stay.
func (e *Editor) inOtherFeeds(ctx context.Context, stay Stay) ([]Stay, error) {
	if stay.Code == "" {
		return nil, nil
	}
	if err := e.flush(ctx); err != nil {
		return nil, err
	}
	merged, err := e.stays(ctx, selectStoredStays+`WHERE (s.id = $1 OR s.merged_into = $1) AND s.state = 'confirmed' AND s.seller_id IS NOT NULL ORDER BY s.id`,
		stay.leadID())
	return slices.DeleteFunc(merged, func(s Stay) bool { return !s.hasCodeOf(stay) }), err
}

// isInOtherFeed reports whether another seller still shows all the coming nights of a stay, as the same reservation.
func (e *Editor) isInOtherFeed(ctx context.Context, stay Stay) (bool, error) {
	others, err := e.inOtherFeeds(ctx, stay)
	return slices.ContainsFunc(others, func(s Stay) bool {
		hasBeds := e.rooms.share(s.Room, stay.Room) && len(e.rooms[s.Room].parts) >= len(e.rooms[stay.Room].parts)
		return hasBeds && stay.Nights.From(e.tonight()).Minus(s.Nights.Minus(s.Leaving)).Empty()
	}), err
}

// passLead keeps the right stay standing for a reservation that a seller has just let go of. One that
// has ended hands what was entered to one that goes on. One that is kept stands for it, being ours.
func (e *Editor) passLead(ctx context.Context, c entryChange) error {
	goesOn := func(s Stay) bool { return !liveNights(s).From(e.today()).Empty() }
	stay := c.is
	ended := goesOn(c.was) && !goesOn(stay)
	if ended && !stay.MergedInto.IsZero() {
		return e.leaveAmountsToLead(ctx, stay)
	}
	kept := !stay.MergedInto.IsZero() && stay.Connection.IsZero() && goesOn(stay)
	if !ended && !kept {
		return nil
	}
	others, err := e.inOtherFeeds(ctx, stay)
	if err != nil {
		return err
	}
	for _, other := range others {
		switch {
		case ended && goesOn(other):
			return e.takeLead(other, stay)
		case kept && other.ID == stay.MergedInto:
			return e.takeLead(stay, other)
		}
	}
	return nil
}

func (e *Editor) takeLead(stay, from Stay) error {
	entered := from.EnteredGuest().Or(stay.EnteredGuest())
	stay.Guest = entered.Or(stay.Guest)
	stay.enter(entered)
	stay.MergedInto, stay.guestCopied, stay.presenceCopied = StayID{}, false, false
	stay.Note, stay.Link = cmp.Or(from.Note, stay.Note), cmp.Or(stay.Link, from.Link)
	from.shareParty(&stay)
	if from.handAmounts(&stay) {
		e.save(from)
	}
	err := e.mergeOnGround(stay, ActionMerged, ground.SameCode)
	e.passMerged(stay.ID, from.ID)
	return err
}

// leaveAmountsToLead keeps the amounts of a stay that has ended while its reservation goes on, since they no longer count.
func (e *Editor) leaveAmountsToLead(ctx context.Context, stay Stay) error {
	if stay.Code == "" || !stay.hasAmounts() {
		return nil
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	lead, err := e.Stay(ctx, stay.MergedInto)
	if err == nil && lead.Live() && lead.hasCodeOf(stay) && stay.handAmounts(&lead) {
		e.save(stay)
		e.save(lead)
	}
	return err
}

func (s Stay) hasAmounts() bool { return s.Gross() != nil || s.Commission != nil }
