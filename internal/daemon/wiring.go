package daemon

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/exposure"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/notify"
	"nightbook/internal/settings"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// pushSettle is how long a handover waits for a sale that a push partner made just
// before it took the closure.
const pushSettle = time.Minute

// Config is what a Daemon is put together from.
type Config struct {
	// Settings must have PublicURL and SecretKey filled in.
	Settings  settings.Settings
	Pool      *pgxpool.Pool
	Client    *http.Client
	Sites     *ical.Sites
	Playbooks rescue.Playbooks
	Log       *slog.Logger
}

// New returns a Daemon on a migrated database that the caller has opened. It returns
// [secret.ErrWrongKey] unless the key is the one that the database was first used with.
func New(ctx context.Context, c Config) (*Daemon, error) {
	d := &Daemon{Settings: c.Settings, Pool: c.Pool, Log: c.Log}
	return d, d.wire(ctx, c.Client, c.Sites, c.Playbooks)
}

// wire makes the services, and the App on them.
func (d *Daemon) wire(ctx context.Context, client *http.Client, sites *ical.Sites, playbooks rescue.Playbooks) error {
	s, pool, box := d.Settings, d.Pool, secret.New(d.Settings.SecretKey)
	paused, err := installation.Join(ctx, pool, s.SecretKey)
	if err != nil {
		return err
	}
	c := app.Config{Settings: s, Pool: pool, Box: box, Log: d.Log, Playbooks: playbooks, Paused: paused}
	c.Feeds = &feed.Service{
		Pool: pool, Client: client, Vault: box, Budget: channels.Budget{Pool: pool, Rate: s.HostRate}, Sites: sites,
		Settings: ReconcileSettings(s), PollEvery: s.PollEvery, PublicURL: s.PublicURL,
	}
	c.Manual = &manual.Service{Pool: pool, Feeds: c.Feeds}
	c.Partners = &partner.Service{Pool: pool, Client: client, Vault: box}
	c.Channex = &channex.Service{Pool: pool, Client: client, Vault: box, Log: d.Log, BaseURL: s.ChannexURL, PublicURL: s.PublicURL}
	settle := min(pushSettle, s.EchoGrace)
	c.Witnesses = channels.Witnesses{
		feed.Kind: c.Feeds, manual.Kind: c.Manual, partner.Kind: channels.PushHandover{Settle: settle}, channex.Kind: c.Channex.Witness(settle),
	}
	c.Exposure = &exposure.Service{Pool: pool, Feeds: c.Feeds, Witnesses: c.Witnesses}
	c.Notify = &notify.Service{
		Pool: pool, Client: client, Box: box, Sites: sites, Log: d.Log, SMTP: s.SMTPURL, From: s.MailFrom, PublicURL: s.PublicURL,
	}
	c.Accounts = account.Service{Box: box, Log: d.Log, PublicURL: s.PublicURL}
	if s.SMTPURL != "" {
		c.Accounts.SendMail = c.Notify.Mail
	}
	d.services, d.App = c, app.New(c)
	return nil
}

// ReconcileSettings picks out the settings that govern reading a feed.
func ReconcileSettings(s settings.Settings) reconcile.Settings {
	return reconcile.Settings{ReleaseAfter: s.ReleaseAfter, MassReleaseAfter: s.MassReleaseAfter, EchoGrace: s.EchoGrace}
}

// Scheduler returns the poller of every kind of connection.
func (d *Daemon) Scheduler() channels.Scheduler {
	s := d.services
	return channels.Scheduler{Pool: d.Pool, Budget: s.Feeds.Budget, Log: d.Log, Pollers: map[channels.Kind]channels.Poller{
		feed.Kind: s.Feeds, manual.Kind: s.Feeds, channex.Kind: s.Channex,
	}}
}

// Sender returns the pusher of every kind of connection.
func (d *Daemon) Sender() channels.Sender {
	s := d.services
	return channels.Sender{Pool: d.Pool, Log: d.Log, Paused: d.App.Paused, Adapters: map[channels.Kind]channels.Adapter{
		partner.Kind: s.Partners, partner.Subscription: s.Partners, channex.Kind: s.Channex,
	}}
}
