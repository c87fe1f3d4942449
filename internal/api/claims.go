package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/recheck"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type newHold struct {
	Waivers

	CheckIn   date       `json:"check_in"`
	CheckOut  date       `json:"check_out"`
	Units     *int       `json:"units,omitempty" default:"1"`
	Guests    int        `json:"guests,omitempty" minimum:"1" maximum:"500000" doc:"How many people the total is for, as guest.party is."`
	Guest     *guestJSON `json:"guest,omitempty"`
	Reference string     `json:"reference,omitempty" doc:"Your own name for the stay."`
	Until     *time.Time `json:"until,omitempty" doc:"When it lapses, within 30 days. The host is reminded before. Not for sellers."`
	Shopper   string     `json:"shopper,omitempty" doc:"Your name for the person. One shopper's live holds are capped."`
	Override  bool       `json:"override_allotment,omitempty" doc:"Take allotted nights too. Not for sellers."`
}

// detailsWithParty takes the size of the party from either of its fields.
func detailsWithParty(guest *guestJSON, guests int) (master.StayDetails, error) {
	d := detailsOf(guest, "")
	d.Guest.Party = cmp.Or(d.Guest.Party, guests)
	if guests != 0 && guests != d.Guest.Party {
		return d, refusal.BadField("guests", "total.parties_differ")
	}
	return d, nil
}

type holdChange struct {
	Until time.Time `json:"until" doc:"Sooner or later than it was, and within 30 days."`
}

type newBlock struct {
	CheckIn  date   `json:"check_in"`
	CheckOut date   `json:"check_out"`
	Units    *int   `json:"units,omitempty" default:"1"`
	Note     string `json:"note,omitempty"`
}

type newBooking struct {
	Waivers

	Hold      string       `json:"hold,omitempty" doc:"A hold to confirm, in place of room and dates."`
	Room      string       `json:"room,omitempty"`
	CheckIn   date         `json:"check_in,omitempty"`
	CheckOut  date         `json:"check_out,omitempty"`
	Units     *int         `json:"units,omitempty" doc:"1 by default."`
	Guest     *guestJSON   `json:"guest,omitempty"`
	Note      string       `json:"note,omitempty"`
	Reference string       `json:"reference,omitempty" doc:"Your own name for the stay."`
	Override  bool         `json:"override_allotment,omitempty" doc:"Take allotted nights too, as for a walk-in. Not for sellers."`
	Total     *terms.Money `json:"total,omitempty" doc:"What was agreed with the guest, taxes included, in place of the list price. Not for sellers."`
	SameGuest []string     `json:"same_guest,omitempty" doc:"Sites' entries that already stand for this guest, as a 409 lists them in stays."`
}

// check refuses a body that is neither a confirmation nor a whole claim.
func (b newBooking) check() error {
	for _, f := range []struct {
		name            string
		given, required bool
	}{
		{"room", b.Room != "", true}, {"check_in", b.CheckIn != "", true}, {"check_out", b.CheckOut != "", true},
		{"units", b.Units != nil, false}, {"same_guest", len(b.SameGuest) > 0, false}, {"override_allotment", b.Override, false},
	} {
		if b.Hold != "" && f.given {
			return refusal.BadField(f.name, "hold.fixes_field")
		}
		if b.Hold == "" && f.required && !f.given {
			return refusal.BadField(f.name, "hold.or_field_required")
		}
	}
	return nil
}

func (s *server) claimedOf(c app.Claimed) stayJSON {
	out := stayOf(c.Stay)
	out.Unchecked = c.Unchecked.Sites()
	out.Warnings = slices.Concat(s.overrideWarnings(c.Overridden), waiverWarnings(c.Waived), s.uncheckedWarnings(c.Unchecked))
	return out
}

func (s *server) uncheckedWarnings(u recheck.Unchecked) (warnings []string) {
	for _, site := range u.Unread {
		warnings = append(warnings, "The calendar on "+s.siteName(site)+" could not be read, so check there that the nights are free.")
	}
	for _, site := range u.TooFar {
		warnings = append(warnings, "The calendar on "+s.siteName(site)+" shows no guests that far ahead, so check there that the nights are free.")
	}
	return warnings
}

