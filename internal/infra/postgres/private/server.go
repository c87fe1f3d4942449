//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	firstRestartWait = 100 * time.Millisecond
	maxRestartWait   = 15 * time.Second
)

// Server is a running private PostgreSQL.
type Server struct {
	url  string
	stop func() error
}

// Start creates the database if it is missing, and returns once it accepts
// connections. A server left behind by a killed daemon is stopped first; a
// folder that a live daemon is using is refused.
//
// The context bounds only the start. From then until Stop, the server is
// restarted whenever it dies.
func Start(ctx context.Context, opts Options) (*Server, error) {
	c, err := openCluster(ctx, opts.withDefaults())
	if err != nil {
		return nil, fmt.Errorf("start the private database: %w", err)
	}
	return c.start(ctx)
}

// start runs the server of an open cluster, which it closes in the end.
func (c *cluster) start(ctx context.Context) (*Server, error) {
	running, err := c.startPostmaster(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the private database: %w", errors.Join(err, c.close()))
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- supervise(ctx, c, running) }()
	return &Server{
		url: connectionURL(c.socketDir, c.password),
		stop: sync.OnceValue(func() error {
			cancel()
			return errors.Join(<-stopped, c.close())
		}),
	}, nil
}

func (o Options) withDefaults() Options {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o
}

// URL returns the address to connect to. It contains the password.
func (s *Server) URL() string { return s.url }

// Stop shuts the server down, ending any open sessions, and frees the data
// folder for another daemon. It may be called more than once.
func (s *Server) Stop() error { return s.stop() }

// supervise keeps a postmaster running until ctx ends, and then stops it.
func supervise(ctx context.Context, c *cluster, running *process) error {
	for {
		select {
		case <-ctx.Done():
			return c.stopPostmaster(running)
		case <-running.exited:
			c.Log.Error("the private database stopped; restarting it", "error", running.failure())
		}
		if running = restart(ctx, c); running == nil {
			return nil
		}
	}
}

// restart tries until the server is up. It returns nil if ctx ends first.
func restart(ctx context.Context, c *cluster) *process {
	for wait := firstRestartWait; pause(ctx, wait) == nil; wait = min(2*wait, maxRestartWait) {
		running, err := c.startPostmaster(ctx)
		if err == nil {
			c.Log.Info("the private database is running again")
			return running
		}
		if ctx.Err() == nil {
			c.Log.Error("the private database did not restart; trying again", "error", err)
		}
	}
	return nil
}

func connectionURL(socketDir, password string) string {
	// psql reads + literally. The port names the socket file, so PGPORT must not apply.
	host := strings.ReplaceAll(url.QueryEscape(socketDir), "+", "%20")
	return fmt.Sprintf("postgres://%s:%s@/%s?host=%s&port=%s&sslmode=disable", role, password, database, host, port)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
