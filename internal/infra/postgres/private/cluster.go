//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// cluster is a data folder that this daemon has locked, with what it takes to
// run a server there.
type cluster struct {
	Options
	home      string   // Absolute path of the postgres folder.
	homeLock  *os.File // Held until close.
	account   account
	binDir    string
	password  string
	socketDir string // As clients name it.
}

// openCluster locks the folder and creates whatever it lacks.
func openCluster(ctx context.Context, opts Options) (*cluster, error) {
	c, err := clusterIn(opts)
	if err != nil {
		return nil, err
	}
	if err := c.checkOwner(); err != nil {
		return nil, err
	}
	turn, err := c.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	return c, c.open(ctx)
}

// clusterIn names the folder, and touches nothing.
func clusterIn(opts Options) (*cluster, error) {
	if opts.Dir == "" {
		return nil, errors.New("there is no data folder: set NIGHTBOOK_DATA_DIR")
	}
	home, err := filepath.Abs(filepath.Join(opts.Dir, "postgres"))
	return &cluster{Options: opts, home: home}, err
}

// checkOwner keeps root from running a server in another user's folder. The files
// would go to a third account, and that user's daemon could no longer start.
func (c *cluster) checkOwner() error {
	folder := c.home
	info, err := os.Stat(folder)
	if err != nil {
		folder = filepath.Dir(folder)
		info, err = os.Stat(folder)
	}
	if err != nil || os.Geteuid() != 0 {
		return nil //nolint:nilerr // It is yet to be made, or the system itself will refuse.
	}
	if owner := info.Sys().(*syscall.Stat_t).Uid; owner != 0 {
		return fmt.Errorf("%s belongs to another user: run this as that user, as in sudo -u '#%d' nightbook", folder, owner)
	}
	return nil
}

func (c *cluster) open(ctx context.Context) (err error) {
	if c.account, err = serverAccount(); err != nil {
		return err
	}
	if c.homeLock, err = lockHome(ctx, c.home); err != nil {
		return err
	}
	if err := c.prepare(ctx); err != nil {
		return errors.Join(err, c.close())
	}
	return nil
}

func (c *cluster) prepare(ctx context.Context) error {
	// A copy or a restore may have left the folder open to others.
	if err := c.homeLock.Chmod(0o700); err != nil {
		return err
	}
	if err := c.linkSocketDir(); err != nil {
		return err
	}
	major, err := c.dataMajor()
	if err != nil {
		return err
	}
	if c.binDir, err = c.findBinaries(ctx, major); err != nil {
		return err
	}
	if err := c.account.own(c.path()); err != nil {
		return fmt.Errorf("hand the database's files to the account %q: %w", c.account.name, err)
	}
	if major == anyMajor {
		if err := c.create(ctx); err != nil {
			return err
		}
	}
	return c.loadPassword(ctx)
}

func (c *cluster) close() error {
	return errors.Join(c.unlinkSocketDir(), c.homeLock.Close())
}

// path names a file in the cluster folder as the daemon sees it.
func (c *cluster) path(names ...string) string {
	return filepath.Join(c.home, "cluster", filepath.Join(names...))
}

// dataMajor returns the major version that wrote the data, or anyMajor if
// there is no data yet.
func (c *cluster) dataMajor() (int, error) {
	if _, err := os.Lstat(c.path("data")); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	text, err := os.ReadFile(c.path("data", "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("the database is damaged (%w): restore it from a backup", err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("the database is damaged (%s holds no version): restore it from a backup", c.path("data", "PG_VERSION"))
	}
	return major, nil
}
