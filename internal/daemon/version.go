package daemon

import "runtime/debug"

// Version is the version of this binary, or "dev".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// UserAgent is how nightbook introduces itself to other sites.
func UserAgent() string { return "nightbook/" + Version() + " (calendar sync)" }
