package master

import (
	"cmp"
	"time"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// Kind says whether a stay is a guest.
type Kind string

// The kinds of stay.
const (
	Booking Kind = "booking"
	Unknown Kind = "unknown" // The site words guests and blocks alike. It takes nights as a booking does.
	Block   Kind = "block"   // Closes nights, but is no guest and so never clashes.
)

// weight orders the kinds by how surely they are a guest.
func (k Kind) weight() int {
	switch k {
	case Booking:
		return 2
	case Unknown:
		return 1
	default:
		return 0
	}
}

// State is where a stay is in its life. Only held and confirmed stays take nights.
type State string

// The states of a stay.
const (
	Held      State = "held"
	Confirmed State = "confirmed"
	Cancelled State = "cancelled"
	Released  State = "released"  // A hold that the shopper gave up.
	Lapsed    State = "lapsed"    // A hold that ran out.
	Displaced State = "displaced" // A hold whose nights a site had sold.
)

// Direct is the source of stays that were made here.
const Direct = "direct"

// Stay is anything that takes a room's nights: a hold, a booking or a block.
type Stay struct {
	StayDetails
	StayMoney
	StayPresence
	EarlyEnd

	ID       StayID
	Property PropertyID
	Room     RoomID
	Kind     Kind
	State    State
	Dates    night.Range
	// Nights is what the stay takes. For a stay from a feed it may hold nights
	// that are waiting to reopen, and lack those that close only its own site.
	Nights night.Set
	// Walked is the nights on which the guest has been sent elsewhere. A site's
	// stay lingers on them as a block, since the site still shows it.
	Walked night.Set
	// Unreached is the nights for which its case was closed because nobody could reach the guest.
	// It keeps them, since the guest may yet come, but is in no case for them until they do, their
	// room or dates change, or a guest wants them who is not among the stays of that case.
	Unreached      night.Set
	unreachedAmong []StayID
	turnedAway     bool // A case by hand says that the guest cannot stay in the room.

	Earlier []EarlierRoom
	Units   int
	Quote   *terms.Quote // Nil if nobody has told us its price.
	Group   GroupID      // Shared by the stays of one party, which have one balance.
	Expires *time.Time   // Set if the stay began as a hold.
	Source  string       // Direct, or the site that sold it.
	Created time.Time

	// quoteIfStaying is its quote from before an early departure, if that has been changed since.
	quoteIfStaying *terms.Quote

	// Follows is the guest's stay in the room before, if they change room part-way; see [Stay.Continues].
	Follows StayID

	// MergedInto is the stay that stands for the same guest.
	MergedInto StayID
	// Superseded says that it was cancelled in that stay's favour, and is back if they are separated.
	Superseded  bool
	guestCopied bool // Guest came from a stay that it was merged with.
	// roomIfApart is its own room, if it has followed such a stay to another.
	roomIfApart RoomID
	// remindAt is set on a hold whose end a host has picked; see [HoldEnding].
	remindAt *time.Time

	// For a stay that a site sold; see [Sale].
	Connection          ConnectionID
	SellerRef           string
	SoldRoom            RoomID
	Code, Link, Summary string
	UID                 string
	Leaving             night.Set
	Linked              bool
	Kept                bool // A deleted connection left it behind.
	MayBeEcho           night.Set
	phoneEnding         string // See [Stay.PhoneEnding].
	fromFeed            fromFeed

	fromDownload fromDownload

	// For a stay that a booking app made; see [Claim].
	App, Reference, Shopper string
}

// Total returns the price of the whole stay, or zero if it has no quote.
func (s Stay) Total() terms.Money {
	if s.Quote == nil {
		return 0
	}
	return s.Quote.Total
}

// Party returns whom the stay is priced for.
func (s Stay) Party() terms.Party { return terms.Party{Units: s.Units, Guests: s.Guest.Party} }

// Live reports whether the stay takes its nights.
func (s Stay) Live() bool { return s.State == Held || s.State == Confirmed }

// TooLongForAGuest reports whether an unlabelled entry is more likely a closure, perhaps with a guest in it.
func (s Stay) TooLongForAGuest() bool { return s.Kind == Unknown && s.Nights.Len() > 30 }

// leadID identifies the guest, across merged stays.
func (s Stay) leadID() StayID { return cmp.Or(s.MergedInto, s.ID) }
