// Package manual connects a room to a site that imports no calendar. What a
// feed would tell the site becomes a task for the host, and ticking it stands
// for the site's fetch. If the site exports a calendar, package feed reads it.
package manual

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
)

// Kind is the kind of connection that this package serves.
const Kind channels.Kind = "manual"

// Service keeps the tasks of manual connections in step with the calendar.
type Service struct {
	Pool  *pgxpool.Pool
	Feeds *feed.Service
}

var (
	_ channels.Poller          = (*Service)(nil)
	_ channels.HandoverChecker = (*Service)(nil)
	_ channels.Pruner          = (*Service)(nil)
	_ channels.JobOwner        = (*Service)(nil)
)

// Kind implements [channels.Driver].
func (*Service) Kind() channels.Kind { return Kind }

// Jobs implements [channels.JobOwner].
func (s *Service) Jobs() []jobs.Job {
	return []jobs.Job{{Name: "review-tasks", Schedule: "@every 2s", Run: func(ctx context.Context) error { return s.Review(ctx, master.Scope{}) }}}
}

// Connect adds a manual connection to one of the locked property's rooms, from c's
// room, site and name. Its first task is every night that is closed already.
func (s *Service) Connect(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, opts feed.Options) (channels.Connection, error) {
	c.Kind = Kind
	c, err := s.Feeds.Connect(ctx, tx, e, c, opts)
	if err != nil {
		return c, err
	}
	_, err = tx.Exec(ctx, `INSERT INTO manuals (connection_id, property_id) VALUES ($1, $2)`, c.ID, c.Property)
	if err != nil || opts.ImportURL != nil && *opts.ImportURL != "" {
		return c, err
	}
	return c, AdoptImported(ctx, e, c)
}
