package channels

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/prune"
	"nightbook/master"
	"nightbook/master/night"
)

// Driver is one way of talking to a site. What it can do is the optional interfaces
// that it implements: [Poller], [Pusher], [HandoverChecker], [Hub], [WebhookReceiver],
// and those in this file.
type Driver interface {
	// Kind is stored with each of the driver's connections, and never changes.
	// It is lower-case letters and digits, since it also names fields, paths and columns.
	Kind() Kind
}

// Env is what the installation gives a driver to work with.
type Env struct {
	Pool      *pgxpool.Pool
	Client    *http.Client // Guarded against private addresses.
	Vault     Vault
	Log       *slog.Logger
	PublicURL string // Ours, without a trailing slash.
	// SaleDelay is how long after taking a closure a site may still report a sale from before it.
	SaleDelay time.Duration
}

// Poller is a [Driver] that reads its sites.
type Poller interface {
	// Poll reads the site once, under a [PollLease] of its own. A [*Failure] means
	// that the site was at fault, and that this has been recorded.
	Poll(ctx context.Context, id master.ConnectionID) error
	// Sync is Poll at a person's request, however recently the site was read.
	Sync(ctx context.Context, c Connection) error
	// PollWithin is Sync for somebody who cannot wait long. It reports whether the site
	// was read whole in time, and leaves alone one that has asked us to wait.
	PollWithin(ctx context.Context, c Connection, patience time.Duration) bool
}

// Disconnecter is a [Driver] with something to undo at the site when a connection is deleted.
type Disconnecter interface {
	// Disconnect is called just before the connection is deleted, in the same transaction.
	// With closeRooms, it must see that the site stops selling on our word, however many
	// tries that takes. Its network calls go in afterCommit, which logs its own failures.
	Disconnect(ctx context.Context, tx pgx.Tx, c Connection, closeRooms bool) (afterCommit func(context.Context), err error)
}

// Eraser is a [Driver] that keeps guests' details in tables of its own.
type Eraser interface {
	// EraseGuests forgets the guests who left before that date.
	EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error
}

// Pruner is a [Driver] whose own tables gain rows that are not needed for ever.
type Pruner interface {
	// PruneRules is applied nightly. Rows that can name a guest must not outlive guestRetention.
	PruneRules(guestRetention time.Duration) []prune.Rule
}

// Restorer is a [Driver] whose own tables need mending when a backup has been restored.
type Restorer interface {
	ResetAfterRestore(ctx context.Context, tx pgx.Tx) error
}

// JobOwner is a [Driver] with periodic work besides polls and pushes. None runs during the pause after a restore.
type JobOwner interface {
	Jobs() []jobs.Job
}

// Exporter is a [Hub] that adds the columns KIND_property and KIND_mapping to the connections in an account's export.
type Exporter interface {
	Driver
	// ExportSQL is a query with the columns connection_id, property and mapping, and no credential.
	ExportSQL() string
}
