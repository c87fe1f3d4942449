package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/refusal"
)

// SameGuest asks whether a stay from a spreadsheet, or one that was kept, is the guest
// of a site's entry on the same nights. The alert's Stay is the one and its Subject
// the other. Until it is answered both count, and their case is only suspected.
const SameGuest AlertKind = "same_guest"

// StillComing asks whether such a stay is still coming, once the entry has gone with that
// question unanswered, or after the two were merged. Nothing else would ever reopen its nights.
const StillComing AlertKind = "twin_gone"

// OtherStay returns the entry that a question of [SameGuest] is about.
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
	answers := []ground.Answer{ground.SameGuest, ground.TwoGuests}
	if cmp.Or(stay.Source, Direct) == Direct && entry.Kind == Unknown && entry.SoldRoom == stay.Room && e.CanSupersede(stay, entry) {
		answers = []ground.Answer{ground.BookedThere, ground.SameGuest, ground.TwoGuests}
	}
	e.queue(raiseAlert, Alert{
		Property: e.property.ID, Kind: SameGuest, Room: entry.SoldRoom, Stay: stay.ID, Seller: Seller{entry.Connection, entry.Source},
		Subject: entry.ID.String(), Nights: stay.Nights.Within(entry.Dates), Answers: answers,
	}.args()...)
}

// AskStillComing asks [StillComing] about a stay that has left a seller's feed with no entry that may be the same guest.
func (e *Editor) AskStillComing(ctx context.Context, seller Seller, stay Stay) error {
	return RaiseAlert(ctx, e.tx, Alert{
		Property: e.property.ID, Kind: StillComing, Room: stay.Room, Stay: stay.ID, Seller: seller, Nights: stay.Nights,
		Answers: []ground.Answer{ground.Release, ground.IsGuest},
	})
}

// askAboutCopy asks [StillComing] about the stay of ours that a site's booking was merged into,
// if no site's booking is left on its nights. Queue it after the booking's change.
func (e *Editor) askAboutCopy(seller Seller, was Stay) {
	if was.Kind != Booking || was.MergedInto.IsZero() || !was.Live() {
		return
	}
	e.queue(`
		INSERT INTO alerts (id, property_id, kind, room_id, stay_id, seller_id, source, subject, detail, nights, answers, opened_at)
		SELECT gen_random_uuid(), s.property_id, $3, s.room_id, s.id, $4, $5, '', '', s.nights, '{release,guest}', $6 FROM stays s
		WHERE s.id = $1 AND s.state = 'confirmed' AND s.seller_id IS NULL AND s.nights && $2 AND NOT EXISTS (
			SELECT FROM stays m WHERE m.property_id = s.property_id AND m.merged_into = s.id
				AND m.state = 'confirmed' AND m.kind = 'booking' AND m.nights && s.nights * $2)
		ON CONFLICT DO NOTHING`, was.MergedInto, was.Nights.From(e.today()), StillComing, seller.ID, seller.Site, e.now)
}

// SayTwoGuests ends the questions of [SameGuest] between any two of the stays. Those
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
		UPDATE alerts SET closed_at = $4 WHERE property_id = $1 AND closed_at IS NULL AND kind = $2
			AND stay_id = ANY($3) AND subject = ANY($3::uuid[]::text[])`, e.property.ID, SameGuest, stays, e.now)
	return e.refreshCases(ctx, nil)
}

// openSameGuestQuestions joins each open question of [SameGuest] to its stay s and its entry t.
const openSameGuestQuestions = `alerts a JOIN stays s ON s.id = a.stay_id
	JOIN stays t ON t.id = CASE WHEN a.kind = 'same_guest' THEN a.subject::uuid END
	WHERE a.property_id = $1 AND a.closed_at IS NULL`

// closeSameGuestQuestions closes those whose stays have been merged, or no longer meet. Where
// the entry that has gone may have been the guest's own booking, it asks [StillComing].
func (e *Editor) closeSameGuestQuestions() {
	e.queue(`
		WITH over AS (
			SELECT a.id, a.seller_id, a.source, s.id AS stay_id, s.room_id, s.nights,
				s.state = 'confirmed' AND s.seller_id IS NULL AND s.merged_into IS NULL AND t.merged_into IS DISTINCT FROM s.id
					AND (t.state <> 'confirmed' OR NOT t.nights && a.nights)
					AND (t.kind = 'booking' OR t.source = s.source OR 'booked_there' = ANY(a.answers)) AS stranded
			FROM `+openSameGuestQuestions+` AND NOT (
				s.state = 'confirmed' AND t.state = 'confirmed' AND t.kind <> 'block' AND s.nights && t.nights
				AND coalesce(s.merged_into, s.id) <> coalesce(t.merged_into, t.id))
		), closed AS (
			UPDATE alerts a SET closed_at = $2 WHERE property_id = $1 AND closed_at IS NULL AND (id = ANY(ARRAY(SELECT id FROM over))
				OR kind = $3 AND NOT EXISTS (SELECT FROM stays WHERE id = a.stay_id AND state = 'confirmed' AND seller_id IS NULL)))
		INSERT INTO alerts (id, property_id, kind, room_id, stay_id, seller_id, source, subject, detail, nights, answers, opened_at)
		SELECT gen_random_uuid(), $1, $3, room_id, stay_id, seller_id, source, '', '', nights, '{release,guest}', $2 FROM over WHERE stranded
		ON CONFLICT DO NOTHING`, e.property.ID, e.now, StillComing)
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
