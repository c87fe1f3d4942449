//go:build linux || darwin

package private

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	role     = "nightbook"
	database = "nightbook"
)

// create builds the database under another name and renames it when it is
// whole, so that an interrupted attempt is never taken for data.
func (c *cluster) create(ctx context.Context) error {
	const draft = "data.new"
	c.Log.Info("creating the private database", "folder", c.home)
	if err := os.RemoveAll(c.passwordFile()); err != nil {
		return err
	}
	if err := c.initdb(ctx, draft); err != nil {
		return err
	}
	// A superuser can run programs and read files, which the daemon has no need of.
	rights := "CREATEDB"
	if c.Throwaway {
		rights = "SUPERUSER"
	}
	err := c.runSQL(ctx, draft,
		"CREATE ROLE "+role+" LOGIN "+rights,
		"CREATE DATABASE "+database+" OWNER "+role)
	if err != nil {
		return err
	}
	if err := os.Rename(c.path(draft), c.path("data")); err != nil {
		return err
	}
	return c.sync(c.path(), c.home, filepath.Dir(c.home))
}

func (c *cluster) initdb(ctx context.Context, name string) error {
	args := []string{
		"--pgdata", c.account.reach(c.path(), name),
		"--username=postgres", "--auth=reject",
		"--encoding=UTF8", "--locale=C", "--data-checksums",
	}
	if c.Throwaway {
		args = append(args, "--no-sync")
	}
	// Sorting by bytes keeps indexes valid across system upgrades, but lower()
	// needs a Unicode locale, and systems differ in which they have.
	var err error
	for _, ctype := range []string{"C.UTF-8", "en_US.UTF-8", "C"} {
		if err := c.removeWhenIdle(ctx, name); err != nil {
			return err
		}
		err = c.run(ctx, "", "initdb", append(args, "--lc-ctype="+ctype)...)
		if err == nil || !strings.Contains(err.Error(), "invalid locale") {
			break
		}
	}
	if err != nil {
		return err
	}
	// No other role has a way in, the superuser included.
	rules := c.path(name, "pg_hba.conf")
	if err := os.WriteFile(rules, []byte("local all "+role+" scram-sha-256\n"), 0o600); err != nil {
		return err
	}
	return c.sync(rules)
}

// removeWhenIdle outwaits an initdb that a killed daemon left writing there.
func (c *cluster) removeWhenIdle(ctx context.Context, name string) error {
	lock, err := c.lockCluster(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return os.RemoveAll(c.path(name))
}

func (c *cluster) passwordFile() string { return filepath.Join(c.home, "password") }

// loadPassword reads the role's password, and sets a new one if it is missing.
func (c *cluster) loadPassword(ctx context.Context) error {
	saved, err := os.ReadFile(c.passwordFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.password = strings.TrimSpace(string(saved)); c.password != "" {
		return nil
	}
	c.password = rand.Text()
	if err := c.runSQL(ctx, "data", "ALTER ROLE "+role+" PASSWORD '"+c.password+"'"); err != nil {
		return err
	}
	if err := os.WriteFile(c.passwordFile(), []byte(c.password+"\n"), 0o600); err != nil {
		return err
	}
	return c.sync(c.passwordFile(), c.home)
}

// runSQL runs one-line statements as the superuser while the server is down.
func (c *cluster) runSQL(ctx context.Context, name string, statements ...string) error {
	args := append([]string{"--single"}, c.serverArgs(name)...)
	return c.run(ctx, strings.Join(statements, "\n")+"\n", "postgres", append(args, "-c", "exit_on_error=on", "postgres")...)
}

// sync flushes files and folders to disk.
func (c *cluster) sync(paths ...string) error {
	if c.Throwaway {
		return nil
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return fmt.Errorf("flush to disk: %w", err)
		}
	}
	return nil
}
