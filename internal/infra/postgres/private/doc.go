// Package private runs a PostgreSQL server of the daemon's own inside the data
// folder, so that a first start needs no database set up.
//
// It keeps these files:
//
//	postgres/                 the daemon's user only; locked while a daemon uses it
//	postgres/password         of the role that the daemon connects as
//	postgres/cluster/         the server's account only; locked while any server process lives
//	postgres/cluster/data/    the database
//	postgres/cluster/socket/  the only way in: there is no TCP port; locked by whoever is opening the folder
package private

import (
	"io"
	"log/slog"
)

// Options says where and how to run the server.
type Options struct {
	// Dir is the data folder. It is created if missing.
	Dir string
	// Log receives the server's messages. Nil discards them.
	Log *slog.Logger
	// Progress shows a download of PostgreSQL to a person. Nil shows nothing.
	Progress io.Writer
	// Throwaway trades durability for speed and connects as a superuser. It is
	// for tests and demonstrations.
	Throwaway bool
}
