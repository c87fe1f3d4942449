package channex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/queue"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// closureLease outlasts one attempt.
	closureLease   = 2 * time.Minute
	maxClosureWait = 15 * time.Minute
)

// closure is what a deleted connection has yet to take off sale.
type closure struct {
	link

	sealedKey []byte
	timezone  string
	failures  int
}

// queueClosure records that the connection's room types must be taken off sale, since their
// bookings will no longer reach us. Call it in the transaction that deletes the connection,
// just before. The alerts of its unplaced bookings are raised again, to outlive it.
func queueClosure(ctx context.Context, tx pgx.Tx, c channels.Connection) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO channex_closures (connection_id, property_id, api_key, remote_property, setup, dropped, push_ends_at)
		SELECT connection_id, property_id, api_key, remote_property, setup, dropped, lease_until
		FROM channex_connections JOIN pushers USING (connection_id) WHERE connection_id = $1 AND sent_until IS NOT NULL`, c.ID)
	if err != nil {
		return err
	}
	alerts, err := master.Alerts(ctx, tx, master.Scope{Property: c.Property}, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, alert := range alerts {
		if alert.Kind != channels.AlertUnmapped || alert.Seller.ID != c.ID {
			continue
		}
		alert.Kind, alert.Seller.ID = channels.AlertHubBookingLeft, master.ConnectionID{}
		if err := master.RaiseAlert(ctx, tx, alert); err != nil {
			return err
		}
	}
	return nil
}

// closeDue attempts the closures that are due. It forgets those of accounts that have
// left, whose keys we no longer keep.
func (s *Service) closeDue(ctx context.Context) error {
	_, err := s.Pool.Exec(ctx, `DELETE FROM channex_closures c USING properties p WHERE p.id = c.property_id AND p.retired`)
	if err != nil {
		return err
	}
	for {
		attempted, err := s.closeNext(ctx, master.ConnectionID{})
		if err != nil {
			return fmt.Errorf("close the rooms of a deleted connection: %w", err)
		}
		if !attempted {
			return nil
		}
	}
}

// closeNext leases and attempts one closure that is due: that connection's, or any if
// only is zero. It reports whether there was one.
func (s *Service) closeNext(ctx context.Context, only master.ConnectionID) (bool, error) {
	var c closure
	c.Site = string(Kind)
	err := s.Pool.QueryRow(ctx, `
		UPDATE channex_closures c SET due_at = nightbook_now() + $2::interval FROM properties p
		WHERE p.id = c.property_id AND c.connection_id = (
			SELECT connection_id FROM channex_closures WHERE due_at <= nightbook_now() AND ($1::uuid IS NULL OR connection_id = $1)
			ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING c.connection_id, c.property_id, c.api_key, c.remote_property, c.setup, c.dropped, c.failures, p.timezone, nightbook_now()`,
		only, closureLease).Scan(&c.ID, &c.Connection.Property, &c.sealedKey, &c.remote, &c.setup, &c.dropped, &c.failures, &c.timezone, &c.now)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if cause := s.closeRooms(ctx, &c); cause != nil {
		s.Log.Warn("rooms are still on sale at Channex; it is tried again later", "connection", c.ID, "reason", cause)
		return true, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return c.postpone(ctx, tx, cause) })
	}
	left, err := c.bookingsLeft(ctx)
	if err != nil { // The rooms are closed, so the host is asked to look instead.
		left = []master.Alert{c.LeftUnreadAlert(refusal.MessageOf(err))}
	}
	return true, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return c.finish(ctx, tx, left) })
}

// closeRooms gives c its client, and sets every count to zero.
func (s *Service) closeRooms(ctx context.Context, c *closure) error {
	key, err := s.Vault.Open(c.sealedKey)
	if err != nil {
		return err
	}
	c.client = client{s, string(key), channels.Urgent}
	zone, err := master.LoadZone(c.timezone)
	if err != nil {
		return err
	}
	entries := c.closures(c.offered(), night.At(c.now, zone))
	if len(entries) == 0 {
		return nil
	}
	var answer receipt
	if err := c.client.call(ctx, "POST /availability", nil, update{entries}, &answer); err != nil {
		return err
	}
	if len(answer.Data) == 0 || len(answer.Meta.Warnings) > 0 {
		return errors.New("not every count was taken")
	}
	return nil
}

// bookingsLeft returns an alert for each booking that has come to Channex's feed since the final poll.
func (c *closure) bookingsLeft(ctx context.Context) ([]master.Alert, error) {
	ctx, cancel := context.WithTimeout(ctx, channels.FetchTimeout)
	defer cancel()
	revisions, err := listAll[json.RawMessage](ctx, c.client, "GET /booking_revisions/feed", url.Values{"order[inserted_at]": {"asc"}})
	var alerts []master.Alert
	for _, r := range revisions {
		rev, _ := decodeRevision(r) // Whatever it says is enough to look it up.
		if rev.Property == c.remote {
			detail := refusal.NewMessage("channex.booking", "Site", clean(rev.OTA), "Code", clean(rev.Code))
			alerts = append(alerts, c.alert(channels.AlertHubBookingLeft, rev.Booking, detail))
		}
	}
	return alerts, err
}

func (c *closure) alert(kind master.AlertKind, subject string, detail refusal.Message) master.Alert {
	return master.Alert{Property: c.Connection.Property, Kind: kind, Seller: master.Seller{Site: string(Kind)}, Subject: subject, Detail: detail}
}

// postpone backs off, but never gives up. The host is told once, so that a dismissed alert stays closed.
func (c *closure) postpone(ctx context.Context, tx pgx.Tx, cause error) error {
	wait := queue.Backoff(afterError, maxClosureWait, c.failures)
	if failure, ok := errors.AsType[*channels.Failure](cause); ok {
		wait = max(wait, failure.RetryAfter)
	}
	tag, err := tx.Exec(ctx, `UPDATE channex_closures SET failures = failures + 1, due_at = nightbook_now() + $2::interval WHERE connection_id = $1`, c.ID, wait)
	if err != nil || tag.RowsAffected() == 0 || c.failures > 0 {
		return err
	}
	return master.RaiseAlert(ctx, tx, c.alert(channels.AlertHubLeftOpen, c.ID.String(), refusal.Message{}))
}

// finish ends the closure, unless a push may have landed after it. Then it is sent once more.
func (c *closure) finish(ctx context.Context, tx pgx.Tx, left []master.Alert) error {
	_, err := tx.Exec(ctx, `
		WITH again AS (
			UPDATE channex_closures SET due_at = push_ends_at, failures = 0 WHERE connection_id = $1 AND push_ends_at > $2 RETURNING connection_id)
		DELETE FROM channex_closures WHERE connection_id = $1 AND NOT EXISTS (SELECT FROM again)`, c.ID, c.now)
	if err != nil {
		return err
	}
	for _, alert := range left {
		if err := master.RaiseAlert(ctx, tx, alert); err != nil {
			return err
		}
	}
	return c.clearAlerts(ctx, tx)
}

// clearAlerts closes those that say that Channex is still selling.
func (c *closure) clearAlerts(ctx context.Context, tx pgx.Tx) error {
	for _, m := range c.Rooms {
		if err := master.ClearAlert(ctx, tx, c.LeftUnheardAlert(m.Room, night.Set{})); err != nil {
			return err
		}
	}
	return master.ClearAlert(ctx, tx, c.alert(channels.AlertHubLeftOpen, c.ID.String(), refusal.Message{}))
}

// takeOverClosures ends the closures at a property of Channex's that is being mapped again,
// which would otherwise undo its counts. It returns the room types that they had yet to close.
func takeOverClosures(ctx context.Context, tx pgx.Tx, remote string) ([]string, error) {
	rows, _ := tx.Query(ctx, `DELETE FROM channex_closures WHERE remote_property = $1 RETURNING connection_id, property_id, setup, dropped`, remote)
	closures, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c closure, err error) {
		err = row.Scan(&c.ID, &c.Connection.Property, &c.setup, &c.dropped)
		return c, err
	})
	if err != nil {
		return nil, err
	}
	var roomTypes []string
	for _, c := range closures {
		if err := c.clearAlerts(ctx, tx); err != nil {
			return nil, err
		}
		roomTypes = append(roomTypes, c.offered()...)
	}
	return roomTypes, nil
}
