package rescue

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// OfferID identifies an offer.
type OfferID = master.ID[Offer]

// OfferState is where an offer stands.
type OfferState string

// The states of an offer.
const (
	Open      OfferState = "open"
	Accepted  OfferState = "accepted"
	Declined  OfferState = "declined"
	Withdrawn OfferState = "withdrawn" // The guest was settled another way, needs no other room, or is too many for it.
	Lapsed    OfferState = "lapsed"    // Its deadline passed, or a site had sold its room.
	Undone    OfferState = "undone"    // Accepted, and since cancelled.
)

// The alerts that tell a receiving host of an offer.
const (
	AlertOfferReceived master.AlertKind = "offer_received"
	AlertOfferAccepted master.AlertKind = "offer_accepted"
	AlertOfferUndone   master.AlertKind = "offer_undone"
	AlertOfferChanged  master.AlertKind = "offer_changed" // The guest's details have been corrected.
)

// The alerts that tell the case's own host of trouble with an accepted offer.
const (
	AlertAtRisk   master.AlertKind = "rescue_at_risk"
	AlertTooSmall master.AlertKind = "rescue_too_small"
	// AlertOfferCrowded is AlertTooSmall for the receiving host.
	AlertOfferCrowded master.AlertKind = "offer_crowded"
	// AlertChanged says that a moved guest's first booking has lost nights that their new stay still has.
	AlertChanged master.AlertKind = "rescue_changed"
)

// Offer is a room held for a guest who must move.
type Offer struct {
	ID       OfferID
	Case     master.CaseID
	Property master.PropertyID // The case's.
	Stay     master.StayID     // Who would move.
	State    OfferState
	Deadline time.Time

	Host         master.PropertyID
	HostAccount  master.AccountID
	PropertyName string
	Town         string
	Zone         *time.Location
	Phone        string
	Room         master.RoomID
	RoomName     string
	Hold         master.StayID // Once accepted, the new stay.
	Dates        night.Range
	Party        int
	Sleeps       int // In all of its units.
	Bed          Bed // Once accepted, as the case last knew it.
	Total        terms.Money
	Currency     string

	Swapped   master.StayID // A guest who was moved out of the room for it.
	DecidedBy string        // The guest, or whoever answered for them.
	Decided   *time.Time

	latitude, longitude *float64
	stored              OfferState // It reads as lapsed before that has been recorded.
}

// Place names the room and its property, in no one language.
func (o Offer) Place() string { return o.RoomName + ", " + o.PropertyName }

// MapURL returns a link to the property on a map, or "" if its place is not known.
func (o Offer) MapURL() string {
	if o.latitude == nil {
		return ""
	}
	return fmt.Sprintf("https://www.openstreetmap.org/?mlat=%.5f&mlon=%.5f", *o.latitude, *o.longitude)
}

// outgrownBy reports whether a party is more than the room sleeps, and than its host had agreed to.
func (o Offer) outgrownBy(party int) bool { return party > max(o.Sleeps, o.Party) }

// matters reports whether working the case may need to change the offer's property.
func (o Offer) matters() bool { return o.stored == Open || o.stored == Accepted }

// OfferFilter selects offers. A zero field does not narrow.
type OfferFilter struct {
	Case    master.CaseID
	Account master.AccountID // On either side.
	Lapsed  bool             // Only those whose lapse has not been recorded.
	// Received keeps those of the account's rooms to others' guests, until their dates are over.
	Received bool
	// Replacing keeps the accepted offers to the guests of those stays.
	Replacing []master.StayID

	id OfferID
}

const holdIsGone = `o.state = 'open' AND NOT (h.state = 'held' AND h.expires_at > nightbook_now())`

// Offers lists offers, oldest first.
func Offers(ctx context.Context, q master.Querier, f OfferFilter, page master.Page[Offer]) ([]Offer, error) {
	// Planned for the arguments at hand, since no one plan suits every filter.
	rows, _ := q.Query(ctx, `
		SELECT o.id, o.case_id, o.property_id, o.stay_id, CASE WHEN `+holdIsGone+` THEN 'lapsed' ELSE o.state END, h.expires_at,
			p.id, p.account_id, p.name, p.phone, p.latitude, p.longitude, r.id, r.name, h.id, h.check_in, h.check_out, h.guest_party,
			(h.quote->>'total')::bigint, p.currency, o.swap_stay_id, o.decided_by, o.decided_at, o.state, p.town, p.timezone,
			r.sleeps * h.units, o.bed
		FROM offers o JOIN stays h ON h.id = o.hold_id JOIN rooms r ON r.id = h.room_id
		JOIN properties p ON p.id = o.host_property_id JOIN properties home ON home.id = o.property_id
		WHERE ($1::uuid IS NULL OR o.id = $1) AND ($2::uuid IS NULL OR o.case_id = $2) AND ($3::uuid IS NULL OR $3 IN (p.account_id, home.account_id))
			AND (NOT $4 OR `+holdIsGone+`) AND ($5::uuid IS NULL OR o.id > $5)
			AND (NOT $7 OR home.account_id <> $3 AND h.check_out >= (nightbook_now() AT TIME ZONE p.timezone)::date)
			AND ($8::uuid[] IS NULL OR o.state = 'accepted' AND o.stay_id = ANY($8))
		ORDER BY o.id LIMIT nullif($6, 0)`, pgx.QueryExecModeCacheDescribe, f.id, f.Case, f.Account, f.Lapsed, page.After, page.Limit, f.Received, f.Replacing)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (o Offer, err error) {
		var zone string
		err = row.Scan(&o.ID, &o.Case, &o.Property, &o.Stay, &o.State, &o.Deadline, &o.Host, &o.HostAccount, &o.PropertyName, &o.Phone,
			&o.latitude, &o.longitude, &o.Room, &o.RoomName, &o.Hold, &o.Dates.From, &o.Dates.To, &o.Party, &o.Total, &o.Currency, &o.Swapped,
			&o.DecidedBy, &o.Decided, &o.stored, &o.Town, &zone, &o.Sleeps, &o.Bed)
		if err != nil {
			return o, err
		}
		if o.Bed == bedUnwatched {
			o.Bed = BedCancelled
		}
		o.Zone, err = master.LoadZone(zone)
		return o, err
	})
}

// GetOffer returns one offer, which must involve the account if that is not zero.
func GetOffer(ctx context.Context, q master.Querier, id OfferID, account master.AccountID) (Offer, error) {
	offers, err := Offers(ctx, q, OfferFilter{id: id, Account: account}, master.Page[Offer]{Limit: 1})
	if err != nil {
		return Offer{}, err
	}
	if len(offers) == 0 || id.IsZero() {
		return Offer{}, refusal.Missing("offer")
	}
	return offers[0], nil
}

// OfferFor returns the open or accepted offer that a stay is the hold or booking
// of, or the zero id if it is an ordinary stay.
func OfferFor(ctx context.Context, q master.Querier, stay master.StayID) (OfferID, error) {
	var id OfferID
	err := q.QueryRow(ctx, `SELECT (SELECT id FROM offers WHERE hold_id = $1 AND state IN ('open', 'accepted'))`, stay).Scan(&id)
	return id, err
}

// The notes on the stay that an offer makes. The second is followed by the name of the guest's first property.
const (
	HeldNote    = "Held for a rescue."
	RescuedNote = "Rescued from "
)
