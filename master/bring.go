package master

import (
	"cmp"
	"context"
	"errors"

	"nightbook/master/night"
)

// The alerts for a site's entries that were taken for a spreadsheet's guests by
// their dates alone. Any of them could be a second guest.
const (
	TakenForGuest AlertKind = "taken_for_guest" // The site's booking, for a row that names no site.
	TakenForBlock AlertKind = "taken_for_block" // An unlabelled range, for the host's own block.
)

// Doubt adds nights to the one alert of that kind that an entry's seller has, so
// that a long sheet is one thing to look over.
func (e *Editor) Doubt(ctx context.Context, kind AlertKind, entry Stay, dates night.Range) error {
	a := Alert{
		Property: e.property.ID, Kind: kind, Room: entry.SoldRoom, Seller: Seller{entry.Seller, entry.Source},
		Subject: entry.SoldRoom.String(), Nights: entry.Nights.Within(dates).From(e.today()),
	}
	e.queue(raiseAlert+` + alerts.nights`, a.args()...) // The statement ends by setting the nights.
	return e.flush(ctx)
}

// Brought is a stay that was made before the property came here.
type Brought struct {
	Claim

	Kind   Kind
	Source string // Direct, or a site, whose connection may then [Editor.Adopt] it.
	Total  Money  // What a direct guest pays; zero if it is not known.
	// SameGuest names the sites' entries that already stand for it.
	SameGuest []StayID
}

// Bring records a stay that has been promised already, so it may have begun, and
// no rule of sale applies. It is refused only if somebody would be left without a bed.
func (e *Editor) Bring(ctx context.Context, b Brought) (Stay, error) {
	coming := b.Claim
	coming.Dates.From = max(b.Dates.From, e.today())
	stay, err := e.newStay(coming, b.Kind, Confirmed)
	if err = cmp.Or(e.property.CheckActive(), err, checkBetween("total", b.Total, 0, maxPrice)); err != nil {
		return Stay{}, err
	}
	if b.Dates.From < e.today().Add(-HorizonDays/2) {
		return Stay{}, BadField("check_in", "is more than a year ago")
	}
	stay.Dates, stay.Source = b.Dates, b.Source
	if b.Source != Direct {
		stay.SoldRoom, stay.Code, stay.Reference = stay.Room, b.Reference, ""
	} else if b.Total > 0 {
		stay.Prices = spread(b.Total/Money(b.Units), b.Dates.Len())
	}
	entries, err := e.sameGuest(ctx, b.SameGuest)
	if err != nil {
		return Stay{}, err
	}
	e.save(stay)
	e.recordStay(stay, "imported", "")
	members := append([]Stay{stay}, entries...)
	if len(entries) > 0 {
		if _, err := e.join(members); err != nil {
			return Stay{}, err
		}
	}
	c := changeOf(members...)
	c.keepGuests = true
	err = e.settle(ctx, c)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == HasStays {
		err = Refuse(NightsTaken, "%s has another guest on %s; check the room, the dates and the site, and if both guests are real, find one another room",
			e.rooms[b.Room].Name, nightList(refusal.Nights)).At("check_in")
	}
	return stay, err
}

// Supersede ends a brought stay in favour of its site's entry for the same guest,
// which takes over whatever was merged with it.
func (e *Editor) Supersede(ctx context.Context, brought, entry StayID) error {
	party, err := e.party(ctx, brought)
	if err != nil {
		return err
	}
	for _, s := range party {
		if s.ID == brought {
			s.State = Cancelled
			e.recordStay(s, "merged", "")
		}
		s.MergedInto = entry
		e.save(s)
	}
	return e.settle(ctx, changeOf(party...))
}

// Refer gives a site's entry the host's own number for the booking, where the feed has none.
func (e *Editor) Refer(ctx context.Context, entry StayID, reference string) error {
	stay, err := e.Stay(ctx, entry)
	if err = cmp.Or(err, CheckLine("reference", reference)); err != nil || stay.Code != "" || stay.Reference != "" || reference == "" {
		return err
	}
	stay.Reference = reference
	e.save(stay)
	return e.flush(ctx)
}

// spread divides an amount among nights. The first takes what is left over.
func spread(amount Money, nights int) []Money {
	prices := make([]Money, nights)
	for i := range prices {
		prices[i] = amount / Money(nights)
	}
	prices[0] += amount % Money(nights)
	return prices
}
