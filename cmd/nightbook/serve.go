package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"nightbook/configs"
	"nightbook/internal/api"
	"nightbook/internal/app"
	"nightbook/internal/jobs"
	"nightbook/internal/outbound"
	"nightbook/internal/postgres"
	"nightbook/internal/postgres/private"
	"nightbook/internal/secret"
	"nightbook/internal/settings"
	"nightbook/reconcile/rescue"
)

// drainTime is how long requests in flight may go on after a signal.
const drainTime = 5 * time.Second

type serveCommand struct {
	settings.Settings
}

// Run serves until ctx ends.
func (cmd *serveCommand) Run(ctx context.Context, c console) error {
	err := serve(ctx, cmd.Settings, c)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil // Stopped while starting.
	}
	return err
}

func serve(ctx context.Context, s settings.Settings, c console) (err error) {
	log := newLogger(s, c.err)
	sites, err := loadSites(s.SitesFile)
	if err != nil {
		return err
	}
	playbooks, err := loadData(s.PlaybooksFile, configs.Playbooks, rescue.ParsePlaybooks)
	if err != nil {
		return err
	}
	// Listening comes first, so that a taken port is reported before anything is made.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; set NIGHTBOOK_LISTEN to another address", err)
	}
	defer listener.Close()
	if s.PublicURL == "" {
		s.PublicURL = localURL(s.Listen, listener)
	}
	if s.SecretKey.IsZero() {
		if s.SecretKey, err = secret.LoadOrCreate(filepath.Join(s.DataDir, "secret.key")); err != nil {
			return err
		}
	}
	if s.DatabaseURL == "" {
		server, startErr := private.Start(ctx, private.Options{Dir: s.DataDir, Log: log, Progress: c.err})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		s.DatabaseURL = server.URL()
	}
	pool, err := postgres.Open(ctx, s.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := postgres.Migrate(ctx, pool); err != nil {
		return err
	}
	client := outbound.New(outbound.Options{Allow: s.AllowNetworks, UserAgent: userAgent()})
	a, err := app.New(ctx, app.Config{Settings: s, Pool: pool, Client: client, Sites: sites, Playbooks: playbooks, Log: log})
	if err != nil {
		return err
	}
	if err := greet(ctx, a, s, localURL(s.Listen, listener), c.out); err != nil {
		return err
	}
	log.Info("serving", "address", listener.Addr().String(), "public_url", s.PublicURL, "version", version())
	defer log.Info("stopped")
	return work(ctx, a, pool, listener, api.Options{Log: log, Rate: s.APIRate, Version: version()})
}

// work serves, polls, pushes and runs the periodic jobs until ctx ends or one of them fails.
func work(ctx context.Context, a *app.App, pool *pgxpool.Pool, listener net.Listener, opts api.Options) error {
	server := &http.Server{
		Handler: api.New(a, opts), ErrorLog: slog.NewLogLogger(opts.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		if server.Shutdown(drain) != nil {
			return server.Close()
		}
		return nil
	})
	group.Go(func() error {
		a.Scheduler().Run(ctx)
		return nil
	})
	group.Go(func() error {
		a.Sender().Run(ctx)
		return nil
	})
	group.Go(func() error { return jobs.Run(ctx, pool, opts.Log, a.Jobs()...) })
	return group.Wait()
}

// greet says where the daemon is and, if nobody could get in yet, how to.
func greet(ctx context.Context, a *app.App, s settings.Settings, address string, out io.Writer) error {
	token, err := a.FirstToken(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "nightbook is at %s\n", address)
	switch {
	case token != "":
		fmt.Fprintf(out, "\nThis is your operator token. It is shown only once.\n\n    export TOKEN=%s\n"+
			"    curl -H \"Authorization: Bearer $TOKEN\" %s/v1/me\n\n", token, address)
	case s.AdminToken != "":
		fmt.Fprintln(out, "Use NIGHTBOOK_ADMIN_TOKEN as your bearer token.")
	default:
		fmt.Fprintln(out, "If you have lost your token, start with NIGHTBOOK_ADMIN_TOKEN set to a new one.")
	}
	return nil
}

// localURL is the address served on, in a form that this machine can reach.
func localURL(listen string, listener net.Listener) string {
	host, _, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
}

func newLogger(s settings.Settings, w io.Writer) *slog.Logger {
	opts := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}
