package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master"
)

// The names of backups, as layouts of a time in UTC. They differ so that
// retention never takes one that a person made.
const (
	ManualName    = "nightbook-20060102T150405Z.zip"
	scheduledName = "nightbook-scheduled-20060102T150405Z.zip"
)

// Folder is where scheduled backups go.
type Folder struct {
	Path string
	Keep int // How many; zero is all.
}

// Add saves a backup, and only then deletes the oldest beyond Keep.
func (f Folder) Add(ctx context.Context, pool *pgxpool.Pool) error {
	now, err := master.Now(ctx, pool)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.Path)
	if err != nil {
		return err
	}
	var older []string // Oldest first.
	for _, e := range entries {
		stem, _, _ := strings.Cut(e.Name(), ".")
		if _, err := time.Parse(scheduledName, stem+".zip"); err != nil {
			continue
		}
		if path := filepath.Join(f.Path, e.Name()); e.Name() == stem+".zip" {
			older = append(older, path)
		} else if strings.HasSuffix(path, draftSuffix) {
			_ = os.Remove(path) // It only takes up room.
		}
	}
	saved, err := Save(ctx, pool, filepath.Join(f.Path, now.UTC().Format(scheduledName)))
	// A daemon that has started afresh on a lost database must not push out the backups of it.
	if err != nil || f.Keep == 0 || saved.Rows("properties") == 0 {
		return err
	}
	for _, path := range older[:max(0, len(older)+1-f.Keep)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
