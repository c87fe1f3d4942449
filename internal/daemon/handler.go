package daemon

import (
	"net/http"

	"nightbook/internal/api"
	"nightbook/internal/web"
)

// Handler puts together everything that the daemon serves.
func (d *Daemon) Handler() http.Handler {
	pages := web.New(d.App, web.Options{Log: d.Log, PublicURL: d.Settings.PublicURL, Demo: d.Demo})
	return api.New(d.App, api.Options{Log: d.Log, Rate: d.Settings.APIRate, Version: Version(), Pages: pages})
}
