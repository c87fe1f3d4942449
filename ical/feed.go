package ical

import (
	"maps"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Limits past which [Read] refuses a feed.
const (
	// MaxBytes is the largest body, after decompression.
	MaxBytes = 10 << 20
	// maxEntries bounds both the events in a file and the entries they expand to.
	maxEntries = 20_000
)

// Kind is what a site says about the nights that it has closed.
type Kind string

// The kinds of entry.
const (
	Booking Kind = "booking" // The site says that a guest is coming.
	Block   Kind = "block"   // The site says that nobody is.
	Unknown Kind = "unknown" // The site does not say.
)

// Entry is one event, or one occurrence of a recurring event.
type Entry struct {
	// Nights is not clipped to the window, only to the years 1 to 9999.
	Nights night.Range
	Kind   Kind
	// UID is empty if the event has none. An occurrence has its event's UID, a
	// slash and its original date, so it keeps its UID when it is moved.
	UID      string
	Sequence int
	// Summary, like UID, is valid UTF-8 of at most 200 runes with no control
	// characters.
	Summary string
	// Code and Link identify the reservation, where the site's profile finds
	// them. Link is only ever an https URL on one of the site's own domains.
	Code, Link string
	// Guest is what the profile finds in the summary and the description. A block has none.
	Guest Guest
}

// Warning is something in a feed that was ambiguous or unreadable.
type Warning struct {
	Line  int
	Cause refusal.Message
}

// Message returns the warning with its line, as in "line 12: the cause".
func (w Warning) Message() refusal.Message {
	return refusal.NewMessage("warning.at_line", "Line", w.Line, "Warning", w.Cause)
}

func (w Warning) String() string { return w.Message().String() }

func (w Warning) equal(other Warning) bool {
	return w.Line == other.Line && w.Cause.Key == other.Cause.Key && maps.Equal(w.Cause.Args, other.Cause.Args)
}

// Feed is what one whole answer from a site means.
type Feed struct {
	// Site is the profile recognised from the body, else [Options.Site], else
	// "other".
	Site string
	// Entries are the live entries with a night in the window, sorted by dates.
	// Of several versions of a UID the highest SEQUENCE wins. Events that share
	// a UID and a SEQUENCE are all kept, unless their dates are the same too.
	Entries []Entry
	// Cancelled holds explicit cancellations: STATUS:CANCELLED, METHOD:CANCEL,
	// and occurrences excluded from a series. Nights is empty where one has no
	// dates.
	Cancelled []Entry
	// Events counts the VEVENTs in the file, whatever their dates.
	Events int
	// Partial says that nights may have been missed. Such a feed may close
	// nights but must free none, not even those in Cancelled.
	Partial bool
	// Warnings are in line order. Past the first 20, one more counts the rest.
	Warnings []Warning

	pastEvents []int // See [Feed.WithoutPastGuests].
}

// Options say whose feed is being read.
type Options struct {
	// Zone is the property's. Nil means UTC.
	Zone *time.Location
	// Window is the nights of interest, usually from today to the horizon.
	Window night.Range
	// Sites gives labels their meaning. With nil, every entry is [Unknown].
	Sites *Sites
	// Site is the connection's site, used when the body is not recognised.
	Site string
	// EndIsLastNight reads an all-day DTEND as the last night rather than the
	// check-out date, as some website plugins write it.
	EndIsLastNight bool
}
