package master

import "cmp"

// FeedGuest is what a site's feed says of a guest. None of it is worth refusing the stay for.
type FeedGuest struct {
	Guest

	PhoneEnding string
}

// fromFeed tells the details that came from a feed from those that a person or an import entered.
type fromFeed struct {
	// Said is the last word of the stay's own feed.
	Said Guest `json:"said,omitzero"`
	// SaidEnding is the same for [Stay.PhoneEnding].
	SaidEnding string `json:"said_ending,omitzero"`
	// Filled is what feeds have put in the stay's guest. A detail that still equals it is theirs to change.
	Filled Guest `json:"filled,omitzero"`
}

// PhoneEnding returns the last digits of the guest's phone, if no more of it is known.
// They are never in [Guest.Phone], so nothing can dial them, and a whole number replaces them.
func (s Stay) PhoneEnding() string {
	if s.Guest.Phone != "" {
		return ""
	}
	return s.phoneEnding
}

// EnteredGuest returns the stay's guest less the details that only a feed gave.
func (s Stay) EnteredGuest() Guest {
	g, f := s.Guest, s.fromFeed.Filled
	return Guest{unless(g.Name, f.Name), unless(g.Phone, f.Phone), unless(g.Party, f.Party), unless(g.Email, f.Email)}
}

// hasEnteredGuestSQL says of a row of stays that [Stay.EnteredGuest] is not empty.
const hasEnteredGuestSQL = `(
	guest_name NOT IN ('', coalesce(from_feed #>> '{filled,Name}', '')) OR guest_phone NOT IN ('', coalesce(from_feed #>> '{filled,Phone}', ''))
	OR guest_party::text NOT IN ('0', coalesce(from_feed #>> '{filled,Party}', '')) OR guest_email NOT IN ('', coalesce(from_feed #>> '{filled,Email}', '')))`

func unless[T comparable](value, other T) (kept T) {
	if value == other {
		return kept
	}
	return value
}

// enter gives the stay those entered details that it lacks, or has only from a feed. No feed changes them afterwards.
func (s *Stay) enter(g Guest) {
	g = s.EnteredGuest().Or(g)
	s.Guest = g.Or(s.Guest)
	f := &s.fromFeed.Filled
	*f = Guest{unless(f.Name, g.Name), unless(f.Phone, g.Phone), unless(f.Party, g.Party), unless(f.Email, g.Email)}
}

// fill gives the stay those of a feed's details that it lacks, or had from a feed. One that
// a person has cleared stays so until the feed changes it.
func (s *Stay) fill(offer Guest) {
	g, f := &s.Guest, &s.fromFeed.Filled
	fillDetail(&g.Name, &f.Name, offer.Name)
	fillDetail(&g.Phone, &f.Phone, offer.Phone)
	fillDetail(&g.Party, &f.Party, offer.Party)
	fillDetail(&g.Email, &f.Email, offer.Email)
}

func fillDetail[T comparable](detail, filled *T, offer T) {
	var none T
	if offer != none && offer != *filled && (*detail == none || *detail == *filled) {
		*detail, *filled = offer, offer
	}
}

// resetGuest leaves the stay with those entered details, and what its own feed says.
func (s *Stay) resetGuest(entered Guest) {
	s.fromDownload.Offered.forgetDropped(s.Guest, entered)
	s.Guest, s.fromFeed.Filled, s.phoneEnding = entered, Guest{}, s.fromFeed.SaidEnding
	s.fill(s.fromFeed.Said)
}

// hear takes what the stay's own feed now says. With no code, a new name may be a
// new guest on the same nights, who must not have the last one's phone.
func (s *Stay) hear(g FeedGuest) {
	was := s.fromFeed.Said.Name
	s.fromFeed.Said = g.storable()
	if s.Code == "" && was != "" && g.Name != "" && g.Name != was {
		s.fromFeed.SaidEnding = ""
		s.resetGuest(s.EnteredGuest())
	}
	s.fromFeed.SaidEnding = cmp.Or(g.PhoneEnding, s.fromFeed.SaidEnding)
	s.phoneEnding = cmp.Or(g.PhoneEnding, s.phoneEnding)
}

// storable drops each detail that a person could not have entered.
func (g Guest) storable() (kept Guest) {
	for _, detail := range []Guest{{Name: g.Name}, {Phone: g.Phone}, {Party: g.Party}, {Email: g.Email}} {
		if detail.check() == nil {
			kept = kept.Or(detail)
		}
	}
	return kept
}
