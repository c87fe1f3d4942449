package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// AlertKind is a stable key for a kind of problem. It is put into words on display.
type AlertKind string

// StayOnBlock is a site's stay on blocked nights. It is no clash, but hosts do
// block nights for guests who booked by phone.
const StayOnBlock AlertKind = "stay_on_block"

// Alert is something that the host should know or decide. At most one is open
// for each kind, seller, stay and subject.
type Alert struct {
	ID       AlertID
	Property PropertyID // Zero if it concerns the whole installation.
	Kind     AlertKind
	Room     RoomID
	Stay     StayID
	Seller   Seller
	Subject  string          // Tells apart a seller's alerts of one kind.
	Detail   refusal.Message // What the other side said, or which booking it is.
	Nights   night.Set       // The alert closes when they have passed.
	// Answers makes it a [Question]. The likely one comes first.
	Answers  []ground.Answer
	UrgentAt *time.Time // When a question becomes urgent, if it ever does.
	Opened   time.Time
	Closed   *time.Time
}

const raiseAlert = `
	INSERT INTO alerts (id, property_id, kind, room_id, stay_id, seller_id, source, subject, detail, nights, answers, wakes_at, opened_at)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, coalesce($11::text[], '{}'), $12, nightbook_now())
	ON CONFLICT (seller_id, kind, stay_id, subject, property_id) WHERE closed_at IS NULL DO UPDATE
	SET detail = $9, nights = $10, answers = excluded.answers,
		wakes_at = CASE WHEN alerts.wakes_at <= nightbook_now() THEN alerts.wakes_at ELSE $12 END`

func (a Alert) args() []any {
	return []any{NewID[Alert](), a.Property, a.Kind, a.Room, a.Stay, a.Seller.ID, a.Seller.Site, a.Subject, a.Detail, a.Nights, a.Answers, a.UrgentAt}
}

// RaiseAlert opens an alert, or brings the open one up to date. Alerts are no
// part of the calendar, so it needs no lock.
func RaiseAlert(ctx context.Context, tx pgx.Tx, a Alert) error {
	_, err := tx.Exec(ctx, raiseAlert, a.args()...)
	return wrap(err, "raise "+string(a.Kind)+" at property", a.Property)
}

// ClearAlert closes the open alert of that kind, seller, stay and subject, if
// there is one.
func ClearAlert(ctx context.Context, tx pgx.Tx, a Alert) error {
	_, err := tx.Exec(ctx, `
		UPDATE alerts SET closed_at = nightbook_now() WHERE closed_at IS NULL AND kind = $2 AND subject = $4
			AND (seller_id = $1 OR seller_id IS NULL AND $1 IS NULL AND (property_id = $5 OR property_id IS NULL AND $5 IS NULL))
			AND stay_id IS NOT DISTINCT FROM $3`,
		a.Seller.ID, a.Kind, a.Stay, a.Subject, a.Property)
	return wrap(err, "clear "+string(a.Kind)+" at property", a.Property)
}

