package daemon

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"nightbook/internal/api"
	"nightbook/internal/installation"
	"nightbook/internal/metrics"
	"nightbook/internal/web"
)

// InstallationHeader carries [Daemon.InstallationID] on the answer to /readyz.
const InstallationHeader = "Nightbook-Installation"

// InstallationID tells this installation from others, and gives nothing away.
func (d *Daemon) InstallationID() string {
	sum := sha256.Sum256(installation.KeyCheck(d.Settings.SecretKey))
	return hex.EncodeToString(sum[:8])
}

// Handler puts together everything that the daemon serves.
func (d *Daemon) Handler() http.Handler {
	pages := web.New(d.App, web.Options{Log: d.Log, PublicURL: d.Settings.PublicURL, Demo: d.Demo})
	all, id := api.New(d.App, api.Options{Log: d.Log, Rate: d.Settings.APIRate, Version: Version(), Pages: pages}), d.InstallationID()
	identified := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/readyz" {
			w.Header().Set(InstallationHeader, id)
		}
		all.ServeHTTP(w, r)
	})
	return metrics.Wrap(identified, d.App, metrics.Options{Log: d.Log, Version: Version(), Token: d.Settings.MetricsToken, Status: d.Status})
}
