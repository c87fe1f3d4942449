package reconcile

import (
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// Settings are the waits that guard against a site's faults.
type Settings struct {
	ReleaseAfter     time.Duration // How long missing nights stay closed.
	MassReleaseAfter time.Duration // The same, when the feed is empty or has lost much.
	EchoGrace        time.Duration // How long a site may still show a closure that it saw withdrawn.
}

// Listing is a connection, as far as reconciling needs it.
type Listing struct {
	Settings

	Site         ical.Site
	Units        int // Of the room.
	IgnoreBlocks bool
}

// World is what the master calendar says at the moment of a decision. Only Now
// and Today are needed to follow a feed on its own.
type World struct {
	Now   time.Time
	Today night.Night
	// Version is the property's. It orders closures across connections.
	Version int64
	// Closed is what this connection's feed would list now.
	Closed night.Set
	// Others are the dates of other sources' stays in the room's beds.
	Others []night.Range
	// PartsTaken are the nights on which only some of the rooms inside this one
	// are taken, and PartsSoldHere those of them that this same site sold.
	PartsTaken, PartsSoldHere night.Set
	// Moved are the connection's stays that a person has put in another room, and
	// Merged those declared the same guest as another stay.
	Moved, Merged map[Ref]bool
	// Described are those to which a person has added guest details or a note.
	Described map[Ref]bool
}

// Ticket orders a connection's polls. Each takes the next one before it fetches.
type Ticket int64

// Poll is a feed that was fetched and not refused.
type Poll struct {
	Feed   ical.Feed
	Ticket Ticket
	// AfterFailure says that the poll before this one failed.
	AfterFailure bool
}
