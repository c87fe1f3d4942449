// Package migrations holds the database schema as numbered SQL files. A
// released file is never edited; a later one corrects it. A restore runs whole
// files inside one transaction, so none has a Down part or needs to run outside one.
//
// Each table has one owning package, which alone writes it. They are listed in owners_test.go.
package migrations

import "embed"

// FS holds the migrations in goose's format.
//
//go:embed *.sql
var FS embed.FS
