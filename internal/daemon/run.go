package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/infra/jobs"
)

// drainTime is how long requests in flight may go on after a signal.
const drainTime = 5 * time.Second

// Run serves and works until ctx ends or one of the two fails.
func (d *Daemon) Run(ctx context.Context, listener net.Listener) error {
	d.Log.Info("serving", "address", listener.Addr().String(), "public_url", d.Settings.PublicURL, "version", Version())
	defer d.Log.Info("stopped")
	defer runtime.KeepAlive(tuneCollector())
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return Serve(ctx, listener, d.Handler(), d.Log) })
	group.Go(func() error { return d.Work(ctx) })
	return group.Wait()
}

// Work polls, pushes and runs the periodic jobs until ctx ends.
func (d *Daemon) Work(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		d.Scheduler().Run(ctx)
		return nil
	})
	group.Go(func() error {
		d.Sender().Run(ctx)
		return nil
	})
	group.Go(func() error { return jobs.Run(ctx, d.Pool, d.Log, d.Jobs()...) })
	return group.Wait()
}

// Serve answers requests until ctx ends, and then lets those in flight finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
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
	return group.Wait()
}
