// Package migrations holds the database schema as numbered SQL files. A
// released file is never edited; a later one corrects it. A restore runs whole
// files inside one transaction, so none has a Down part or needs to run outside one.
package migrations

import "embed"

// FS holds the migrations in goose's format.
//
//go:embed *.sql
var FS embed.FS
