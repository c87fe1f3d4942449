package master

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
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

// Guest is who is coming. Any field may be unknown.
type Guest struct {
	Name  string
	Phone string
	Party int
}

// Or fills in the details that g lacks from other.
func (g Guest) Or(other Guest) Guest {
	return Guest{cmp.Or(g.Name, other.Name), cmp.Or(g.Phone, other.Phone), cmp.Or(g.Party, other.Party)}
}

func (g Guest) check() error {
	return cmp.Or(CheckLine("guest.name", g.Name), CheckLine("guest.phone", g.Phone),
		checkBetween("guest.party", g.Party, 0, maxSleeps*maxUnits))
}

// Stay is anything that takes a room's nights: a hold, a booking or a block.
type Stay struct {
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
	Walked  night.Set
	Earlier []EarlierRoom
	Units   int
	Prices  []Money    // Of one unit, for each night of Dates; nil unless priced here.
	Expires *time.Time // Set if the stay began as a hold.
	Guest   Guest
	Note    string
	Source  string // Direct, or the site that sold it.
	Created time.Time

	// MergedInto is the stay that stands for the same guest.
	MergedInto StayID
	// Superseded says that it was cancelled in that stay's favour, and is back if they are separated.
	Superseded  bool
	guestCopied bool // Guest came from a stay that it was merged with.
	// roomIfApart is its own room, if it has followed such a stay to another.
	roomIfApart RoomID

	// For a stay that a site sold; see [Sale].
	Connection          ConnectionID
	SellerRef           string
	SoldRoom            RoomID
	Code, Link, Summary string
	UID                 string
	Kept                bool // A deleted connection left it behind.

	// For a stay that a booking app made; see [Claim].
	App, Reference, Shopper string
}

// Total returns the price of the whole stay, or zero if it was not priced here.
func (s Stay) Total() Money {
	var total Money
	for _, price := range s.Prices {
		total += price * Money(s.Units)
	}
	return total
}

// Live reports whether the stay takes its nights.
func (s Stay) Live() bool { return s.State == Held || s.State == Confirmed }

// TooLongForAGuest reports whether an unlabelled entry is more likely a closure, perhaps with a guest in it.
func (s Stay) TooLongForAGuest() bool { return s.Kind == Unknown && s.Nights.Len() > 30 }

// leadID identifies the guest, across merged stays.
func (s Stay) leadID() StayID { return cmp.Or(s.MergedInto, s.ID) }

const (
	// A hold reads as lapsed from the instant it runs out, reaped or not.
	stayState   = `CASE WHEN s.state = 'held' AND s.expires_at <= nightbook_now() THEN 'lapsed' ELSE s.state END`
	selectStays = `SELECT ` + stayState + `, ` + stayColumns + ` FROM stays s `
	stayColumns = `s.id, s.property_id, s.room_id, s.kind, s.check_in, s.check_out, s.nights, s.walked, s.units, s.prices,
		s.expires_at, s.guest_name, s.guest_phone, s.guest_party, s.note, s.source, s.created_at, s.merged_into,
		s.seller_id, s.seller_ref, s.sold_room_id, s.code, s.link, s.summary, s.app, s.reference, s.shopper, s.borrowed,
		s.uid, s.kept, s.superseded, s.earlier_rooms, s.room_if_apart`

	// An editor goes by the stored state: a hold that runs out while the lock is
	// held still has its counts, and is the next editor's to reap.
	selectStoredStays = `SELECT s.state, ` + stayColumns + ` FROM stays s `
	// The subquery hides how many rooms there are, or the server would plan it afresh each time.
	selectLiveStays = selectStoredStays + `WHERE s.room_id = ANY((SELECT $1::uuid[])::uuid[]) AND s.state IN ('held', 'confirmed')`
)

func scanStay(row pgx.Row) (Stay, error) {
	var s Stay
	err := row.Scan(&s.State, &s.ID, &s.Property, &s.Room, &s.Kind, &s.Dates.From, &s.Dates.To, &s.Nights, &s.Walked, &s.Units, &s.Prices,
		&s.Expires, &s.Guest.Name, &s.Guest.Phone, &s.Guest.Party, &s.Note, &s.Source, &s.Created, &s.MergedInto,
		&s.Connection, &s.SellerRef, &s.SoldRoom, &s.Code, &s.Link, &s.Summary, &s.App, &s.Reference, &s.Shopper, &s.guestCopied,
		&s.UID, &s.Kept, &s.Superseded, &s.Earlier, &s.roomIfApart)
	return s, orMissing(err, "stay")
}

// GetStay returns one stay, in whatever state.
func GetStay(ctx context.Context, q Querier, id StayID) (Stay, error) {
	return scanStay(q.QueryRow(ctx, selectStays+`WHERE s.id = $1`, id))
}

// Stay returns one of the locked property's stays.
func (e *Editor) Stay(ctx context.Context, id StayID) (Stay, error) {
	return scanStay(e.tx.QueryRow(ctx, selectStoredStays+`WHERE s.id = $1 AND s.property_id = $2`, id, e.property.ID))
}

var staysTable = newTable("stays", `id property_id created_at app shopper source room_id kind state check_in check_out nights units prices
	expires_at guest_name guest_phone guest_party note merged_into seller_id seller_ref sold_room_id code link summary reference walked
	borrowed uid kept superseded earlier_rooms room_if_apart`)

// row returns the stay's values for [staysTable].
func (s Stay) row() []any {
	return []any{
		s.ID, s.Property, s.Created, s.App, s.Shopper, s.Source, s.Room, s.Kind, s.State, s.Dates.From, s.Dates.To, s.Nights, s.Units, s.Prices,
		s.Expires, s.Guest.Name, s.Guest.Phone, s.Guest.Party, s.Note, s.MergedInto, s.Connection, s.SellerRef, s.SoldRoom, s.Code, s.Link,
		s.Summary, s.Reference, s.Walked, s.guestCopied, s.UID, s.Kept, s.Superseded, append([]EarlierRoom{}, s.Earlier...),
		s.roomIfApart,
	}
}

var saveStay = staysTable.insert + `
	ON CONFLICT (id) DO UPDATE SET (room_id, kind, state, check_in, check_out, nights, units, prices, expires_at,
		guest_name, guest_phone, guest_party, note, merged_into, seller_id, seller_ref, sold_room_id, code, link,
		summary, reference, walked, borrowed, uid, kept, superseded, earlier_rooms, room_if_apart) =
		($7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33, $34)`

// save queues the stay's row, whether or not it is new. It changes no count.
func (e *Editor) save(s Stay) {
	if e.queue(saveStay, s.row()...); !s.MergedInto.IsZero() || !s.Connection.IsZero() && s.Room != s.SoldRoom {
		e.markRearranged()
	}
}
