// Package app is what people do with nightbook: each method checks who is
// asking, looks at the sites if it must, and acts in one transaction. The JSON
// API and the pages are thin faces on it. It holds access, transactions and
// idempotency; what is done within them belongs to the features' packages.
package app

import (
	"context"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/internal/allotment"
	"nightbook/internal/exposure"
	"nightbook/internal/importer"
	"nightbook/internal/infra/gate"
	"nightbook/internal/infra/secret"
	"nightbook/internal/notify"
	"nightbook/internal/recheck"
	"nightbook/internal/settings"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Config is what an App is made from. Package daemon fills it in.
type Config struct {
	// Settings must have PublicURL filled in.
	Settings  settings.Settings
	Pool      *pgxpool.Pool
	Box       *secret.Box
	Log       *slog.Logger
	Playbooks rescue.Playbooks
	Layouts   importer.Layouts
	Paused    bool // Whether the installation is, at the start.

	Drivers  channels.Registry // It has those of feeds, manual connections and partners.
	Accounts account.Service
	Exposure *exposure.Service
	Notify   *notify.Service
}

// App is one daemon's view of the installation. It is safe for concurrent use.
type App struct {
	pool *pgxpool.Pool // It refuses the context of a transaction: see [write].
	box  *secret.Box
	log  *slog.Logger

	drivers  channels.Registry
	feeds    *feed.Service
	manual   *manual.Service
	partners *partner.Service

	accounts    account.Service
	allotments  allotment.Service
	exposure    *exposure.Service
	importer    importer.Service
	notify      *notify.Service
	offerViewer offerViewer
	recheck     *recheck.Service
	revoke      revoke.Service

	adminToken string
	holds      master.HoldTerms
	playbooks  rescue.Playbooks
	proxies    []netip.Prefix
	retention  time.Duration

	running  atomic.Bool // Known not to be paused.
	requests gate.Limit[string]
	writers  gate.Gate[master.PropertyID]
	planners gate.Gate[master.AccountID]
}

// New returns an App on a migrated database.
func New(c Config) *App {
	s := c.Settings
	feeds, _ := channels.DriverAs[*feed.Service](c.Drivers, feed.Kind)
	manuals, _ := channels.DriverAs[*manual.Service](c.Drivers, manual.Kind)
	partners, _ := channels.DriverAs[*partner.Service](c.Drivers, partner.Kind)
	a := &App{
		pool: c.Pool, box: c.Box, log: c.Log,
		drivers: c.Drivers, feeds: feeds, manual: manuals, partners: partners,

		accounts:    c.Accounts,
		allotments:  allotment.Service{Drivers: c.Drivers, Sites: feeds.Sites},
		exposure:    c.Exposure,
		importer:    importer.Service{Drivers: c.Drivers, Feeds: feeds, Manual: manuals, Box: c.Box, Layouts: c.Layouts, GuestRetention: s.GuestRetention},
		notify:      c.Notify,
		offerViewer: offerViewer{c.Box, s.PublicURL},
		recheck:     &recheck.Service{Pool: c.Pool, Drivers: c.Drivers, Feeds: feeds, After: s.RecheckAfter},
		revoke:      revoke.Service{Playbooks: c.Playbooks, Drivers: c.Drivers},

		adminToken: s.AdminToken, playbooks: c.Playbooks, proxies: s.TrustedProxies, retention: s.GuestRetention,
		holds:   master.HoldTerms{For: s.HoldFor, PerShopper: s.HoldsPerShopper},
		writers: gate.Gate[master.PropertyID]{Width: writersPerProperty},
	}
	a.running.Store(!c.Paused)
	return a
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

// WebhookHandler takes the webhooks of sites, which carry a secret of their own.
func (a *App) WebhookHandler() http.Handler { return a.drivers.WebhookHandler(a.pool, a.log) }

// Sites returns the site profiles.
func (a *App) Sites() *ical.Sites { return a.feeds.Sites }
