package daemon

import (
	"context"

	"nightbook/internal/infra/backup"
	"nightbook/internal/installation"
)

// Status returns the figures of the whole installation.
func (d *Daemon) Status(ctx context.Context) (installation.Status, error) {
	return installation.ReadStatus(ctx, d.Pool, d.Settings.PollEvery, d.Jobs())
}

// AtWork reports whether some daemon is doing the periodic work. The status alone
// would say so for half a minute after the last had stopped.
func (d *Daemon) AtWork(s installation.Status) bool { return !d.alone && s.Working() }

// StrayBackup returns a scheduled backup that another database has left in this one's folder, or nil.
func (d *Daemon) StrayBackup(ctx context.Context) (*backup.Kept, error) {
	return d.backups().Stray(ctx, d.Pool)
}