// AlertClosedWithin reports whether a property's alert of that kind and subject has
// been cleared or dismissed within age, and after since.
func AlertClosedWithin(ctx context.Context, q Querier, a Alert, since time.Time, age time.Duration) (closed bool, err error) {
	err = q.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM alerts WHERE (property_id, kind, subject) = ($1, $2, $3)
			AND closed_at > greatest($4, nightbook_now() - $5::interval))`, a.Property, a.Kind, a.Subject, since, age).Scan(&closed)
	return closed, err
}

// NarrowAlert gives a seller's open alert of that kind and subject fewer nights.
// One that has been dismissed stays closed.
func NarrowAlert(ctx context.Context, tx pgx.Tx, a Alert) error {
	_, err := tx.Exec(ctx, `UPDATE alerts SET nights = $4 WHERE closed_at IS NULL AND (seller_id, kind, subject) = ($1, $2, $3)`,
		a.Seller.ID, a.Kind, a.Subject, a.Nights)
	return wrap(err, "narrow an alert of connection", a.Seller.ID)
}

// ClearAlerts closes all of a seller's alerts.
func ClearAlerts(ctx context.Context, tx pgx.Tx, seller ConnectionID) error {
	_, err := tx.Exec(ctx, `UPDATE alerts SET closed_at = nightbook_now() WHERE seller_id = $1 AND closed_at IS NULL`, seller)
	return wrap(err, "clear the alerts of connection", seller)
}

// alertOnBlocks raises an alert for each stay whose newly gained nights had
// nothing left but what somebody else had blocked.
func (e *Editor) alertOnBlocks(s *snapshot, seller ConnectionID, gained []Stay) {
	blocks := map[RoomID][]night.Range{}
	for _, other := range s.stays {
		if other.Kind == Block && other.Connection != seller && other.MergedInto.IsZero() {
			blocks[other.Room] = append(blocks[other.Room], other.Nights.Runs()...)
		}
	}
	blockedIn := map[RoomID]night.Set{}
	for _, stay := range gained {
		if _, known := blockedIn[stay.Room]; !known {
			var runs []night.Range
			for _, room := range s.rooms.sharing(stay.Room) {
				runs = append(runs, blocks[room]...)
			}
			blockedIn[stay.Room] = night.SetOf(runs...)
		}
		blocked := s.overfull(stay).Intersect(blockedIn[stay.Room])
		if !blocked.Empty() {
			e.queue(raiseAlert, Alert{
				Property: e.property.ID, Kind: StayOnBlock, Room: stay.Room, Stay: stay.ID, Seller: Seller{stay.Connection, stay.Source}, Nights: blocked,
			}.args()...)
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
				AND n.blocked > 0 AND `+unsoldSQL+` < 0)`,
		e.property.ID, StayOnBlock, e.now)
}

const selectAlerts = `SELECT a.id, a.property_id, a.kind, a.room_id, a.stay_id, a.seller_id, a.source, a.nights,
	a.subject, a.detail, a.answers, a.wakes_at, a.opened_at, a.closed_at FROM alerts a `

func scanAlert(row pgx.Row) (Alert, error) {
	var a Alert
	err := row.Scan(&a.ID, &a.Property, &a.Kind, &a.Room, &a.Stay, &a.Seller.ID, &a.Seller.Site, &a.Nights,
		&a.Subject, &a.Detail, &a.Answers, &a.UrgentAt, &a.Opened, &a.Closed)
	return a, orMissing(err, "alert")
}

// GetAlert returns one alert.
func GetAlert(ctx context.Context, q Querier, id AlertID) (Alert, error) {
	a, err := scanAlert(q.QueryRow(ctx, selectAlerts+`WHERE a.id = $1`, id))
	return a, wrap(err, "read alert", id)
}

// Alerts lists the open alerts, and the closed ones too if asked, newest first.
func Alerts(ctx context.Context, q Querier, scope Scope, closedToo bool, page Page[Alert]) ([]Alert, error) {
	return list(ctx, q, scanAlert, selectAlerts+`LEFT JOIN properties p ON p.id = a.property_id
		WHERE `+inScope+` AND ($3 OR a.closed_at IS NULL) AND ($4::uuid IS NULL OR a.id < $4)
		ORDER BY a.id DESC LIMIT nullif($5, 0)`, scope.Account, scope.Property, closedToo, page.After, page.Limit)
}

// SetAlertDetail changes what a seller's open alerts of those kinds give as their detail.
func SetAlertDetail(ctx context.Context, tx pgx.Tx, seller ConnectionID, detail refusal.Message, kinds ...AlertKind) error {
	_, err := tx.Exec(ctx, `UPDATE alerts SET detail = $2 WHERE seller_id = $1 AND kind = ANY($3::text[]) AND closed_at IS NULL`, seller, detail, kinds)
	return wrap(err, "reword the alerts of connection", seller)
}
