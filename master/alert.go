package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// AlertKind is a stable key for a kind of problem. It is put into words on display.
type AlertKind string

// StayOnBlock is a site's stay on blocked nights. It is no clash, but hosts do
// block nights for guests who booked by phone.
const StayOnBlock AlertKind = "stay_on_block"

// Alert is something that the host should know or decide. At most one is open
// for each kind, seller and stay.
type Alert struct {
	ID       AlertID
	Property PropertyID
	Kind     AlertKind
	Room     RoomID
	Stay     StayID
	Seller   Seller
	Nights   night.Set // The alert closes when they have passed.
	Opened   time.Time
	Closed   *time.Time
}

func (e *Editor) raise(a Alert) {
	e.queue(`
		INSERT INTO alerts (id, property_id, kind, room_id, stay_id, seller_id, source, nights, opened_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (property_id, kind, seller_id, stay_id) WHERE closed_at IS NULL DO UPDATE SET nights = $8`,
		NewID[Alert](), e.property.ID, a.Kind, a.Room, a.Stay, a.Seller.ID, a.Seller.Site, a.Nights, e.now)
}

// Raise opens an alert, or brings the nights of the open one up to date.
func (e *Editor) Raise(ctx context.Context, a Alert) error {
	e.raise(a)
	return e.flush(ctx)
}

// Clear closes the open alert of that kind, seller and stay, if there is one.
func (e *Editor) Clear(ctx context.Context, a Alert) error {
	e.queue(`
		UPDATE alerts SET closed_at = $5 WHERE property_id = $1 AND closed_at IS NULL AND kind = $2
			AND seller_id IS NOT DISTINCT FROM $3 AND stay_id IS NOT DISTINCT FROM $4`,
		e.property.ID, a.Kind, a.Seller.ID, a.Stay, e.now)
	return e.flush(ctx)
}

// alertOnBlocks raises an alert for each stay whose newly gained nights had
// nothing left but what somebody else had blocked.
func (e *Editor) alertOnBlocks(s *sheet, gained []Stay) {
	for _, stay := range gained {
		crowded := s.crowded(stay)
		if crowded.Empty() {
			continue
		}
		var blocked night.Set
		for _, other := range s.staysOn(stay.Room, crowded) {
			if other.Kind == Block && other.Seller != stay.Seller && other.party() != stay.party() {
				blocked = blocked.Union(other.Nights.Intersect(crowded))
			}
		}
		if !blocked.Empty() {
			e.raise(Alert{Kind: StayOnBlock, Room: stay.Room, Stay: stay.ID, Seller: Seller{stay.Seller, stay.Source}, Nights: blocked})
		}
	}
}

// closeBlockAlerts closes those whose stay or block has gone.
func (e *Editor) closeBlockAlerts() {
	e.queue(`
		UPDATE alerts a SET closed_at = $3 WHERE property_id = $1 AND closed_at IS NULL AND kind = $2 AND NOT EXISTS (
			SELECT FROM stays s JOIN rooms r ON r.id = s.room_id
			JOIN nights n ON n.room_id = ANY(r.parts) AND n.night >= lower(a.nights) AND n.night < upper(a.nights)
			WHERE s.id = a.stay_id AND s.state = 'confirmed' AND s.kind <> 'block' AND n.night <@ s.nights
				AND n.blocked > 0 AND n.booked + n.held + n.blocked > n.units)`,
		e.property.ID, StayOnBlock, e.now)
}

const selectAlerts = `SELECT a.id, a.property_id, a.kind, a.room_id, a.stay_id, a.seller_id, a.source, a.nights::text,
	a.opened_at, a.closed_at FROM alerts a `

func scanAlert(row pgx.Row) (Alert, error) {
	var a Alert
	err := row.Scan(&a.ID, &a.Property, &a.Kind, &a.Room, &a.Stay, &a.Seller.ID, &a.Seller.Site, &a.Nights, &a.Opened, &a.Closed)
	return a, orMissing(err, "alert")
}

// GetAlert returns one alert.
func GetAlert(ctx context.Context, q Querier, id AlertID) (Alert, error) {
	return scanAlert(q.QueryRow(ctx, selectAlerts+`WHERE a.id = $1`, id))
}

// Alerts lists the open alerts, and the closed ones too if asked, newest first.
func Alerts(ctx context.Context, q Querier, scope Scope, closedToo bool, page Page[Alert]) ([]Alert, error) {
	return list(ctx, q, scanAlert, selectAlerts+`JOIN properties p ON p.id = a.property_id
		WHERE `+inScope+` AND ($3 OR a.closed_at IS NULL) AND ($4::uuid IS NULL OR a.id < $4)
		ORDER BY a.id DESC LIMIT nullif($5, 0)`, scope.Account, scope.Property, closedToo, page.After, page.Limit)
}
