package master

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"nightbook/master/refusal"
)

// FeedEntry is what one of a feed's entries says of its reservation.
type FeedEntry struct {
	Guest FeedGuest
	Code  string
}

// FeedReport is what a feed has been found to say.
type FeedReport struct {
	Sales     []Sale
	Withdrawn []Withdrawal
	// Entries has, by Ref, each entry with a code or details, whether or not it has changed.
	Entries map[string]FeedEntry
	Issuer  CodeIssuer
}

// RecordFeed is [Editor.RecordSales] for a feed. Before any bed is counted, it merges the entries with
// other sellers' stays of the same reservation, and gives them their guests' details.
// It reports whether that changed anything.
func (e *Editor) RecordFeed(ctx context.Context, seller Seller, r FeedReport) (changed bool, err error) {
	rec := feedRecording{Editor: e, FeedReport: r, seller: seller}
	if len(r.Sales)+len(r.Withdrawn) > 0 {
		err := e.recordSales(ctx, seller, r.Sales, r.Withdrawn, rec.identifyGuests)
		return rec.changed, err
	}
	var c change
	if _, err := rec.identifyGuests(ctx, &c, nil); err != nil || len(c.rooms) == 0 {
		return rec.changed, err
	}
	return true, e.settle(ctx, c)
}

type feedRecording struct {
	*Editor
	FeedReport

	seller  Seller
	changed bool
}

// identifyGuests is a [guestIdentifier].
func (r *feedRecording) identifyGuests(ctx context.Context, c *change, added map[StayID]bool) (known map[StayID]bool, err error) {
	entries, others, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	known = map[StayID]bool{}
	for _, entry := range entries {
		// Where one code is for several units, each entry is tried first with a stay on its own dates.
		candidates := slices.DeleteFunc(slices.Clone(others), func(s Stay) bool { return !r.mayBeOneWith(entry, s, r.Issuer) })
		slices.SortStableFunc(candidates, func(a, b Stay) int { return datesApart(entry, a) - datesApart(entry, b) })
		for _, other := range candidates {
			members, err := r.mergeByCode(ctx, entry, other, added[entry.ID], r.Issuer)
			if err != nil {
				return nil, err
			}
			for _, s := range members {
				c.add(s)
				r.changed, known[entry.ID] = true, added[entry.ID]
			}
		}
		guest := []Stay{entry}
		if slices.ContainsFunc(others, entry.hasCodeOf) {
			if guest, err = r.readReservation(ctx, entry.ID); err != nil {
				return nil, err
			}
		}
		r.describe(guest, !added[entry.ID])
	}
	return known, r.flush(ctx)
}

func datesApart(a, b Stay) int {
	from, to := a.Dates.From.Sub(b.Dates.From), a.Dates.To.Sub(b.Dates.To)
	return max(from, -from) + max(to, -to)
}

// read returns other sellers' stays that have the entries' codes, and the seller's own that have such a code, or details.
func (r *feedRecording) read(ctx context.Context) (entries, others []Stay, err error) {
	var codes, refs []string
	for entry := range maps.Values(r.Entries) {
		if entry.Code != "" {
			codes = append(codes, entry.Code)
		}
	}
	if len(codes) > 0 {
		if others, err = r.withCodesOf(ctx, r.seller.ID, codes); err != nil {
			return nil, nil, err
		}
	}
	for ref, entry := range r.Entries {
		if entry.Guest != (FeedGuest{}) || slices.ContainsFunc(others, Stay{Kind: Booking, Code: entry.Code}.hasCodeOf) {
			refs = append(refs, ref)
		}
	}
	if len(refs) == 0 {
		return nil, nil, nil
	}
	entries, err = r.stays(ctx, selectStoredStays+`WHERE s.seller_id = $1 AND s.seller_ref = ANY($2) AND s.state = 'confirmed' ORDER BY s.id`, r.seller.ID, refs)
	return entries, others, err
}

// readReservation returns a stay, and then the others that are the same reservation.
func (r *feedRecording) readReservation(ctx context.Context, id StayID) ([]Stay, error) {
	if err := r.flush(ctx); err != nil {
		return nil, err
	}
	members, err := r.withMerged(ctx, id)
	if err != nil {
		return nil, err
	}
	entry := members[0]
	return slices.DeleteFunc(members, func(s Stay) bool { return s.ID != id && !s.hasCodeOf(entry) }), nil
}

// describe gives the first of a reservation's stays what its entry says. Each then takes
// what its own feed says, and from the others what that leaves out.
func (r *feedRecording) describe(stays []Stay, inHistory bool) {
	before := slices.Clone(stays)
	if said := r.Entries[stays[0].SellerRef].Guest; said != (FeedGuest{}) {
		stays[0].hear(said)
	}
	byAge := slices.SortedFunc(slices.Values(stays), func(a, b Stay) int { return a.ID.Compare(b.ID) })
	for i, s := range stays {
		offer := s.fromFeed.Said
		for _, other := range byAge {
			offer, s.phoneEnding = offer.Or(other.fromFeed.Said), cmp.Or(s.phoneEnding, other.phoneEnding)
		}
		s.fill(offer)
		old := before[i]
		if s.Guest == old.Guest && s.fromFeed == old.fromFeed && s.phoneEnding == old.phoneEnding {
			continue
		}
		r.save(s)
		r.changed = true
		if inHistory && (s.Guest != old.Guest || s.PhoneEnding() != old.PhoneEnding()) {
			r.recordStay(s, ActionDescribed, refusal.Message{})
		}
	}
}
