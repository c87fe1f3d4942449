package reconcile

import (
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// Settings are the waits that guard against a site's faults.
type Settings struct {
	ReleaseAfter     time.Duration // How long missing nights stay closed.
	MassReleaseAfter time.Duration // The same, when the feed has lost much, or a guest who is nearly here.
	EchoGrace        time.Duration // How long a site may still show a closure that it saw withdrawn.
}

// Listing is a connection, as far as reconciling needs it.
type Listing struct {
	Settings

	Site         ical.Site
	Units        int // Of the room.
	IgnoreBlocks bool
}

// Calendar is what the master calendar says at the moment of a decision. Only Now
// and Zone are needed to follow a feed on its own.
type Calendar struct {
	Now  time.Time
	Zone *time.Location // The property's.
	// Version is the property's. It orders closures across connections.
	Version int64
	// Closed is what this connection's feed would list now, and SurelyClosed those of its
	// nights that are closed for something that cannot itself be an echo.
	Closed, SurelyClosed night.Set
	Inner                InnerRooms
	Edits                map[Ref]HostEdits
	Expected             []ExpectedStay
}

// HostEdits is what people have done to one of the connection's stays.
type HostEdits struct {
	Moved     bool // It is in another room.
	Merged    bool // It is one guest with another stay.
	Walked    bool // Its guest has been sent elsewhere.
	Described bool // It has guest details or a note.
	// Freed is the nights for which its guest did not come, or has left.
	Freed night.Set
}

// Ticket orders a connection's polls. Each takes the next one before it fetches.
type Ticket int64

// Poll is a feed that was fetched and not refused.
type Poll struct {
	Feed   ical.Feed
	Ticket Ticket
	// AfterFailure says that the poll before this one failed.
	AfterFailure bool
	// Previous is when the feed was last read whole, or zero.
	Previous time.Time
}
