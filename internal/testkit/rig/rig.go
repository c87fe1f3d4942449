//go:build linux

// Package rig runs an installation as an operator would: the built program as
// processes of their own, on a PostgreSQL that flushes its commits. The
// benchmark and the fault tests stand on it.
package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/postgres/private"
	"nightbook/internal/infra/secret"
)

// Rig is a database, and what it takes to run daemons on it.
type Rig struct {
	Pool *pgxpool.Pool // A superuser's.
	URL  string
	Box  *secret.Box // With the daemons' key.

	dir, program string
	server       *private.Server
	ahead        time.Duration
}

// Build compiles nightbook into dir, and returns the program's path.
func Build(ctx context.Context, dir string) (string, error) {
	program := filepath.Join(dir, "nightbook")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "nightbook/cmd/nightbook").CombinedOutput(); err != nil { //nolint:gosec // Our own path.
		return "", fmt.Errorf("build nightbook: %w\n%s", err, out)
	}
	return program, nil
}

// Open starts the database in dir, making it if it is missing. Until [Rig.Harden]
// it flushes nothing, so that it fills quickly. The caller must Close.
func Open(ctx context.Context, program, dir string) (*Rig, error) {
	key, err := secret.LoadOrCreate(filepath.Join(dir, "secret.key"))
	if err != nil {
		return nil, err
	}
	r := &Rig{Box: secret.New(key), dir: dir, program: program}
	if err = r.connect(ctx, true); err == nil {
		err = postgres.Migrate(ctx, r.Pool)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Rig) connect(ctx context.Context, throwaway bool) (err error) {
	if r.server, err = private.Start(ctx, private.Options{Dir: r.dir, Progress: os.Stderr, Throwaway: throwaway}); err != nil {
		return err
	}
	r.URL = r.server.URL()
	r.Pool, err = postgres.Open(ctx, r.URL)
	return err
}

// Harden restarts the database as an installation runs it, with durable commits.
func (r *Rig) Harden(ctx context.Context) error {
	if _, err := r.Pool.Exec(ctx, `CHECKPOINT`); err != nil {
		return err
	}
	if err := r.Close(); err != nil {
		return err
	}
	return r.connect(ctx, false)
}

// Close stops the database.
func (r *Rig) Close() error {
	if r.Pool != nil {
		r.Pool.Close()
	}
	if r.server == nil {
		return nil
	}
	return r.server.Stop()
}

// Skip moves the SQL clock, which goes on running from there.
func (r *Rig) Skip(ctx context.Context, d time.Duration) error {
	now := "statement_timestamp()"
	if r.ahead += d; r.ahead != 0 {
		now += fmt.Sprintf(" + interval '%d microseconds'", r.ahead.Microseconds())
	}
	_, err := r.Pool.Exec(ctx, `CREATE OR REPLACE FUNCTION nightbook_now() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE AS $$SELECT `+now+`$$`)
	return err
}

// Postmaster returns the database's first process. One that ends is started again.
func (r *Rig) Postmaster() (Process, error) {
	text, err := os.ReadFile(filepath.Join(r.dir, "postgres", "cluster", "data", "postmaster.pid"))
	if err != nil {
		return 0, err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	return Process(pid), err
}

// Await returns once the query answers true, asking again through any errors.
func (r *Rig) Await(ctx context.Context, patience time.Duration, query string, args ...any) error {
	return Eventually(ctx, patience, func() error {
		var holds bool
		if err := r.Pool.QueryRow(ctx, query, args...).Scan(&holds); err != nil {
			return err
		}
		if !holds {
			return fmt.Errorf("still false: %s", query)
		}
		return nil
	})
}

// Eventually calls try until it succeeds, and returns its last error if that takes too long.
func Eventually(ctx context.Context, patience time.Duration, try func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
