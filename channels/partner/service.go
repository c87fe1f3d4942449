// Package partner is nightbook's own partner API: bookings and availability in,
// with version checks, and Standard Webhooks out. A subscription is the same
// webhooks for a booking app, across the whole installation.
package partner

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/channels"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/refusal"
)

// The kinds of connection that this package serves.
const (
	Kind         channels.Kind = "partner"
	Subscription channels.Kind = "subscription"
)

const (
	// secretOverlap is how long webhooks are also signed with a replaced secret.
	secretOverlap = 24 * time.Hour
	maxURLLength  = 2000
)

// Service is the driver of partners.
type Service struct{ channels.Env }

// SubscriptionDriver is the driver of subscriptions, which are pushed to as partners are.
type SubscriptionDriver struct{ *Service }

var (
	_ channels.EventPusher     = (*Service)(nil)
	_ channels.BookingComparer = (*Service)(nil)
	_ channels.HandoverChecker = (*Service)(nil)
	_ channels.Pruner          = (*Service)(nil)
)

// Kind implements [channels.Driver].
func (*Service) Kind() channels.Kind { return Kind }

// Kind implements [channels.Driver].
func (SubscriptionDriver) Kind() channels.Kind { return Subscription }

// CalendarStreams implements [channels.Pusher]. Every webhook of counts carries prices too.
func (*Service) CalendarStreams() []channels.Stream { return []channels.Stream{channels.Counts} }

// Connect adds a partner to the locked property, and returns the secret that its
// webhooks are signed with. With no callback it is sent nothing.
func (s *Service) Connect(ctx context.Context, tx pgx.Tx, e *master.Editor, site, name, callback string) (channels.Connection, string, error) {
	c, secret, err := s.create(ctx, tx, channels.Connection{Property: e.Property().ID, Kind: Kind, Site: site, Name: name}, nil, callback)
	if err != nil {
		return c, "", err
	}
	return c, secret, e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionAdded, Detail: refusal.Verbatim(site)})
}

// Subscribe adds a booking app's one subscription, and returns its secret.
func (s *Service) Subscribe(ctx context.Context, tx pgx.Tx, app, callback string) (channels.Connection, string, error) {
	if err := master.CheckName("app", app); err != nil {
		return channels.Connection{}, "", err
	}
	if callback == "" {
		return channels.Connection{}, "", refusal.BadField("callback_url", "input.required")
	}
	c, secret, err := s.create(ctx, tx, channels.Connection{Kind: Subscription, Site: "app", Name: app}, &app, callback)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "partners_app_key" {
		err = refusal.New(refusal.Conflict, "subscription.exists")
	}
	return c, secret, err
}

// Subscriptions lists the subscriptions, oldest first; or one app's, if app is not empty.
// A subscription's name is its app.
func Subscriptions(ctx context.Context, q master.Querier, app string) ([]master.ConnectionID, error) {
	rows, _ := q.Query(ctx, `SELECT connection_id FROM partners WHERE app = $1 OR $1 = '' AND app IS NOT NULL ORDER BY 1`, app)
	return pgx.CollectRows(rows, pgx.RowTo[master.ConnectionID])
}

func (s *Service) create(ctx context.Context, tx pgx.Tx, c channels.Connection, app *string, callback string) (channels.Connection, string, error) {
	c, err := channels.CreatePusher(ctx, tx, c)
	if err != nil {
		return c, "", err
	}
	secret := outbound.NewWebhookSecret()
	if _, err := tx.Exec(ctx, `INSERT INTO partners (connection_id, app, secret) VALUES ($1, $2, $3)`, c.ID, app, s.Vault.Seal([]byte(secret))); err != nil {
		return c, "", err
	}
	return c, secret, s.SetCallback(ctx, tx, c, callback)
}

// SetCallback changes where webhooks go, and sends the whole calendar there.
// Events that were waiting go there too. An empty address ends the webhooks.
func (s *Service) SetCallback(ctx context.Context, tx pgx.Tx, c channels.Connection, callback string) error {
	var sealed []byte
	if callback = strings.TrimSpace(callback); callback != "" {
		u, err := url.Parse(callback)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(callback) > maxURLLength {
			return refusal.BadField("callback_url", "input.not_whole_url")
		}
		sealed = s.Vault.Seal([]byte(callback))
	}
	if _, err := tx.Exec(ctx, `UPDATE partners SET callback_url = $2 WHERE connection_id = $1`, c.ID, sealed); err != nil {
		return err
	}
	if err := channels.Resume(ctx, tx, c); err != nil {
		return err
	}
	if callback == "" {
		return channels.CloseStreams(ctx, tx, c.ID)
	}
	if err := channels.OpenStreams(ctx, tx, c, channels.Counts, channels.Rates, channels.Stays); err != nil {
		return err
	}
	return channels.Resend(ctx, tx, c.ID, s.CalendarStreams()...)
}

// RotateSecret returns a new secret. For a day, webhooks are signed with both.
func (s *Service) RotateSecret(ctx context.Context, tx pgx.Tx, id master.ConnectionID) (string, error) {
	secret := outbound.NewWebhookSecret()
	_, err := tx.Exec(ctx, `UPDATE partners SET secret = $2, old_secret = secret, old_secret_until = nightbook_now() + $3::interval WHERE connection_id = $1`,
		id, s.Vault.Seal([]byte(secret)), secretOverlap)
	return secret, err
}
