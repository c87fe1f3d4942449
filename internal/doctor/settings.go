package doctor

import (
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"nightbook/internal/settings"
)

const (
	shortestToken = 20
	slowPolls     = 30 * time.Minute
)

// CheckSettings finds settings that are valid and unwise. It needs no database.
func CheckSettings(s settings.Settings) Report {
	var r Report
	for _, t := range []struct{ name, token string }{{"admin_token", s.AdminToken}, {"metrics_token", s.MetricsToken}} {
		if t.token != "" && len(t.token) < shortestToken {
			r.add(Warn, "settings.token", "Set it to what `openssl rand -hex 24` prints.", "%s is short enough to guess.", t.name)
		}
	}
	everywhere := func(p netip.Prefix) bool { return p.Bits() == 0 }
	if slices.ContainsFunc(s.AllowNetworks, everywhere) {
		r.add(Warn, "settings.networks", "List only the networks that your partners are on.",
			"allow_networks lets any host's link reach every private address.")
	}
	if slices.ContainsFunc(s.TrustedProxies, everywhere) {
		r.add(Warn, "settings.proxies", "List only your proxy.", "trusted_proxies believes anybody, so sign-in throttles can be dodged.")
	}
	if s.PollEvery > slowPolls {
		r.add(Warn, "settings.polls", "Set poll_every to 5m.", "A site's sale can go unseen for %s.", s.PollEvery)
	}
	if s.MassReleaseAfter < s.ReleaseAfter {
		r.add(Warn, "settings.release", "Make mass_release_after the longer of the two.",
			"A feed that empties is believed sooner than one that loses a night.")
	}
	secretFiles := []string{filepath.Join(s.DataDir, "secret.key")}
	if !s.SecretKey.IsZero() || s.AdminToken+s.MetricsToken+s.DatabaseURL+s.SMTPURL != "" {
		secretFiles = append(secretFiles, s.Config)
	}
	for _, file := range secretFiles {
		if info, err := os.Stat(file); err == nil && info.Mode().Perm()&0o004 != 0 && runtime.GOOS != "windows" {
			r.add(Warn, "settings.files", "chmod o-rwx "+file, "Every user may read %s, which can hold secrets.", file)
		}
	}
	return r.orOK("settings", "They are valid.")
}
