package feed

import (
	"archive/zip"
	"context"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

const (
	// EvidenceName is the time layout that names a saved poll, in UTC.
	EvidenceName = "20060102T150405Z.ics"
	// A connection's oldest saved polls go once it has this many, or this many bytes of them as stored.
	maxEvidence      = 500
	maxEvidenceBytes = 8 << 20
)

func keepEvidence(ctx context.Context, tx pgx.Tx, p polled) error {
	c := p.lease.Connection
	_, err := tx.Exec(ctx, `
		WITH surplus AS (
			DELETE FROM polls WHERE connection_id = $1 AND ticket <= (
				SELECT max(ticket) FROM (
					SELECT ticket, count(*) OVER newer AS polls, sum(pg_column_size(body)) OVER newer AS bytes
					FROM polls WHERE connection_id = $1 WINDOW newer AS (ORDER BY ticket DESC)) kept
				WHERE polls >= $5 OR bytes > $6))
		INSERT INTO polls (connection_id, ticket, property_id, at, body) VALUES ($1, $2, $3, nightbook_now(), $4)`,
		c.ID, p.lease.Ticket, c.Property, p.storedBody(), maxEvidence, maxEvidenceBytes)
	return err
}

// WriteEvidence writes a connection's saved polls as a zip archive, a file each.
// It holds no database connection while it writes.
func WriteEvidence(ctx context.Context, q master.Querier, id master.ConnectionID, w io.Writer) error {
	type saved struct {
		Ticket int64
		At     time.Time
		Body   []byte
	}
	archive := zip.NewWriter(w)
	var last saved
	for {
		rows, _ := q.Query(ctx, `SELECT ticket, at, body FROM polls WHERE connection_id = $1 AND ticket > $2 ORDER BY ticket LIMIT 4`, id, last.Ticket)
		polls, err := pgx.CollectRows(rows, pgx.RowToStructByPos[saved])
		if err != nil {
			return err
		}
		if len(polls) == 0 {
			return archive.Close()
		}
		for _, p := range polls {
			// Names have whole seconds, and must keep the polls apart and in order.
			p.At = p.At.UTC().Truncate(time.Second)
			if !p.At.After(last.At) {
				p.At = last.At.Add(time.Second)
			}
			last = p
			file, err := archive.CreateHeader(&zip.FileHeader{Name: p.At.Format(EvidenceName), Method: zip.Deflate, Modified: p.At})
			if err != nil {
				return err
			}
			if _, err := file.Write(p.Body); err != nil {
				return err
			}
		}
	}
}

// Fetch is a site's fetch of our feed that gave it something different.
type Fetch struct {
	ID          master.ID[Fetch]
	At          time.Time
	Nights      night.Set
	WithoutPoll bool // The site could not be read just before.
}

// Fetches lists what a site was given and when, newest first.
func Fetches(ctx context.Context, q master.Querier, id master.ConnectionID, page master.Page[Fetch]) ([]Fetch, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, at, nights, blind FROM fetches WHERE connection_id = $1 AND ($2::uuid IS NULL OR id < $2)
		ORDER BY id DESC LIMIT nullif($3, 0)`, id, page.After, page.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Fetch])
}
