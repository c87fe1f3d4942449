package master

import (
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// StillComing asks whether a stay of ours is still coming on the nights that a site's entry has
// left, where that entry was, or may have been, the guest's own booking. Nothing else would ever
// reopen them. The alert's Stay is ours and its Subject the entry.
const StillComing AlertKind = "twin_gone"

// entryChange is a site's entry before and after its seller's report. Was is zero for a new one.
type entryChange struct {
	was, is Stay
	// splitOff is the nights that have only passed to new parts of it.
	splitOff night.Set
}

func liveNights(s Stay) night.Set {
	if !s.Live() {
		return night.Set{}
	}
	return s.Nights
}

// followEntries keeps the questions of [StillComing], and who stands for a reservation, in step with
// a seller's entries. Call it once their changes are queued, and before they are settled.
func (e *Editor) followEntries(ctx context.Context, seller Seller, changes []entryChange) error {
	var open []Alert
	e.queue(selectAlerts+`WHERE a.seller_id = $1 AND a.kind IN ($2, $3) AND a.closed_at IS NULL ORDER BY a.id`, seller.ID, SameGuest, StillComing).
		Query(into(&open, scanAlert))
	if err := e.flush(ctx); err != nil {
		return err
	}
	for _, q := range open {
		if q.Kind != StillComing || q.OtherStay().IsZero() {
			continue
		}
		if err := e.withdrawIfEntryReturns(ctx, q, changes); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if err := e.askAboutNightsLeft(ctx, seller, c, open); err != nil {
			return err
		}
		if err := e.passLead(ctx, c); err != nil {
			return err
		}
	}
	return e.flush(ctx)
}

// askAboutNightsLeft asks about each stay of ours that an entry was merged into as a booking,
// or that the host has yet to tell from it.
func (e *Editor) askAboutNightsLeft(ctx context.Context, seller Seller, c entryChange, open []Alert) error {
	left := liveNights(c.was).Minus(liveNights(c.is)).Minus(c.splitOff)
	if left.Empty() {
		return nil
	}
	if c.was.Kind == Booking && !c.was.MergedInto.IsZero() {
		return e.askStillComing(ctx, seller, c.was.MergedInto, c.was.ID, left)
	}
	for _, q := range open {
		if q.Kind != SameGuest || q.OtherStay() != c.was.ID {
			continue
		}
		ours, err := e.Stay(ctx, q.Stay)
		if err != nil {
			return err
		}
		// Any other entry could only have been the host's closing of the guest's nights.
		if c.was.Kind != Booking && c.was.Source != ours.Source && !slices.Contains(q.Answers, ground.BookedThere) {
			continue
		}
		if err := e.askStillComing(ctx, seller, ours.ID, c.was.ID, left); err != nil {
			return err
		}
	}
	return nil
}

// AskStillComing asks [StillComing] about a stay that has left a seller's feed with no entry that may be the same guest.
func (e *Editor) AskStillComing(ctx context.Context, seller Seller, stay Stay) error {
	return e.askStillComing(ctx, seller, stay.ID, StayID{}, stay.Nights)
}

// askStillComing asks about those of the nights that a stay of ours has, and no site's
// booking that is merged with it, besides any that it is being asked about already. A question
// that spreads gets a new id, so that an answer from an older page cannot reach nights that it never showed.
func (e *Editor) askStillComing(ctx context.Context, seller Seller, ours, entry StayID, nights night.Set) error {
	e.queue(`
		INSERT INTO alerts (id, property_id, kind, room_id, stay_id, seller_id, source, subject, detail, nights, answers, opened_at)
		SELECT $1, s.property_id, $2, s.room_id, s.id, $3, $4, $5, '', asked, $6, $7 FROM stays s, LATERAL (
			SELECT s.nights * $9 - coalesce(range_agg(m.nights), '{}') FROM stays m
			WHERE m.property_id = s.property_id AND m.merged_into = s.id AND m.state = 'confirmed' AND m.kind = 'booking') n (asked)
		WHERE s.id = $8 AND s.state = 'confirmed' AND s.seller_id IS NULL AND s.merged_into IS NULL AND upper(asked) > $10
		ON CONFLICT (seller_id, kind, stay_id, subject, property_id) WHERE closed_at IS NULL
		DO UPDATE SET id = excluded.id, nights = alerts.nights + excluded.nights WHERE NOT alerts.nights @> excluded.nights`,
		NewID[Alert](), StillComing, seller.ID, seller.Site, entry.String(), []ground.Answer{ground.Release, ground.IsGuest}, e.now, ours, nights, e.tonight())
	return e.flush(ctx)
}

// withdrawIfEntryReturns takes from a question the nights that its entry has again. A new
// entry that may be the old one asks [SameGuest] instead, and so this again if it goes.
func (e *Editor) withdrawIfEntryReturns(ctx context.Context, q Alert, changes []entryChange) error {
	for _, c := range changes {
		back := liveNights(c.is).Minus(liveNights(c.was)).Intersect(q.Nights)
		if back.Empty() || c.is.Kind == Block {
			continue
		}
		ours, err := e.Stay(ctx, q.Stay)
		if err != nil {
			return err
		}
		gone, err := e.Stay(ctx, q.OtherStay())
		if err != nil {
			return err
		}
		if c.is.ID != gone.ID && (c.is.Code != gone.Code || c.was.Live()) {
			continue
		}
		if c.is.MergedInto != ours.ID {
			e.askSameGuest(ours, c.is)
		}
		e.queue(`UPDATE alerts SET nights = nights - $2, closed_at = CASE WHEN nights <@ $2 THEN $3::timestamptz END WHERE id = $1`, q.ID, back, e.now)
	}
	return nil
}

// keepAskingWithout leaves a seller's questions of [StillComing] open once its connection is deleted.
func (e *Editor) keepAskingWithout(seller ConnectionID) {
	e.queue(`UPDATE alerts SET seller_id = NULL WHERE seller_id = $1 AND kind = $2 AND closed_at IS NULL`, seller, StillComing)
}

// ReleaseNights takes a person's word that a guest of ours is not coming on some nights.
// It cancels the stay if it has no others.
func (e *Editor) ReleaseNights(ctx context.Context, id StayID, nights night.Set) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	rest := night.SetOf(stay.Dates).Minus(nights)
	dates := rest.Bounds()
	reopenedBefore := rest.From(e.tonight()).Minus(stay.Nights).Minus(stay.Walked) // A move would take them again.
	switch {
	case stay.Nights.Minus(nights).Empty():
		_, err = e.Cancel(ctx, id)
	case len(rest.Runs()) == 1 && reopenedBefore.Empty() && dates.To > e.tonight() && (dates.From == stay.Dates.From || dates.From >= e.tonight()):
		_, err = e.Move(ctx, id, Move{Room: stay.Room, Dates: dates, Waive: terms.WaiveAll})
	default: // No dates that a stay could be moved to describe what is left.
		c := changeOf(stay)
		e.reopen(&stay, ground.Findings{ground.SaidFree: nights})
		e.save(stay)
		err = e.settle(ctx, c)
	}
	return err
}
