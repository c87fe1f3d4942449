package reconcile

import (
	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// Ref names one of a connection's stays for as long as it lasts.
type Ref int

// sleptNights is for how long a night is remembered once it has passed.
const sleptNights = 2

// stay is one unit of the room that the site itself has closed on some nights.
type stay struct {
	Ref   Ref       `json:"ref"`
	Label ical.Kind `json:"label"`
	// Said is the host's word on it: a guest, a block, or for this site only.
	Said    ground.Answer `json:"verdict,omitzero"`
	UID     string        `json:"uid,omitzero"`
	Renames int           `json:"renames,omitzero"` // Polls in a row that gave it a new UID.
	Code    string        `json:"code,omitzero"`
	Link    string        `json:"link,omitzero"`
	Summary string        `json:"summary,omitzero"`
	Dates   night.Range   `json:"dates"`
	// Nights runs from tonight, and includes those that are waiting to reopen.
	Nights night.Set `json:"nights"`
	// Slept has just passed. A guest may yet extend, or the property's zone be corrected.
	Slept  night.Set `json:"slept,omitzero"`
	Absent []absence `json:"absent,omitempty"`
	// The rest is what the calendar was last told; see [Claim].
	Claimed night.Set `json:"claimed,omitzero"`
	Leaving night.Set `json:"leaving,omitzero"`
	Linked  bool      `json:"site_links,omitzero"`
}

// kind is the label, as corrected by the host.
func (s *stay) kind() ical.Kind {
	switch s.Said {
	case ground.IsGuest:
		return ical.Booking
	case ground.IsBlock:
		return ical.Block
	default:
		return s.Label
	}
}

func (s *stay) missing() night.Set {
	return unionOf(s.Absent, func(a absence) night.Set { return a.Nights })
}

func (s *stay) present() night.Set { return s.Nights.Minus(s.missing()) }

// keep narrows the stay to some of its nights.
func (s *stay) keep(nights night.Set) {
	s.Nights, s.Leaving = nights, s.Leaving.Intersect(nights)
	s.Absent = narrow(s.Absent, absentNights, nights.Intersect)
}

// from returns the stay as it is once the nights before tonight have passed.
func (s *stay) from(tonight night.Night) stay {
	aged, all := *s, s.Nights.Union(s.Slept)
	aged.Slept = all.Minus(s.missing()).Within(night.Range{From: tonight.Add(-sleptNights), To: tonight})
	aged.Claimed = s.Claimed.From(tonight)
	aged.keep(all.From(tonight))
	return aged
}

func anyStay(*stay) bool { return true }

func notBooking(s *stay) bool { return s.Label != ical.Booking }
