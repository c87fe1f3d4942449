// Package app is what people do with nightbook: each method checks who is
// asking, looks at the sites if it must, and acts in one transaction. The JSON
// API and the pages are thin faces on it.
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
	"golang.org/x/sync/singleflight"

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
	Paused    bool // Whether the installation is, at the start.

	Drivers  channels.Registry // It has those of feeds, manual connections and partners.
	Accounts account.Service
	Exposure *exposure.Service
	Notify   *notify.Service
}

// App is one daemon's view of the installation. It is safe for concurrent use.
type App struct {
	pool         *pgxpool.Pool
	box          *secret.Box
	log          *slog.Logger
	feeds        *feed.Service
	manual       *manual.Service
	partners     *partner.Service
	drivers      channels.Registry
	offerViewer  offerViewer
	accounts     account.Service
	revoke       revoke.Service
	importer     importer.Service
	allotments   allotment.Service
	exposure     *exposure.Service
	notify       *notify.Service
	holds        master.HoldTerms
	adminToken   string
	proxies      []netip.Prefix
	playbooks    rescue.Playbooks
	retention    time.Duration
	recheckAfter time.Duration
	rechecks     singleflight.Group
	running      atomic.Bool // Known not to be paused.
	writers      gate.Gate[master.PropertyID]
	requests     gate.Limit[string]
}

// New returns an App on a migrated database.
func New(c Config) *App {
	s := c.Settings
	feeds, _ := channels.DriverAs[*feed.Service](c.Drivers, feed.Kind)
	manuals, _ := channels.DriverAs[*manual.Service](c.Drivers, manual.Kind)
	partners, _ := channels.DriverAs[*partner.Service](c.Drivers, partner.Kind)
	a := &App{
		pool: c.Pool, box: c.Box, log: c.Log, playbooks: c.Playbooks,
		drivers: c.Drivers, feeds: feeds, manual: manuals, partners: partners,
		exposure: c.Exposure, notify: c.Notify,
		accounts: c.Accounts, revoke: revoke.Service{Playbooks: c.Playbooks},
		offerViewer: offerViewer{c.Box, s.PublicURL},
		allotments:  allotment.Service{Drivers: c.Drivers, Sites: feeds.Sites},
		adminToken:  s.AdminToken, proxies: s.TrustedProxies, retention: s.GuestRetention, recheckAfter: s.RecheckAfter,
		holds:   master.HoldTerms{For: s.HoldFor, PerShopper: s.HoldsPerShopper},
		writers: gate.Gate[master.PropertyID]{Width: writersPerProperty},
	}
	a.importer = importer.Service{Drivers: c.Drivers, Feeds: feeds, Manual: manuals, Box: c.Box}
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
