// Package demo runs an installation full of invented homestays, beside pretend
// booking sites. Everything but the sites is the real daemon, with its waits
// cut from minutes to seconds.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/demo/pretend"
	"nightbook/internal/infra/outbound"
	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/master"
)

// Beat is how often nightbook polls each site, and each site fetches nightbook's
// feed. The slowest news, a cancellation, takes three beats and a second: to be
// read, to be believed, to be fetched, and for its echo to be seen to go. That
// leaves an open page time to refresh within ten seconds.
const Beat = 1500 * time.Millisecond

// Options configure a demo.
type Options struct {
	// AdminToken is the operator's bearer token. Without one, one is made.
	AdminToken string
	Log        *slog.Logger
	// Adjust changes the settings, for a test.
	Adjust []func(*settings.Settings)
}

// Demo is a filled installation that is being served.
type Demo struct {
	*daemon.Daemon

	URL   string
	Sites *pretend.Sites
	// People is whom a visitor signs in as, by role.
	People map[account.Role]account.Person
	// CleanerURL is the link of the first homestay's cleaner.
	CleanerURL string

	servers     errgroup.Group
	stopServing context.CancelFunc
	filled      chan struct{}
	madeToken   bool
	guests      atomic.Int64 // How many have been invented.
}

// Listen takes the demo's port, which must be on loopback.
func Listen(ctx context.Context, address string) (daemon.Listener, error) {
	if host, _, _ := net.SplitHostPort(address); !outbound.IsLoopback(host) {
		return daemon.Listener{}, fmt.Errorf("the demo lets anybody sign in, so it listens on loopback only, and not on %s; "+
			"set NIGHTBOOK_LISTEN to an address such as 127.0.0.1:8080", address)
	}
	return daemon.Listen(ctx, address)
}

// Start fills an unused database, with dates counted from the day on its clock,
// and serves it. Nothing is polled or fetched until Work. The caller must Close.
func Start(ctx context.Context, listener daemon.Listener, db *scratch.Database, opts Options) (*Demo, error) {
	opened, err := daemon.Open(ctx, opts.settings(listener.URL, db.URL), daemon.Options{Log: opts.Log, LoopbackOnly: true})
	if err != nil {
		return nil, err
	}
	backstage, err := daemon.Listen(ctx, "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	d := &Demo{Daemon: opened, URL: listener.URL, People: map[account.Role]account.Person{}, madeToken: opts.AdminToken == "", filled: make(chan struct{})}
	d.Sites = pretend.New(backstage.URL, d.URL, d.now)
	opened.Demo = control{d}
	var serving context.Context
	serving, d.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	handler := d.guardHandler(serving, d.Handler())
	d.servers.Go(func() error { return daemon.Serve(serving, listener, handler, d.Log) })
	d.servers.Go(func() error { return daemon.Serve(serving, backstage, d.Sites, d.Log) })
	if err := d.fill(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("fill the demo: %w", err), d.Close())
	}
	close(d.filled)
	return d, nil
}

// settings begin from the defaults, so nothing of a real installation is in them.
func (o Options) settings(publicURL, databaseURL string) settings.Settings {
	s := settings.Defaults()
	s.PublicURL, s.DatabaseURL, s.DataDir = publicURL, databaseURL, ""
	s.SecretKey, s.AdminToken = secret.NewKey(), cmp.Or(o.AdminToken, secret.NewToken())
	s.PollEvery, s.ReleaseAfter, s.MassReleaseAfter, s.EchoGrace = Beat, time.Second, time.Second, 3*Beat
	s.HostRate = 0 // All the sites share one host.
	for _, adjust := range o.Adjust {
		adjust(&s)
	}
	return s
}

// guardHandler keeps all but the pretend sites waiting until the demo is filled. It also
// turns away a web page that has pointed a name of its own at this machine.
func (d *Demo) guardHandler(serving context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !outbound.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "The demo answers only at "+d.URL+".", http.StatusMisdirectedRequest)
			return
		}
		if r.UserAgent() != pretend.UserAgent {
			select {
			case <-d.filled:
			case <-serving.Done():
				http.Error(w, "The demo is stopping.", http.StatusServiceUnavailable)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func (d *Demo) now(ctx context.Context) (time.Time, error) { return master.Now(ctx, d.Pool) }

// Work runs the daemon's background work and the sites' fetches until ctx ends.
func (d *Demo) Work(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.Daemon.Work(ctx) })
	group.Go(func() error {
		for beats := time.Tick(Beat); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-beats:
			}
			if err := d.Sites.Fetch(ctx); err != nil && ctx.Err() == nil {
				d.Log.Warn("the pretend sites cannot fetch", "error", err)
			}
		}
	})
	return group.Wait()
}

// Close stops serving and disconnects. Work must have returned.
func (d *Demo) Close() error {
	d.Sites.Close()
	d.stopServing()
	return errors.Join(d.servers.Wait(), d.Daemon.Close())
}
