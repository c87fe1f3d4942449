// Package channels holds what every way of talking to a site has in common:
// connections and their status, the scheduler of polls, the budget per remote host,
// the outbox with its sender, and handovers. Each kind of connection has a [Driver]
// in a package below this one, and is reached through a [Registry].
package channels

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// Kind is a way of talking to a site.
type Kind string

// Vault encrypts the credentials that connections store.
type Vault interface {
	Seal(plain []byte) []byte
	Open(sealed []byte) ([]byte, error)
	// Fingerprint is a keyed hash, for finding a credential that is already stored.
	Fingerprint(data []byte) []byte
}

// Connection is one site's route to a room or a property.
type Connection struct {
	ID       master.ConnectionID
	Property master.PropertyID // Zero if it serves the whole installation.
	Room     master.RoomID     // Zero if it serves the whole property.
	Kind     Kind
	Site     string
	Name     string
	Created  time.Time
	Health   PollHealth
	// RemoteHost is whose budget its polls spend.
	RemoteHost string
}

// PollHealth is how reading the site has been going.
type PollHealth struct {
	NextPoll     *time.Time // Nil if there is nothing to poll.
	LastSuccess  *time.Time
	LastFailure  *time.Time
	LastError    refusal.Message // In words for the host. It is kept after recovery.
	Failures     int             // In a row; zero when the last poll succeeded.
	FailingSince *time.Time      // Nil when the last poll succeeded.
	Partial      bool            // The last poll that was applied had events that could not be read.
	RateLimited  bool            // The site has asked us to wait, and that time is not up.
}

// Seller returns the connection as the calendar knows it.
func (c Connection) Seller() master.Seller { return master.Seller{ID: c.ID, Site: c.Site} }

const connectionColumns = `c.id, c.property_id, c.room_id, c.kind, c.site, c.name, c.created_at, c.remote_host, c.poll_at,
	c.succeeded_at, c.failed_at, c.last_error, c.failures, c.failing_since, c.partial_since IS NOT NULL,
	coalesce(c.quiet_until > nightbook_now(), false)`

func (c *Connection) fields() []any {
	h := &c.Health
	return []any{&c.ID, &c.Property, &c.Room, &c.Kind, &c.Site, &c.Name, &c.Created, &c.RemoteHost, &h.NextPoll,
		&h.LastSuccess, &h.LastFailure, &h.LastError, &h.Failures, &h.FailingSince, &h.Partial, &h.RateLimited}
}

func scanConnection(row pgx.Row, extra ...any) (Connection, error) {
	var c Connection
	err := row.Scan(append(c.fields(), extra...)...)
	return c, orMissing(err)
}

func orMissing(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Missing("connection")
	}
	return err
}

func scanConnections(rows pgx.Rows, err error) ([]Connection, error) {
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Connection, error) { return scanConnection(row) })
}

var siteID = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,39}$`)

// CheckSite refuses a site id that is not a short lower-case word.
func CheckSite(site string) error {
	if !siteID.MatchString(site) || site == master.Direct {
		return refusal.BadField("site", "connection.unknown_site", "Site", site)
	}
	return nil
}

// Create stores a new connection from c's property, room, kind, site and name.
func Create(ctx context.Context, tx pgx.Tx, c Connection) (Connection, error) {
	if c.Property.IsZero() {
		return insert(ctx, tx, c, "")
	}
	p, err := master.GetProperty(ctx, tx, c.Property)
	if err != nil {
		return Connection{}, err
	}
	return CreateWithRemote(ctx, tx, p, c, "")
}

// CreateWithRemote is [Create] and [SetRemote] in one, for a property that the caller has read.
func CreateWithRemote(ctx context.Context, tx pgx.Tx, p master.Property, c Connection, host string) (Connection, error) {
	if err := p.CheckActive(); err != nil {
		return Connection{}, err
	}
	c.Property = p.ID
	return insert(ctx, tx, c, host)
}

func insert(ctx context.Context, tx pgx.Tx, c Connection, host string) (Connection, error) {
	if err := cmp.Or(CheckSite(c.Site), master.CheckLine("name", c.Name)); err != nil {
		return Connection{}, err
	}
	return scanConnection(tx.QueryRow(ctx, `
		INSERT INTO connections AS c (id, property_id, room_id, kind, site, name, remote_host, poll_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $7 <> '' THEN nightbook_now() END)
		RETURNING `+connectionColumns, master.NewID[master.Connection](), c.Property, c.Room, c.Kind, c.Site, c.Name, host))
}

// Get returns one connection.
func Get(ctx context.Context, q master.Querier, id master.ConnectionID) (Connection, error) {
	return scanConnection(q.QueryRow(ctx, `SELECT `+connectionColumns+` FROM connections c WHERE id = $1`, id))
}

// Filter selects connections. A zero field does not narrow.
type Filter struct {
	master.Scope

	Room    master.RoomID
	Kind    Kind
	Failing bool // Keeps those that are failing or paused.
}

// List returns connections, oldest first.
func List(ctx context.Context, q master.Querier, f Filter, page master.Page[master.Connection]) ([]Connection, error) {
	args := pgx.NamedArgs{"account": f.Account, "property": f.Property, "room": f.Room, "kind": f.Kind, "after": page.After, "limit": page.Limit}
	failing := "true"
	if f.Failing {
		failing = `c.id IN (` + StatusesSQL + ` SELECT id FROM statuses WHERE ` + failingSQL + `)`
		args = HealthQuery{}.Args(args)
	}
	// Planned for the arguments at hand, since no one plan suits every filter.
	return scanConnections(q.Query(ctx, `
		SELECT `+connectionColumns+` FROM connections c JOIN properties p ON p.id = c.property_id
		WHERE (@account::uuid IS NULL OR p.account_id = @account) AND (@property::uuid IS NULL OR p.id = @property)
			AND (@room::uuid IS NULL OR c.room_id = @room) AND (@after::uuid IS NULL OR c.id > @after) AND (@kind = '' OR c.kind = @kind)
			AND `+failing+`
		ORDER BY c.id LIMIT nullif(@limit, 0)`, pgx.QueryExecModeCacheDescribe, args))
}

// Rename changes the host's own name for a connection.
func Rename(ctx context.Context, tx pgx.Tx, id master.ConnectionID, name string) error {
	if err := master.CheckLine("name", name); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE connections SET name = $2 WHERE id = $1`, id, name)
	return err
}

// Delete removes a connection, and keeps or cancels its stays to come.
func Delete(ctx context.Context, tx pgx.Tx, e *master.Editor, c Connection, stays master.StaysOnDisconnect) error {
	if err := e.DropSeller(ctx, c.Seller(), c.Room, stays); err != nil {
		return err
	}
	if err := DeleteEmpty(ctx, tx, c.ID); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionDeleted, Room: c.Room, Detail: refusal.Verbatim(c.Site)})
}

// DeleteEmpty removes a connection that has no stays, with its alerts.
func DeleteEmpty(ctx context.Context, tx pgx.Tx, id master.ConnectionID) error {
	_, err := tx.Exec(ctx, `DELETE FROM connections WHERE id = $1`, id) // Sender.repairCursors deletes its cursors.
	if err != nil {
		return err
	}
	return master.ClearAlerts(ctx, tx, id)
}