const takenDetail = "All or nothing. A 409 lists the taken nights."

func (s *server) claimRoutes() {
	handle(s, operation{id: "create-hold", route: "POST /v1/rooms/{id}/holds", summary: "Hold nights while a guest pays", detail: takenDetail, creates: true},
		func(ctx context.Context, who account.Token, in *withBody[master.Room, newHold]) (stayJSON, error) {
			b := in.Body
			details, err := detailsWithParty(b.Guest, b.Guests)
			if err != nil {
				return stayJSON{}, err
			}
			hold, err := s.app.Hold(ctx, who, master.Claim{
				Room: in.id(), Dates: between(b.CheckIn, b.CheckOut), Units: *b.Units, StayDetails: details, Until: b.Until,
				Reference: b.Reference, Shopper: b.Shopper, Waive: b.waiver(), OverrideAllotment: b.Override,
			})
			return s.claimedOf(hold), err
		})
	action(s, operation{id: "get-hold", route: "GET /v1/holds/{id}", summary: "Get a hold"}, s.app.Stay, stayOf)
	action(s, operation{
		id: "extend-hold", route: "POST /v1/holds/{id}/extend", summary: "Give a valid hold a fresh term",
		detail: "Call this before taking payment. A 409 means that no payment should be taken. A hold that has longer already keeps it.",
	}, s.app.ExtendHold, stayOf)
	handle(s, operation{id: "update-hold", route: "PATCH /v1/holds/{id}", summary: "Pick when a valid hold lapses", detail: "Not for sellers."},
		func(ctx context.Context, who account.Token, in *withBody[master.Stay, holdChange]) (stayJSON, error) {
			hold, err := s.app.HoldUntil(ctx, who, in.id(), in.Body.Until)
			return stayOf(hold), err
		})
	action(s, operation{id: "release-hold", route: "POST /v1/holds/{id}/release", summary: "Give up a hold"}, s.app.ReleaseHold, stayOf)

	handle(s, operation{
		id: "create-booking", route: "POST /v1/bookings", summary: "Book nights, or confirm a hold", creates: true,
		detail: takenDetail + " A lapsed hold claims its nights again; if they are gone, the 409 has refund set.",
	}, s.book)
	handle(s, operation{id: "create-block", route: "POST /v1/rooms/{id}/blocks", summary: "Block nights", detail: takenDetail, creates: true},
		func(ctx context.Context, who account.Token, in *withBody[master.Room, newBlock]) (stayJSON, error) {
			b := in.Body
			block, err := s.app.Block(ctx, who, master.Claim{Room: in.id(), Dates: between(b.CheckIn, b.CheckOut), Units: *b.Units, StayDetails: detailsOf(nil, b.Note)})
			return stayOf(block), err
		})
}

func (s *server) book(ctx context.Context, who account.Token, in *struct{ Body newBooking }) (stayJSON, error) {
	b := in.Body
	if err := b.check(); err != nil {
		return stayJSON{}, err
	}
	pricing := master.Pricing{AgreedTotal: b.Total}
	if b.Hold != "" {
		booking, err := s.app.Confirm(ctx, who, idOf[master.Stay](b.Hold), master.Confirmation{
			StayDetails: detailsOf(b.Guest, b.Note), Reference: b.Reference, Price: master.Repricing{Pricing: pricing},
		})
		return s.claimedOf(booking), err
	}
	c := master.Claim{
		Room: idOf[master.Room](b.Room), Dates: between(b.CheckIn, b.CheckOut), Units: 1, StayDetails: detailsOf(b.Guest, b.Note),
		Reference: b.Reference, Waive: b.waiver(), OverrideAllotment: b.Override, Pricing: pricing,
	}
	set(&c.Units, b.Units)
	booking, err := s.app.Book(ctx, who, c, idsOf[master.Stay](b.SameGuest))
	return s.claimedOf(booking), err
}
