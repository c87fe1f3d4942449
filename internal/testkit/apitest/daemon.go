// Package apitest runs the API over loopback HTTP on a real database with a
// stopped clock, beside pretend sites. Polls and jobs run only when a test says.
package apitest

import (
	"bytes"
	"cmp"
	"log/slog"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"nightbook/channels"
	"nightbook/configs"
	"nightbook/ical"
	"nightbook/internal/app"
	"nightbook/internal/daemon"
	"nightbook/internal/importer"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/outbound"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// Today is the date at the tests' properties when a test begins. It is a Monday.
var Today = night.Date(2027, 3, 1)

// Day returns the date that many days after [Today].
func Day(n int) string { return Today.Add(n).String() }

// Daemon is a running API. Its embedded client is an operator's.
type Daemon struct {
	Client
	*pgtest.DB

	Daemon   *daemon.Daemon
	App      *app.App
	Settings settings.Settings
	log      *logBuffer
}

// Start runs a daemon on a new database, at one in the afternoon in India. It
// makes a test parallel. Rates are unlimited, and claims recheck no feed,
// unless adjust says otherwise.
func Start(t testing.TB, adjust ...func(*settings.Settings)) *Daemon {
	t.Helper()
	return StartWithDrivers(t, nil, adjust...)
}

// StartWithDrivers is [Start] with drivers besides the built-in ones.
func StartWithDrivers(t testing.TB, more func(channels.Env) []channels.Driver, adjust ...func(*settings.Settings)) *Daemon {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a daemon")
	}
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	db := pgtest.New(t)
	db.SetNow(t, time.Date(2027, 3, 1, 7, 30, 0, 0, time.UTC))
	s := settings.Defaults()
	s.AdminToken, s.SecretKey, s.HostRate, s.APIRate = "the-operators-token", secret.NewKey(), 0, 0
	s.RecheckAfter, s.AllowNetworks = 1000*time.Hour, []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	s.ChannexURL = "http://127.0.0.1:1" // No test may reach the real one.
	for _, f := range adjust {
		f(&s)
	}
	return start(t, db, daemon.Config{Settings: s, Pool: db.Pool, MoreDrivers: more}, nil)
}

// StartWithRoom is [Start] with one property, and returns its one room.
func StartWithRoom(t *testing.T) (*Daemon, string) {
	t.Helper()
	d := Start(t)
	return d, d.Room(d.Property())
}

// Twin runs a second daemon on the same database.
func (d *Daemon) Twin() *Daemon {
	return start(d.t, d.DB, daemon.Config{Settings: d.Settings, Pool: d.OpenPool(d.t)}, nil)
}

// Successor runs a daemon with this one's settings and time on a database that has
// been restored, and returns it.
func (d *Daemon) Successor(db *pgtest.DB) *Daemon {
	db.SetNow(d.t, d.Now())
	return start(d.t, db, daemon.Config{Settings: d.Settings, Pool: db.Pool}, nil)
}

func start(t testing.TB, db *pgtest.DB, config daemon.Config, life *lifespan) *Daemon {
	t.Helper()
	s := config.Settings
	sites, err := ical.ParseSites(configs.Sites)
	if err != nil {
		t.Fatal(err)
	}
	playbooks, err := rescue.ParsePlaybooks(configs.Playbooks)
	if err != nil {
		t.Fatal(err)
	}
	if config.Layouts, err = importer.ParseLayouts(sites, configs.Layouts); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(nil)
	d := &Daemon{Client: Client{t: t, Base: "http://" + server.Listener.Addr().String(), Token: s.AdminToken}, DB: db, Settings: s, log: &logBuffer{}}
	s.PublicURL = cmp.Or(s.PublicURL, d.Base)
	client := outbound.New(outbound.Options{Allow: s.AllowNetworks, UserAgent: "nightbook/test"})
	if life != nil {
		life.next, client.Transport = client.Transport, life
	}
	log := slog.New(slog.NewTextHandler(d.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	config.Settings, config.Client, config.Sites, config.Playbooks, config.Log = s, client, sites, playbooks, log
	d.Daemon, err = daemon.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	d.App, server.Config.Handler = d.Daemon.App, d.Daemon.Handler()
	server.Start()
	t.Cleanup(func() {
		server.Close()
		if t.Failed() {
			t.Log(d.Log())
		}
	})
	return d
}

// Wait moves the clock on.
func (d *Daemon) Wait(duration time.Duration) { d.Advance(d.t, duration) }

// PollDue runs the polls that are due, and returns how many there were.
func (d *Daemon) PollDue() int {
	d.t.Helper()
	n, err := d.Daemon.Scheduler().PollDue(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	return n
}

// PushDue makes the pushes that are due.
func (d *Daemon) PushDue() {
	d.t.Helper()
	if err := d.Daemon.Sender().PushDue(d.t.Context()); err != nil {
		d.t.Fatal(err)
	}
}

// Pass lets time go by in steps, polling and pushing what is due at each.
func (d *Daemon) Pass(duration, step time.Duration) {
	d.t.Helper()
	for ; duration > 0; duration -= step {
		d.Wait(step)
		d.PollDue()
		d.PushDue()
	}
}

// RunJobs runs the periodic jobs that are due.
func (d *Daemon) RunJobs() {
	d.t.Helper()
	if err := jobs.RunDue(d.t.Context(), d.Pool, slog.New(slog.DiscardHandler), d.Daemon.Jobs()...); err != nil {
		d.t.Fatal(err)
	}
}

// Log returns all that the daemon has logged.
func (d *Daemon) Log() string {
	d.log.mu.Lock()
	defer d.log.mu.Unlock()
	return d.log.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}
