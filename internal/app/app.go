// Package app is what people do with nightbook: each method checks who is
// asking, looks at the sites if it must, and acts in one transaction. The JSON
// API and the pages are thin faces on it.
package app

import (
	"bytes"
	"context"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/exposure"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/gate"
	"nightbook/internal/infra/secret"
	"nightbook/internal/notify"
	"nightbook/internal/settings"
	"nightbook/master"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// Config is what an App is made from.
type Config struct {
	// Settings must have PublicURL and SecretKey filled in.
	Settings  settings.Settings
	Pool      *pgxpool.Pool
	Client    *http.Client
	Sites     *ical.Sites
	Playbooks rescue.Playbooks
	Log       *slog.Logger
}

// App is one daemon's view of the installation. It is safe for concurrent use.
type App struct {
	pool         *pgxpool.Pool
	box          *secret.Box
	log          *slog.Logger
	feeds        *feed.Service
	manual       *manual.Service
	partners     *partner.Service
	channex      *channex.Service
	exposure     *exposure.Service
	notify       *notify.Service
	holds        master.HoldTerms
	adminToken   string
	proxies      []netip.Prefix
	playbooks    rescue.Playbooks
	retention    time.Duration
	recheckAfter time.Duration
	rechecks     singleflight.Group
	backups      backup.Folder
	backupTimes  string      // Empty if there are no scheduled backups.
	running      atomic.Bool // Known not to be paused.
	writers      gate.Gate[master.PropertyID]
	requests     gate.Limit[string]
}

// New returns an App on a migrated database. It refuses a secret key other than
// the one that the database was first used with.
func New(ctx context.Context, c Config) (*App, error) {
	s := c.Settings
	a := &App{
		pool: c.Pool, box: secret.New(s.SecretKey), log: c.Log, adminToken: s.AdminToken, recheckAfter: s.RecheckAfter,
		holds: master.HoldTerms{For: s.HoldFor, PerShopper: s.HoldsPerShopper}, writers: gate.Gate[master.PropertyID]{Width: writersPerProperty},
	}
	a.playbooks, a.retention = c.Playbooks, s.GuestRetention
	a.proxies = s.TrustedProxies
	a.feeds = &feed.Service{
		Pool: c.Pool, Client: c.Client, Vault: a.box, Budget: channels.Budget{Pool: c.Pool, Rate: s.HostRate}, Sites: c.Sites,
		Settings: ReconcileSettings(s), PollEvery: s.PollEvery, PublicURL: s.PublicURL,
	}
	a.feeds.FirstPoll = a.matchImported
	a.manual = &manual.Service{Pool: c.Pool, Feeds: a.feeds}
	a.partners = &partner.Service{Pool: c.Pool, Client: c.Client, Vault: a.box}
	a.channex = &channex.Service{Pool: c.Pool, Client: c.Client, Vault: a.box, Log: c.Log, BaseURL: s.ChannexURL, PublicURL: s.PublicURL}
	a.exposure = &exposure.Service{Pool: c.Pool, Feeds: a.feeds, Witnesses: a.witnesses()}
	a.notify = &notify.Service{
		Pool: c.Pool, Client: c.Client, Box: a.box, Sites: c.Sites, Log: c.Log, SMTP: s.SMTPURL, From: s.MailFrom, PublicURL: s.PublicURL,
	}
	if a.backups = (backup.Folder{Path: s.BackupDir, Keep: s.BackupKeep}); s.BackupDir != "" && s.BackupSchedule != settings.Off {
		a.backupTimes = s.BackupSchedule
	}
	return a, a.meetInstallation(ctx, KeyCheck(s.SecretKey))
}

// ReconcileSettings picks out the settings that govern reading a feed.
func ReconcileSettings(s settings.Settings) reconcile.Settings {
	return reconcile.Settings{ReleaseAfter: s.ReleaseAfter, MassReleaseAfter: s.MassReleaseAfter, EchoGrace: s.EchoGrace}
}

// KeyCheck is what a database keeps in order to recognise its secret key.
func KeyCheck(key secret.Key) []byte { return secret.New(key).Fingerprint([]byte("key check")) }

// meetInstallation checks the key, and learns whether there is a pause.
func (a *App) meetInstallation(ctx context.Context, ours []byte) error {
	var stored []byte
	var running bool
	err := a.pool.QueryRow(ctx, `
		INSERT INTO installation AS i (key_check) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET key_check = i.key_check
		RETURNING key_check, restored_from IS NULL`, ours).Scan(&stored, &running)
	a.running.Store(running)
	if err == nil && !bytes.Equal(stored, ours) {
		return secret.ErrWrongKey
	}
	return err
}

// Authenticate returns who a bearer token stands for, or [account.ErrUnknown].
func (a *App) Authenticate(ctx context.Context, bearer string) (account.Token, error) {
	if a.adminToken != "" && subtle.ConstantTimeCompare(secret.HashToken(bearer), secret.HashToken(a.adminToken)) == 1 {
		return account.Admin, nil
	}
	return account.Recognise(ctx, a.pool, bearer)
}

// Now returns the time by the database's clock.
func (a *App) Now(ctx context.Context) (time.Time, error) { return master.Now(ctx, a.db(ctx)) }

// Ready reports whether the database answers.
func (a *App) Ready(ctx context.Context) error { return a.pool.Ping(ctx) }

// FeedHandler serves the published feeds, which need no other credential.
func (a *App) FeedHandler() http.Handler { return a.unlessPaused(a.feeds.Handler(a.log)) }

// ChannexHookHandler takes Channex's webhooks, which carry a secret of their own.
func (a *App) ChannexHookHandler() http.Handler { return a.channex.HookHandler() }

// Sites returns the site profiles.
func (a *App) Sites() *ical.Sites { return a.feeds.Sites }
