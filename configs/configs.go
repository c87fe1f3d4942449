// Package configs holds the data that is built into nightbook.
package configs

import _ "embed"

// Sites is the built-in site profiles, as TOML for ical.ParseSites.
//
//go:embed sites.toml
var Sites []byte
