// Package frontdesk is a house's day: who arrives, who leaves and what to clean. It is
// worked out from the stays, and only the cleaners' ticks are stored here. Its types
// are what staff are shown, so none has an amount, a note or a site's link.
package frontdesk

import (
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// Party is a stay as a cleaner sees it. Nothing in it says who the guests are.
type Party struct {
	Room      master.RoomID
	RoomName  string
	Units     int
	UnitNames []string
	Size      int // Zero if nobody has told us.
	Dates     night.Range
	Unsure    bool // Its site does not say whether it is a guest or a block.
	Left      bool // They have been checked out.
}

// Guest is a stay as the front desk sees it.
type Guest struct {
	Party

	Stay        master.StayID
	Name, Phone string
	PhoneEnding string         // See [master.Stay.PhoneEnding].
	Zone        *time.Location // The property's.
	App         string         // The booking app that sold it.
	Prepaid     bool           // See [master.Prepayment]. [GuestOf] leaves it unset.
	Rescued     bool           // A rescue sent them, so they do not pay the room's price.

	CheckedIn, CheckedOut   *time.Time
	CanCheckIn, CanCheckOut bool
	// Next is the step that a list should offer, if any.
	Next Step
}

// Step is something that the front desk does with a guest.
type Step string

// The steps.
const (
	CheckIn      Step = "check-in"
	UndoCheckIn  Step = "undo-check-in"
	CheckOut     Step = "check-out"
	UndoCheckOut Step = "undo-check-out"
)

// GuestOf describes a stay, given the name of its room and its property's zone.
func GuestOf(s master.Stay, roomName string, zone *time.Location, now time.Time) Guest {
	today := night.At(now, zone)
	g := Guest{
		Party: Party{
			Room: s.Room, RoomName: roomName, Units: s.Units, UnitNames: s.UnitNames, Size: s.Guest.Party, Dates: s.Dates,
			Unsure: s.Kind == master.Unknown && !s.HasArrived(), Left: s.CheckedOut != nil,
		},
		Stay: s.ID, Name: s.Guest.Name, Phone: s.Guest.Phone, PhoneEnding: s.PhoneEnding(), Zone: zone,
		App: s.App, Rescued: !s.Replaces.IsZero(), CheckedIn: s.CheckedIn, CheckedOut: s.CheckedOut,
		CanCheckIn: s.CheckCanArrive(today) == nil, CanCheckOut: s.CheckedOut == nil && s.CheckCanLeave(today) == nil,
	}
	if s.LeftOn != 0 {
		g.Dates = s.StayedDates()
	}
	switch here := s.NightsHere().Bounds(); {
	case s.CheckedOut != nil:
		g.Next = UndoCheckOut
	case s.CheckedIn == nil && g.CanCheckIn && here.From >= night.At(now.Add(-master.Dawn), zone): // Until dawn, last night's guest may yet come.
		g.Next = CheckIn
	case g.CanCheckOut && here.To <= today:
		g.Next = CheckOut
	case s.CheckedIn != nil && night.At(*s.CheckedIn, zone) == today:
		g.Next = UndoCheckIn
	}
	return g
}

// Visits returns the runs of nights that a guest spends at the property, from the day of arrival to
// that of departure. One who was checked out early left then, even on the day that they came.
func Visits(s master.Stay, within night.Range, zone *time.Location) (visits []night.Range) {
	for _, run := range s.NightsHere().Within(within).Runs() {
		if s.CheckedOut != nil {
			run.To = min(run.To, night.At(*s.CheckedOut, zone))
		}
		if run.From <= run.To {
			visits = append(visits, run)
		}
	}
	return visits
}
