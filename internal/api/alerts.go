package api

import (
	"context"
	"strings"
	"time"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/reconcile"
)

// alertWords says what happened, whether the nights are closed, and what to do.
var alertWords = map[master.AlertKind]string{
	master.StayOnBlock: "{site} has sold nights that were blocked. If the block was for a guest, two parties are coming: " +
		"book that guest in another room. If it is this same guest, merge the two.",
	master.AlertKind(reconcile.MassRelease): "{site}'s calendar has suddenly lost these nights. That is often a fault on its side, " +
		"so they stay closed for now. If they really are free, release them.",
	master.AlertKind(reconcile.LinkedRoom): "{site} shows the whole place closed while one of its rooms is taken. We take that for " +
		"the site's own linking, and keep the other rooms on sale. If it is a guest, say so.",
	master.AlertKind(reconcile.Mirrored): "{site} keeps closing exactly the dates of your other stays. Remove any calendar that it " +
		"imports straight from another site, and stop blocking it by hand. Further copies go to a review and raise no alarm.",
	master.AlertKind(reconcile.LongClosure): "{site} is closed from these nights to the end of its calendar, which closes every other " +
		"site too. If you have simply not opened those dates there, mark them as closing that site only.",
	channels.AlertPaused: "Nothing is being sent to {site}, so it may sell nights that are taken: {detail}. Put that right, then resume it.",
	channels.AlertStuck: "{site} has not taken our changes for five minutes, so it may sell nights that are taken. We keep trying. " +
		"The last error: {detail}.",
	channels.AlertUnacknowledged: "{site} has not acknowledged news of a booking for five minutes. We keep trying; " +
		"if the guest arrives soon, tell them yourself.",
	channels.AlertRefused: "{site} refused our values for these nights, and still has its old ones. {detail}",
	channels.AlertDrift:   "The nightly comparison found {site} out of step with the calendar ({detail}). The right values are being sent.",
	channex.AlertUnmapped: "A guest is coming whose room is not closed here: {detail}. Map its room type, or book those nights by hand.",
	channex.AlertHub:      "Channex reports a problem with one of its sites: {detail}. Its dashboard has the particulars.",
}

type alertJSON struct {
	ID         string           `json:"id"`
	Property   string           `json:"property,omitempty"`
	Kind       master.AlertKind `json:"kind"`
	Message    string           `json:"message"`
	Room       string           `json:"room,omitempty"`
	Stay       string           `json:"stay,omitempty"`
	Connection string           `json:"connection,omitempty"`
	Nights     []rangeJSON      `json:"nights"`
	Opened     time.Time        `json:"opened"`
	Closed     *time.Time       `json:"closed,omitempty"`
}

func (s *server) alertOf(a master.Alert) alertJSON {
	return alertJSON{
		ID: a.ID.String(), Property: idText(a.Property), Kind: a.Kind, Room: idText(a.Room), Stay: idText(a.Stay),
		Message:    strings.NewReplacer("{site}", s.siteName(a.Seller.Site), "{detail}", a.Detail).Replace(alertWords[a.Kind]),
		Connection: idText(a.Seller.ID), Nights: rangesOf(a.Nights), Opened: a.Opened, Closed: a.Closed,
	}
}

type alertsQuery struct {
	Paging

	State    string `query:"state" enum:"open,all" default:"open"`
	Property string `query:"property"`
}

func (s *server) alertRoutes() {
	handle(s, operation{id: "list-alerts", route: "GET /v1/alerts", summary: "List what a host should know or decide, newest first"},
		func(ctx context.Context, who auth.Token, in *alertsQuery) (list[alertJSON], error) {
			return paged(in.Paging, func(p master.Page[master.Alert]) ([]master.Alert, error) {
				return s.app.Alerts(ctx, who, idOf[master.Property](in.Property), in.State == "all", p)
			}, func(a master.Alert) master.AlertID { return a.ID }, s.alertOf)
		})
	action(s, operation{id: "dismiss-alert", route: "POST /v1/alerts/{id}/dismiss", summary: "Close an alert, changing nothing else"},
		s.app.DismissAlert, s.alertOf)
}
