//go:build linux || darwin

package private

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	port       = "5432"
	socketName = ".s.PGSQL." + port
	// The server works in its data folder, so this stays short wherever that is.
	serverSocketDir = "../socket"
	// On macOS. Linux allows four bytes more.
	maxSocketPath = 103
	// Not TMPDIR, which may be too long itself.
	shortcutPrefix = "/tmp/nightbook-socket-"
)

// linkSocketDir gives clients a name for the socket's folder. If the real one
// is too long for a socket, or has a comma, which separates hosts in a URL,
// that is a symbolic link. The link admits nobody whom the folder keeps out.
func (c *cluster) linkSocketDir() error {
	if err := c.unlinkSocketDir(); err != nil {
		return err
	}
	c.socketDir = c.path("socket")
	if len(filepath.Join(c.socketDir, socketName)) <= maxSocketPath && !strings.Contains(c.socketDir, ",") {
		return nil
	}
	c.socketDir = shortcutPrefix + rand.Text()
	if err := os.Symlink(c.socketDir, c.shortcutRecord()); err != nil {
		return err
	}
	if err := os.Symlink(c.path("socket"), c.socketDir); err != nil {
		return fmt.Errorf("%w: make /tmp writable, or choose a NIGHTBOOK_DATA_DIR with a short, plain path", err)
	}
	return nil
}

// unlinkSocketDir removes the link that this daemon or a killed one made.
func (c *cluster) unlinkSocketDir() error {
	shortcut, err := os.Readlink(c.shortcutRecord())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A copy of a live data folder carries a record of a link that is not its own.
	if target, _ := os.Readlink(shortcut); target == c.path("socket") {
		_ = os.Remove(shortcut) // A leftover link does no harm.
	}
	return os.Remove(c.shortcutRecord())
}

func (c *cluster) shortcutRecord() string { return filepath.Join(c.home, "shortcut") }
