// Package scratch provides throwaway databases whose clock can be set, for
// tests, simulations and the demo.
package scratch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/postgres/private"
)

// Cluster is a PostgreSQL server in a temporary folder. It is safe for
// concurrent use.
type Cluster struct {
	dir      string
	server   *private.Server
	url      *url.URL
	admin    *pgxpool.Pool
	created  atomic.Int64
	template string // The migrated database that others are copied from.
}

// Start runs a server and migrates the template that its databases are copied
// from. If PostgreSQL has to be downloaded, progress goes to standard error.
func Start(ctx context.Context) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "nightbook-scratch-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// With runs a command's work on a cluster of its own, until it is done or interrupted.
func With(work func(context.Context, *Cluster) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	return work(ctx, cluster)
}

func (c *Cluster) start(ctx context.Context) (err error) {
	c.server, err = private.Start(ctx, private.Options{Dir: c.dir, Progress: os.Stderr, Throwaway: true})
	if err != nil {
		return err
	}
	return c.connect(ctx, c.server.URL())
}

// Join returns the cluster that another process started, given its [Cluster.URL].
func Join(ctx context.Context, address string) (*Cluster, error) {
	c := &Cluster{}
	if err := c.connect(ctx, address); err != nil {
		return nil, err
	}
	return c, nil
}

// URL is how another process can [Join] the cluster.
func (c *Cluster) URL() string { return c.url.String() }

func (c *Cluster) connect(ctx context.Context, address string) (err error) {
	if c.url, err = url.Parse(address); err != nil {
		return err
	}
	if c.admin, err = postgres.Open(ctx, address); err != nil {
		return err
	}
	return c.ensureTemplate(ctx)
}

// Stop ends the server and deletes all its databases. A cluster that was joined is only left.
func (c *Cluster) Stop() error {
	if c.admin != nil {
		c.admin.Close()
	}
	var err error
	if c.server != nil {
		err = c.server.Stop()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// NewDatabase returns a migrated database. Its clock follows real time until
// it is set.
func (c *Cluster) NewDatabase(ctx context.Context) (*Database, error) {
	return c.create(ctx, c.nextName(), c.template)
}

// NewEmptyDatabase returns a database with no schema, and so no clock to set.
func (c *Cluster) NewEmptyDatabase(ctx context.Context) (*Database, error) {
	return c.create(ctx, c.nextName(), "template0")
}

// NewEncodedDatabase is [Cluster.NewEmptyDatabase] in another encoding than UTF8.
func (c *Cluster) NewEncodedDatabase(ctx context.Context, encoding string) (*Database, error) {
	return c.create(ctx, c.nextName(), "template0 LOCALE 'C' ENCODING "+encoding)
}

func (c *Cluster) nextName() string {
	return fmt.Sprintf("scratch_%d_%d", os.Getpid(), c.created.Add(1))
}

func (c *Cluster) create(ctx context.Context, name, template string) (*Database, error) {
	if _, err := c.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		return nil, fmt.Errorf("create a scratch database: %w", err)
	}
	address := *c.url
	address.Path = "/" + name
	pool, err := postgres.Open(ctx, address.String())
	if err != nil {
		return nil, err
	}
	return &Database{Pool: pool, URL: address.String(), name: name, admin: c.admin}, nil
}
