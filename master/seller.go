package master

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// SetEchoGuard replaces the nights that the seller shows closed for a reason that is
// not its own. They claim nothing and are published to nobody. But whenever
// nothing else closes them they are kept from direct sale, since the site may
// have sold them unseen.
func (e *Editor) SetEchoGuard(ctx context.Context, seller Seller, room RoomID, nights night.Set) error {
	var old []night.Set
	e.queue(`DELETE FROM guards WHERE property_id = $1 AND seller_id = $2 RETURNING nights`, e.property.ID, seller.ID).
		Query(into(&old, scanValue[night.Set]))
	if !nights.Empty() {
		e.queue(`INSERT INTO guards (property_id, seller_id, source, room_id, nights) VALUES ($1, $2, $3, $4, $5)`,
			e.property.ID, seller.ID, seller.Site, room, nights)
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	changed := nights
	for _, was := range old {
		changed = nights.Minus(was).Union(was.Minus(nights))
	}
	return e.settle(ctx, change{rooms: []RoomID{room}, nights: changed})
}

// StaysOnDisconnect is what becomes of a removed connection's stays to come.
type StaysOnDisconnect string

// The choices for a removed connection's stays.
const (
	RefuseIfStays StaysOnDisconnect = ""
	KeepStays     StaysOnDisconnect = "keep" // They become ours to change or cancel.
	CancelStays   StaysOnDisconnect = "cancel"
)

// DropSeller forgets a seller of the room, with its echo guard, set-aside units and allotments.
func (e *Editor) DropSeller(ctx context.Context, seller Seller, room RoomID, stays StaysOnDisconnect) error {
	coming, err := e.stays(ctx, selectStoredStays+`WHERE s.seller_id = $1 AND s.state = 'confirmed' AND greatest(upper(s.nights), s.check_out) > $2 ORDER BY s.id`,
		seller.ID, e.tonight())
	if err != nil {
		return err
	}
	claiming := slices.DeleteFunc(slices.Clone(coming), func(s Stay) bool { return s.Nights.From(e.today()).Empty() })
	if stays == RefuseIfStays && len(claiming) > 0 {
		return staysInTheWay(claiming, "connection.has_stays")
	}
	var entries []entryChange
	for _, stay := range coming {
		was := stay
		elsewhere, err := e.isInOtherFeed(ctx, stay) // Then that feed keeps the guest, and can still cancel them.
		if err != nil {
			return err
		}
		if stays != KeepStays || elsewhere || stay.Nights.From(e.tonight()).Empty() {
			if err := e.withdraw(&stay, e.today(), ground.Disconnected); err != nil {
				return err
			}
		}
		// The night in progress is kept in any case, since the guest is in the bed.
		if stay.Live() && !stay.Nights.From(e.tonight()).Empty() {
			stay.Connection, stay.SellerRef, stay.Kept = ConnectionID{}, "", true
			e.save(stay)
			e.recordStay(stay, ActionAdopted, refusal.NewMessage("history_detail.connection_removed"))
		}
		entries = append(entries, entryChange{was: was, is: stay})
	}
	if err := e.followEntries(ctx, seller, entries); err != nil {
		return err
	}
	e.keepAskingWithout(seller.ID)
	if err := e.settle(ctx, changeOf(coming...)); err != nil {
		return err
	}
	if err := e.dropAllotments(ctx, seller.ID); err != nil {
		return err
	}
	if err := e.SetAside(ctx, seller, nil); err != nil {
		return err
	}
	return e.SetEchoGuard(ctx, seller, room, night.Set{})
}

// Seller is whoever sells a night: a connection, or with no ID and the site [Direct], the host.
type Seller struct {
	ID   ConnectionID
	Site string
}

// HostEdits is what people have done to one of a seller's stays.
type HostEdits struct {
	Ref       string
	Moved     bool // It is not in the room that was sold.
	Merged    bool // It is one guest with another stay.
	Walked    bool // Its guest has been sent elsewhere on some nights.
	Described bool // It has a note, money, a download's word, or guest details that are not from a feed.
	Freed     night.Set
}

// HostEdits returns those of a seller's stays that people have done anything to, down to
// those that ended so lately that they could still be extended.
func (e *Editor) HostEdits(ctx context.Context, seller ConnectionID) ([]HostEdits, error) {
	rows, _ := e.tx.Query(ctx, `
		SELECT * FROM (
			SELECT seller_ref, room_id IS DISTINCT FROM sold_room_id AND NOT no_show AS moved, merged_into IS NOT NULL OR (
					SELECT count(*) > 0 FROM stays m WHERE m.merged_into = s.id AND m.state IN ('held', 'confirmed') AND upper(m.nights) > $2) AS merged,
				NOT isempty(walked) AS walked,
				note <> '' OR from_download ?| '{places,gave_code}' OR `+hasEnteredGuestSQL+`
					OR num_nonnulls(quote, payout, commission) > 0 OR EXISTS (SELECT FROM payments WHERE stay_id = s.id) AS described, freed
			FROM stays s WHERE seller_id = $1 AND state = 'confirmed' AND greatest(upper(nights), check_out) > $2 OFFSET 0) s
		WHERE moved OR merged OR walked OR described OR NOT isempty(freed)`, seller, e.tonight().Add(-pastNights))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[HostEdits])
}
