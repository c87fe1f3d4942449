// Package daemon puts an installation together from its settings, for the
// commands that run one and for those that only need it open.
package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/configs"
	"nightbook/internal/app"
	"nightbook/internal/infra/outbound"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/postgres/private"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
	"nightbook/internal/web"
	"nightbook/reconcile/rescue"
)

// Options are what the settings do not say.
type Options struct {
	Log *slog.Logger
	// Progress shows a download of PostgreSQL to a person. Nil shows nothing.
	Progress io.Writer
	// LoopbackOnly keeps every outgoing request on this machine.
	LoopbackOnly bool
}

// Daemon is an open installation. It does nothing by itself until Run.
type Daemon struct {
	// Settings has SecretKey and DatabaseURL filled in, and BackupDir if it has a default.
	Settings settings.Settings
	Pool     *pgxpool.Pool
	App      *app.App
	Log      *slog.Logger
	// Demo adds the demo's pages to Handler. Only the demo sets it.
	Demo web.Demo

	services    app.Config
	feeds       *feed.Service
	moreDrivers func(channels.Env) []channels.Driver
	database    *private.Server // Nil if the settings name a database.
	keyFound    bool            // The secret key came from KeyFile.
	alone       bool            // Nobody else was connected to the database when Attach joined it.
}

// Open reads the data files and the secret key, starts the private database
// unless the settings name another, and migrates it. The caller must Close.
func Open(ctx context.Context, s settings.Settings, opts Options) (*Daemon, error) {
	d := &Daemon{Settings: s, Log: opts.Log}
	if err := d.open(ctx, opts, d.create); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err := installation.RecordURL(ctx, d.Pool, d.Settings.PublicURL); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err := d.feeds.StoreFetchIntervals(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// open makes the App, once reach has found the secret key and the database.
func (d *Daemon) open(ctx context.Context, opts Options, reach func(context.Context, Options) error) error {
	s := &d.Settings
	if s.BackupDir == "" && s.DatabaseURL == "" {
		s.BackupDir = filepath.Join(s.DataDir, "backups")
	}
	sites, err := LoadSites(s.SitesFile)
	if err != nil {
		return err
	}
	playbooks, err := loadData(s.PlaybooksFile, configs.Playbooks, rescue.ParsePlaybooks)
	if err != nil {
		return err
	}
	layouts, err := loadLayouts(s.LayoutsFile, sites)
	if err != nil {
		return err
	}
	if err := reach(ctx, opts); err != nil {
		return err
	}
	client := outbound.New(outbound.Options{Allow: s.AllowNetworks, LoopbackOnly: opts.LoopbackOnly, UserAgent: UserAgent()})
	err = d.wire(ctx, client, sites, playbooks, layouts)
	if errors.Is(err, secret.ErrWrongKey) {
		return d.wrongKey("the database")
	}
	return err
}

// create makes whatever the installation lacks.
func (d *Daemon) create(ctx context.Context, opts Options) error {
	if err := d.connect(ctx, opts, private.Start); err != nil {
		return err
	}
	if err := d.checkEncoding(ctx); err != nil {
		return err
	}
	if err := postgres.Migrate(ctx, d.Pool); err != nil {
		return err
	}
	var used bool
	if err := d.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM installation)`).Scan(&used); err != nil {
		return err
	}
	if used {
		return d.readKey("the database")
	}
	return d.readOrMakeKey()
}

func (d *Daemon) connect(ctx context.Context, opts Options, start func(context.Context, private.Options) (*private.Server, error)) (err error) {
	s := &d.Settings
	if s.DatabaseURL == "" {
		if d.database, err = start(ctx, private.Options{Dir: s.DataDir, Log: d.Log, Progress: opts.Progress}); err != nil {
			return err
		}
		s.DatabaseURL = d.database.URL()
	}
	d.Pool, err = postgres.Open(ctx, s.DatabaseURL)
	return err
}

// Close disconnects, and stops the private database if it was started here.
func (d *Daemon) Close() error {
	if d.Pool != nil {
		d.Pool.Close()
	}
	if d.database == nil {
		return nil
	}
	return d.database.Stop()
}

// NewLogger returns the logger that the settings ask for.
func NewLogger(s settings.Settings, w io.Writer) *slog.Logger {
	opts := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}
