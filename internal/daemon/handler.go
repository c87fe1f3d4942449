package daemon

import (
	"net/http"

	"nightbook/internal/api"
)

// Handler puts together everything that the daemon serves.
func (d *Daemon) Handler() http.Handler {
	return api.New(d.App, api.Options{Log: d.Log, Rate: d.Settings.APIRate, Version: Version()})
}
