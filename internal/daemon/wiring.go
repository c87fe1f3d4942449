package daemon

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/exposure"
	"nightbook/internal/importer"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/notify"
	"nightbook/internal/settings"
	"nightbook/reconcile/rescue"
)

// Config is what a Daemon is put together from.
type Config struct {
	// Settings must have PublicURL and SecretKey filled in.
	Settings  settings.Settings
	Pool      *pgxpool.Pool
	Client    *http.Client
	Sites     *ical.Sites
	Playbooks rescue.Playbooks
	Layouts   importer.Layouts
	Log       *slog.Logger
	// MoreDrivers, if set, returns drivers to add to the built-in ones.
	MoreDrivers func(channels.Env) []channels.Driver
}

// New returns a Daemon on a migrated database that the caller has opened. It returns
// [secret.ErrWrongKey] unless the key is the one that the database was first used with.
func New(ctx context.Context, c Config) (*Daemon, error) {
	d := &Daemon{Settings: c.Settings, Pool: c.Pool, Log: c.Log, moreDrivers: c.MoreDrivers}
	return d, d.wire(ctx, c.Client, c.Sites, c.Playbooks, c.Layouts)
}

// wire makes the services, and the App on them.
func (d *Daemon) wire(ctx context.Context, client *http.Client, sites *ical.Sites, playbooks rescue.Playbooks, layouts importer.Layouts) error {
	s, pool, box := d.Settings, d.Pool, secret.New(d.Settings.SecretKey)
	paused, err := installation.Join(ctx, pool, s.SecretKey)
	if err != nil {
		return err
	}
	c := app.Config{Settings: s, Pool: pool, Box: box, Log: d.Log, Playbooks: playbooks, Layouts: layouts, Paused: paused}
	env := d.driverEnv(client)
	c.Drivers = registry(env, s, sites)
	if d.moreDrivers != nil {
		c.Drivers = append(c.Drivers, d.moreDrivers(env)...)
	}
	d.feeds, _ = channels.DriverAs[*feed.Service](c.Drivers, feed.Kind)
	c.Exposure = &exposure.Service{Pool: pool, Feeds: d.feeds, Drivers: c.Drivers}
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

// Scheduler returns what polls every kind of connection.
func (d *Daemon) Scheduler() channels.Scheduler {
	return channels.Scheduler{Pool: d.Pool, Budget: d.feeds.Budget, Log: d.Log, Drivers: d.services.Drivers}
}

// Sender returns what pushes to every kind of connection.
func (d *Daemon) Sender() channels.Sender {
	return channels.Sender{Pool: d.Pool, Log: d.Log, Paused: d.App.Paused, Drivers: d.services.Drivers}
}
