package daemon

import "runtime/debug"

// release is set by the linker, in release archives.
var release string

// Version is the version of this binary, or "dev".
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// UserAgent is how nightbook introduces itself to other sites.
func UserAgent() string { return "nightbook/" + Version() + " (calendar sync)" }
