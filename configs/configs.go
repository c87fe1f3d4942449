// Package configs holds the data that is built into nightbook.
package configs

import _ "embed"

// Sites is the built-in site profiles, as TOML for ical.ParseSites.
//
//go:embed sites.toml
var Sites []byte

// Playbooks is what each site expects after a double booking, in TOML.
//
//go:embed playbooks.toml
var Playbooks []byte

// GST is India's slabs of tax on rooms, in TOML.
//
//go:embed gst.toml
var GST []byte

// Layouts is how the sites' downloads are read, as TOML for importer.ParseLayouts.
//
//go:embed layouts.toml
var Layouts []byte
