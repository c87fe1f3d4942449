//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// turnWait is how long to wait for a command that is running the server.
const turnWait = 10 * time.Minute

// Attach reaches an existing database for a command. It joins the server of a
// running daemon, which Stop then leaves alone. With no daemon it runs the server
// itself, and daemons and other commands wait until Stop.
func Attach(ctx context.Context, opts Options) (*Server, error) {
	c, err := clusterIn(opts.withDefaults())
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(c.passwordFile()); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no database in %s: set NIGHTBOOK_DATA_DIR or NIGHTBOOK_DATABASE_URL as the daemon has it", opts.Dir)
	} else if err != nil {
		return nil, fmt.Errorf("%w: run this as the daemon's user", err)
	}
	turn, err := c.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	url, err := c.awaitDaemon(ctx)
	if err != nil {
		return nil, errors.Join(err, turn.Close())
	} else if url != "" {
		return &Server{url: url, stop: func() error { return nil }}, turn.Close()
	}
	if err := c.open(ctx); err != nil {
		return nil, errors.Join(err, turn.Close())
	}
	server, err := c.start(ctx)
	if err != nil {
		return nil, errors.Join(err, turn.Close())
	}
	return &Server{url: server.url, stop: sync.OnceValue(func() error { return errors.Join(server.Stop(), turn.Close()) })}, nil
}

// takeTurn keeps others from opening the folder until the file is closed. A daemon
// has its turn only while it opens the folder; a command, until it closes it.
// So whoever has the turn knows that a locked home is a daemon's.
func (c *cluster) takeTurn(ctx context.Context) (*os.File, error) {
	if err := os.MkdirAll(c.path("socket"), 0o700); err != nil {
		return nil, fmt.Errorf("%w: set NIGHTBOOK_DATA_DIR to a folder that this user can write to", err)
	}
	turn, err := lockFolder(ctx, c.path("socket"), turnWait, func() {})
	if errors.Is(err, errLocked) {
		err = fmt.Errorf("a nightbook command is still using the data folder %s", filepath.Dir(c.home))
	}
	return turn, err
}

// awaitDaemon returns the URL of a daemon's server once that is up, or "" once
// there is no daemon and this user may take its place.
func (c *cluster) awaitDaemon(ctx context.Context) (string, error) {
	for deadline := time.Now().Add(shutdownWait); time.Now().Before(deadline); {
		lock, err := lockFolder(ctx, c.home, 0, func() {})
		if err == nil {
			return "", errors.Join(c.checkOwner(), lock.Close())
		}
		if !errors.Is(err, errLocked) {
			return "", err
		}
		if c.socketDir, err = os.Readlink(c.shortcutRecord()); err != nil {
			c.socketDir = c.path("socket")
		}
		if c.readPIDFile().ready && c.answers(ctx) {
			password, err := os.ReadFile(c.passwordFile())
			return connectionURL(c.socketDir, strings.TrimSpace(string(password))), err
		}
		if err := pause(ctx, pollEvery); err != nil {
			return "", err
		}
	}
	return "", errors.New("the daemon is running, but its database does not answer: see its log")
}
