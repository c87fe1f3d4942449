package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

// EncodingError says that a database, or its sessions, do not take text as UTF-8.
type EncodingError struct {
	Setting  string // The database's encoding, or the sessions' client_encoding.
	Encoding string
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("the database's %s is %s, and nightbook needs UTF8", e.Setting, e.Encoding)
}

// Mend says how to get a database that suits.
func (*EncodingError) Mend() string {
	return "make one with `createdb --encoding UTF8 --locale C.UTF-8 --template template0`, " +
		"and point NIGHTBOOK_DATABASE_URL at it, with no client_encoding set"
}

// CheckEncoding returns an [EncodingError] unless text is UTF-8 all the way. The driver
// sends UTF-8 whatever the encoding, so any other takes each byte for a character: the text
// comes back as it went in, but is garbled to every other program, and is compared wrongly.
func CheckEncoding(ctx context.Context, pool *pgxpool.Pool) error {
	var server, client string
	err := pool.QueryRow(ctx, `SELECT current_setting('server_encoding'), current_setting('client_encoding')`).Scan(&server, &client)
	switch {
	case err != nil:
		return err
	case server != "UTF8":
		return &EncodingError{"encoding", server}
	case client != "UTF8":
		return &EncodingError{"client_encoding", client}
	}
	return nil
}

// Unused reports whether nightbook has never made its schema in the database.
func Unused(ctx context.Context, pool *pgxpool.Pool) (unused bool, err error) {
	err = pool.QueryRow(ctx, `SELECT to_regclass($1) IS NULL`, VersionTable).Scan(&unused)
	return unused, err
}
