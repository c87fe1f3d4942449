package daemon

import (
	"net/http"
	"time"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/ical"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/reconcile"
)

// maxSaleDelay is how long a handover waits for a sale that a partner or a hub made
// just before it took the closure.
const maxSaleDelay = time.Minute

// driverEnv returns what drivers work with.
func (d *Daemon) driverEnv(client *http.Client) channels.Env {
	s := d.Settings
	return channels.Env{
		Pool: d.Pool, Client: client, Vault: secret.New(s.SecretKey), Log: d.Log, PublicURL: s.PublicURL, SaleDelay: min(maxSaleDelay, s.EchoGrace),
	}
}

// registry lists every driver. Only this and the driver's own package name a hub.
func registry(env channels.Env, s settings.Settings, sites *ical.Sites) channels.Registry {
	feeds := &feed.Service{
		Pool: env.Pool, Client: env.Client, Vault: env.Vault, Budget: channels.Budget{Pool: env.Pool, Rate: s.HostRate}, Sites: sites,
		Settings: ReconcileSettings(s), PollEvery: s.PollEvery, PublicURL: s.PublicURL,
	}
	partners := &partner.Service{Env: env}
	return channels.Registry{
		feeds,
		&manual.Service{Pool: env.Pool, Feeds: feeds},
		partners,
		partner.SubscriptionDriver{Service: partners},
		&channex.Service{Env: env, BaseURL: s.ChannexURL},
	}
}

// ReconcileSettings picks out the settings that govern reading a feed.
func ReconcileSettings(s settings.Settings) reconcile.Settings {
	return reconcile.Settings{ReleaseAfter: s.ReleaseAfter, MassReleaseAfter: s.MassReleaseAfter, EchoGrace: s.EchoGrace}
}
