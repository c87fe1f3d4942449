package master

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master/ground"
	"nightbook/master/refusal"
)

// SameGuest asks whether a stay from a spreadsheet, or one that was kept, is the guest
// of a site's entry on the same nights. The alert's Stay is the one and its Subject
// the other. Until it is answered both count, and their case is only suspected.
const SameGuest AlertKind = "same_guest"

// OtherStay returns the entry that a question of [SameGuest] or [StillComing] is about.
func (a Alert) OtherStay() StayID {
	var id StayID
	_ = id.UnmarshalText([]byte(a.Subject)) // The zero id names no stay.
	return id
}

// AskSameGuest asks whether a stay is the guest of each of the entries.
func (e *Editor) AskSameGuest(ctx context.Context, stay Stay, entries []Stay) error {
	if len(entries) == 0 {
		return nil
	}
	reviewed := map[StayID]bool{}
	for _, entry := range entries {
		e.askSameGuest(stay, entry)
		reviewed[entry.ID] = true
	}
	return e.refreshCases(ctx, reviewed)
}

// askSameGuest wakes nobody. If somebody would lack a bed, the case does.
func (e *Editor) askSameGuest(stay, entry Stay) {
	if stay.Downloaded() && stay.Source == entry.Source && entry.Code != "" && !strings.EqualFold(stay.Code, entry.Code) {
		return // The site has given them two numbers.
	}
	answers := []ground.Answer{ground.SameGuest, ground.TwoGuests}
	if cmp.Or(stay.Source, Direct) == Direct && entry.Kind == Unknown && entry.SoldRoom == stay.Room && e.CanSupersede(stay, entry) {
		answers = []ground.Answer{ground.BookedThere, ground.SameGuest, ground.TwoGuests}
	}
	e.queue(raiseAlert, Alert{
		Property: e.property.ID, Kind: SameGuest, Room: entry.SoldRoom, Stay: stay.ID, Seller: Seller{entry.Connection, entry.Source},
		Subject: entry.ID.String(), Nights: stay.Nights.Within(entry.Dates), Answers: answers,
	}.args()...)
}

// SayTwoGuests ends the questions of [SameGuest] and [StillComing] between any two of the stays. Those
// that were kept unlabelled, and so have no site to be asked about, become bookings.
func (e *Editor) SayTwoGuests(ctx context.Context, stays []StayID) error {
	for _, id := range stays {
		s, err := e.Stay(ctx, id)
		if err != nil {
			return err
		}
		if s.Connection.IsZero() && s.Kind == Unknown {
			s.Kind = Booking
			e.save(s)
			e.recordStay(s, ActionRuled, refusal.Verbatim(string(ground.IsGuest)))
		}
	}
	e.queue(`
		UPDATE alerts SET closed_at = $4 WHERE property_id = $1 AND closed_at IS NULL AND kind IN ($2, $5)
			AND stay_id = ANY($3) AND subject = ANY($3::uuid[]::text[])`, e.property.ID, SameGuest, stays, e.now, StillComing)
	return e.refreshCases(ctx, nil)
}

// openSameGuestQuestions joins each open question of [SameGuest] to its stay s and its entry t.
const openSameGuestQuestions = `alerts a JOIN stays s ON s.id = a.stay_id
	JOIN stays t ON t.id = CASE WHEN a.kind = 'same_guest' THEN a.subject::uuid END
	WHERE a.property_id = $1 AND a.closed_at IS NULL`

// closeSameGuestQuestions closes those whose stays have been merged, no longer meet or have two of a site's
// numbers, and those of [StillComing] whose stay is no longer ours on their nights.
func (e *Editor) closeSameGuestQuestions() {
	e.queue(`
		UPDATE alerts q SET closed_at = $2 WHERE property_id = $1 AND closed_at IS NULL AND (
			id = ANY(ARRAY(SELECT a.id FROM `+openSameGuestQuestions+` AND NOT (
				s.state = 'confirmed' AND t.state = 'confirmed' AND t.kind <> 'block' AND s.nights && t.nights
				AND coalesce(s.merged_into, s.id) <> coalesce(t.merged_into, t.id)
				AND NOT (s.from_download ? 'places' AND s.source = t.source AND t.code <> '' AND upper(s.code) <> upper(t.code)))))
			OR kind = $3 AND NOT EXISTS (
				SELECT FROM stays WHERE id = q.stay_id AND state = 'confirmed' AND seller_id IS NULL AND nights && q.nights))`,
		e.property.ID, e.now, StillComing)
}

// MergeWithEntry merges a stay of ours with a site's entry for the same guest. If the host
// had moved either to other beds, the other follows it there.
func (e *Editor) MergeWithEntry(ctx context.Context, ours, theirs StayID) (Stay, error) {
	members, err := e.allWithMerged(ctx, []StayID{ours, theirs})
	if err != nil {
		return Stay{}, err
	}
	c, stay := changeOf(members...), &members[0]
	entry := &members[slices.IndexFunc(members, func(s Stay) bool { return s.ID == theirs })]
	switch {
	case e.rooms.share(stay.Room, entry.Room):
	case entry.Room == entry.SoldRoom:
		entry.follow(*stay)
		c.add(*entry)
	default:
		stay.follow(*entry)
		c.add(*stay)
	}
	lead, err := e.join(members)
	if err != nil {
		return Stay{}, err
	}
	return lead, e.settle(ctx, c)
}

// followSplit hands to a part of an entry the questions of [SameGuest] about its nights.
func (e *Editor) followSplit(whole StayID, part Stay) {
	e.queue(`UPDATE alerts SET subject = $4 WHERE property_id = $1 AND closed_at IS NULL AND kind = $2 AND subject = $3 AND nights <@ $5`,
		e.property.ID, SameGuest, whole.String(), part.ID.String(), part.Nights)
}
