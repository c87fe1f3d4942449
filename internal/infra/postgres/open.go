// Package postgres connects to the database and keeps its schema current.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OldestMajor is the oldest major version of PostgreSQL that nightbook runs on.
const OldestMajor = 15

const (
	defaultMaxConns       = 16
	defaultConnectTimeout = 5 * time.Second
	// The server ends the transaction of a daemon that has frozen or been cut off, and so frees its locks.
	idleSetting, defaultIdle = "idle_in_transaction_session_timeout", "15s"
)

// sessionSettings override the server's defaults and the URL, because the
// queries depend on them.
var sessionSettings = map[string]string{
	"datestyle": "ISO, YMD",
	"timezone":  "UTC",
	// A writer locks, then reads. An older snapshot would miss the commit it waited for.
	"default_transaction_isolation": "read committed",
	// Compiling takes far longer than any of our queries.
	"jit": "off",
}

// errBadURL stands in for the driver's error, which quotes the URL and cannot
// always find the password in a malformed one.
var errBadURL = errors.New("the database URL cannot be used: write it as " +
	"postgres://user:password@host:5432/database, percent-encode any punctuation " +
	"in the password, and check its options and the files that they name")

// Open returns a pool that has reached the database once. The URL may set
// pool_max_conns (16), connect_timeout (5 seconds) and
// idle_in_transaction_session_timeout (15s). Instants scan as UTC. No error contains the password.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := parseConfig(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := checkServer(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func parseConfig(url string) (*pgxpool.Config, error) {
	// Only the connection's parser shows whether the URL named a pool size.
	given, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	conn := config.ConnConfig
	// An unescaped @ or / in the password spills the rest of it into these,
	// and connection errors quote them.
	if strings.Contains(conn.Database, "@") || strings.Contains(conn.Host, "@") && !strings.HasPrefix(conn.Host, "/") {
		return nil, errBadURL
	}

	if _, ok := given.RuntimeParams["pool_max_conns"]; !ok {
		config.MaxConns = defaultMaxConns
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "nightbook"
	}
	if conn.RuntimeParams[idleSetting] == "" {
		conn.RuntimeParams[idleSetting] = defaultIdle
	}
	maps.DeleteFunc(conn.RuntimeParams, func(name, _ string) bool {
		return sessionSettings[strings.ToLower(name)] != ""
	})
	maps.Copy(conn.RuntimeParams, sessionSettings)
	config.AfterConnect, conn.Tracer = registerTypes, newShares(config.MaxConns)
	config.PrepareConn = refuseInTransaction
	return config, nil
}

func checkServer(ctx context.Context, pool *pgxpool.Pool) error {
	var version string
	if err := pool.QueryRow(ctx, `SELECT current_setting('server_version_num')`).Scan(&version); err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	return checkVersion(version)
}

// checkVersion takes a version as the server numbers it: 150004 is 15.4.
func checkVersion(version string) error {
	number, err := strconv.Atoi(version)
	if err != nil {
		return fmt.Errorf("read the database's version: %w", err)
	}
	if major := number / 10000; major < OldestMajor {
		return fmt.Errorf("the database runs PostgreSQL %d, and nightbook needs %d or later: "+
			"upgrade it, or point NIGHTBOOK_DATABASE_URL at a newer one", major, OldestMajor)
	}
	return nil
}
