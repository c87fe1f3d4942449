package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/secret"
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

// Add saves a backup, and only then deletes this installation's oldest beyond Keep.
// So a daemon that has started afresh on a lost database never pushes out the backups of it.
// The manifest is that of the new backup, even if an old one could not be deleted.
func (f Folder) Add(ctx context.Context, pool *pgxpool.Pool, box *secret.Box) (Manifest, error) {
	var now time.Time
	if err := pool.QueryRow(ctx, `SELECT nightbook_now()`).Scan(&now); err != nil {
		return Manifest{}, err
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return Manifest{}, err
	}
	older, drafts, err := f.list()
	if err != nil {
		return Manifest{}, err
	}
	for _, path := range drafts {
		_ = os.Remove(path) // It only takes up room.
	}
	saved, err := Save(ctx, pool, box, filepath.Join(f.Path, now.UTC().Format(scheduledName)))
	if err != nil || f.Keep == 0 {
		return saved, err
	}
	older = slices.DeleteFunc(older, func(b Kept) bool { return b.Installation != saved.Installation })
	for _, b := range older[:max(0, len(older)+1-f.Keep)] {
		err = errors.Join(err, os.Remove(b.Path))
	}
	return saved, err
}

// Stray returns the folder's newest backup that has properties and is of another
// installation than the pool's, or nil. That one's database may have been lost.
func (f Folder) Stray(ctx context.Context, pool *pgxpool.Pool) (*Kept, error) {
	var ours string
	if err := pool.QueryRow(ctx, `SELECT id::text FROM installation`).Scan(&ours); err != nil {
		return nil, err
	}
	all, _, _ := f.list() // The scheduled job reports a folder that cannot be read.
	for _, b := range slices.Backward(all) {
		if b.Installation != ours && b.Rows("properties") > 0 {
			return &b, nil
		}
	}
	return nil, nil //nolint:nilnil // There usually is none.
}

// Unencrypted returns the folder's backups, scheduled or not, that an earlier nightbook wrote in clear.
func (f Folder) Unencrypted() (paths []string) {
	entries, _ := os.ReadDir(f.Path) // The scheduled job reports a folder that cannot be read.
	for _, e := range entries {
		if !e.Type().IsRegular() {
			continue
		}
		path := filepath.Join(f.Path, e.Name())
		file, err := peek(path)
		if err != nil {
			continue
		}
		if !file.Encrypted() {
			paths = append(paths, path)
		}
		_ = file.Close() // It was only read.
	}
	return paths
}

// Kept is a scheduled backup.
type Kept struct {
	Manifest

	Path string
}

// list returns the scheduled backups, oldest first, and those left unfinished. It
// passes over one whose manifest cannot be read, which must not count as a backup.
func (f Folder) list() (kept []Kept, drafts []string, err error) {
	entries, err := os.ReadDir(f.Path)
	for _, e := range entries {
		stem, _, _ := strings.Cut(e.Name(), ".")
		if _, err := time.Parse(scheduledName, stem+".zip"); err != nil {
			continue
		}
		path := filepath.Join(f.Path, e.Name())
		if strings.HasSuffix(path, draftSuffix) {
			drafts = append(drafts, path)
		} else if e.Name() != stem+".zip" {
			continue
		} else if file, err := peek(path); err == nil {
			kept = append(kept, Kept{file.Manifest, path})
			_ = file.Close() // It was only read.
		}
	}
	return kept, drafts, err
}
