package web

import (
	"slices"

	"nightbook/channels"
	"nightbook/internal/notify"
	"nightbook/master"
)

// alertsOf lists the alerts that say the same as a connection's condition.
var alertsOf = map[channels.Condition][]master.AlertKind{
	channels.Paused:      {channels.AlertPaused},
	channels.Unreadable:  {notify.FeedFailing},
	channels.PartlyRead:  {notify.FeedPartial},
	channels.NotSending:  {channels.AlertStuck, channels.AlertRefused, channels.AlertUnacknowledged},
	channels.NotFetching: {notify.FetchStopped},
}

// failingLinks returns the connections that are failing with no alert to say so,
// because it is too early for one or it has been dismissed.
func (s *server) failingLinks(v *visit, property master.PropertyID, needs []alertView) ([]channels.HealthReport, error) {
	failing, err := s.app.HealthReports(v.ctx, v.who, channels.HealthFilter{Scope: master.Scope{Property: property}, NeedsHost: true}, master.Page[master.Connection]{Limit: pageSize})
	return slices.DeleteFunc(failing, func(c channels.HealthReport) bool {
		return slices.ContainsFunc(needs, func(n alertView) bool { return n.Seller.ID == c.ID && slices.Contains(alertsOf[c.Condition], n.Kind) })
	}), err
}
