//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	pollEvery = 10 * time.Millisecond
	// A daemon that has just been killed holds its lock for a moment longer.
	homeLockWait = time.Second
	// Long enough for a server to write its last checkpoint.
	shutdownWait = time.Minute
)

var errLocked = errors.New("locked by another process")

// lockHome keeps other daemons out until the file is closed or this one dies.
func lockHome(ctx context.Context, home string) (*os.File, error) {
	lock, err := lockFolder(ctx, home, homeLockWait, func() {})
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another nightbook is using the data folder %s: stop it, or set NIGHTBOOK_DATA_DIR "+
			"to another folder; daemons that share a calendar need NIGHTBOOK_DATABASE_URL", filepath.Dir(home))
	}
	return lock, err
}

// lockCluster waits until no server process is left, stopping a server that
// has outlived its daemon.
//
// Every server process inherits this lock, so the kernel releases it exactly
// when the last of them ends. A process id alone could not tell us that: it may
// have been reused since.
func (c *cluster) lockCluster(ctx context.Context) (*os.File, error) {
	signalled := false
	lock, err := lockFolder(ctx, c.path(), shutdownWait, func() {
		if signalled {
			return
		}
		if left := c.readPIDFile(); left.ours && c.answers(ctx) {
			c.Log.Warn("stopping a private database that an earlier daemon left running", "pid", left.pid)
			signalled = syscall.Kill(left.pid, fastShutdown) == nil
		}
	})
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("PostgreSQL processes from an earlier run are still using %s: end them and start again", c.path())
	}
	if err != nil {
		return nil, err
	}
	// PostgreSQL would refuse to start if the id in these files had been reused.
	// A server that somebody started by hand holds no lock, so its files stay.
	if c.readPIDFile().ours {
		err = errors.Join(os.RemoveAll(c.path("socket", socketName+".lock")), os.Remove(c.pidFilePath()))
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
	}
	return lock, nil
}

// answers reports whether a postmaster is listening on our socket.
func (c *cluster) answers(ctx context.Context) bool {
	dialer := net.Dialer{Timeout: time.Second}
	conn, err := dialer.DialContext(ctx, "unix", filepath.Join(c.socketDir, socketName))
	return err == nil && conn.Close() == nil
}

// lockFolder calls busy after each failed try, and gives up with errLocked.
func lockFolder(ctx context.Context, path string, patience time.Duration, busy func()) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); ; {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return folder, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			err = fmt.Errorf("lock %s: %w", path, err)
		case time.Now().After(deadline):
			err = errLocked
		default:
			busy()
			err = pause(ctx, pollEvery)
		}
		if err != nil {
			return nil, errors.Join(err, folder.Close())
		}
	}
}
