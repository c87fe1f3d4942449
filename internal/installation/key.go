// Package installation is what holds for all accounts at once: the secret key, the
// pause after a restore, the nightly check of the calendar, and the operator's figures.
package installation

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/secret"
	"nightbook/master"
)

// KeyCheck is what a database keeps in order to recognise its secret key.
func KeyCheck(key secret.Key) []byte { return secret.New(key).Fingerprint([]byte("key check")) }

// Join records the key in a new database, and returns [secret.ErrWrongKey] if the database
// was first used with another. It reports whether the installation is paused.
func Join(ctx context.Context, q master.Querier, key secret.Key) (paused bool, err error) {
	ours := KeyCheck(key)
	var stored []byte
	err = q.QueryRow(ctx, `
		INSERT INTO installation AS i (key_check) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET key_check = i.key_check
		RETURNING key_check, restored_from IS NOT NULL`, ours).Scan(&stored, &paused)
	if err != nil {
		return false, fmt.Errorf("check the secret key: %w", err)
	}
	if !bytes.Equal(stored, ours) {
		return false, secret.ErrWrongKey
	}
	return paused, nil
}

// RecordURL keeps the public URL for commands that run without the daemon's settings.
func RecordURL(ctx context.Context, pool *pgxpool.Pool, publicURL string) error {
	_, err := pool.Exec(ctx, `UPDATE installation SET public_url = $1`, publicURL)
	return err
}
