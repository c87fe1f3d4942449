package notify

import (
	"time"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/manual"
	"nightbook/internal/exposure"
	"nightbook/master"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// The alerts that this package raises.
const (
	FeedFailing  master.AlertKind = "feed_failing"
	FetchStopped master.AlertKind = "fetch_stopped"
	NeverFetched master.AlertKind = "never_fetched"
)

const (
	// Cases are announced as alerts are, but have no row in alerts.
	caseOpen    master.AlertKind = "case"
	caseOverdue master.AlertKind = "case_overdue"
)

// gatherFor is how long an outage waits for more of its kind before it is announced.
const gatherFor = time.Minute

// policy is how problems of one kind are announced.
type policy struct {
	title    string
	recovery string // Empty for news, which has no end to report.
	urgent   bool
	// stragglers is set for an outage: something that can strike a whole site. For
	// this long after one is announced, more of it is taken for the same outage.
	stragglers time.Duration
}

func (p policy) outage() bool { return p.stragglers > 0 }

var policies = map[master.AlertKind]policy{
	caseOpen:                  {title: "Double booking", recovery: "Double booking closed", urgent: true},
	caseOverdue:               {title: "Double booking overdue", urgent: true},
	rescue.AlertOfferReceived: {title: "A guest needs your room", urgent: true},
	rescue.AlertOfferAccepted: {title: "A guest is coming", urgent: true},
	rescue.AlertOfferUndone:   {title: "A guest is not coming", urgent: true},

	exposure.AlertUnfetched: {title: "{refresh}", recovery: "{site} no longer needs refreshing", urgent: true},
	exposure.AlertUnsent:    {title: "{site} has not heard of a sale", recovery: "{site} is no longer behind with a sale", urgent: true},

	manual.AlertCloseNow: {title: "Close nights on {site} now", urgent: true},
	manual.AlertClose:    {title: "Close nights on {site}"},
	manual.AlertReopen:   {title: "Reopen nights on {site}"},

	FeedFailing: {title: "{site} cannot be read", recovery: "{site} can be read again", stragglers: 30 * time.Minute},
	// Sites fetch hours apart, so their feeds fall silent hours apart.
	FetchStopped: {title: "{site} has stopped fetching our calendar", recovery: "{site} is fetching our calendar again", stragglers: 6 * time.Hour},
	NeverFetched: {title: "{site} has never fetched our calendar", recovery: "{site} has begun fetching our calendar", stragglers: 6 * time.Hour},
	master.AlertKind(reconcile.MassRelease): {
		title: "{site} has suddenly lost many nights", recovery: "{site}'s lost nights are no longer held back", stragglers: 30 * time.Minute,
	},
	channels.AlertStuck:  {title: "{site} is not taking our changes", recovery: "{site} is taking our changes again", stragglers: 30 * time.Minute},
	channels.AlertPaused: {title: "Sending to {site} is paused", recovery: "Sending to {site} has resumed", stragglers: 30 * time.Minute},

	channels.AlertHandoverStuck:             {title: "Allotted nights are waiting for {site}", recovery: "Allotted nights are no longer waiting for {site}"},
	channels.AlertUnacknowledged:            {title: "{site} has not acknowledged a booking", recovery: "{site} is no longer behind with bookings"},
	channels.AlertRefused:                   {title: "{site} refused our values", recovery: "{site} is no longer refusing our values"},
	channels.AlertDrift:                     {title: "{site} was out of step"},
	channex.AlertUnmapped:                   {title: "A booking has no room here", recovery: "A booking no longer lacks a room", urgent: true},
	channex.AlertHub:                        {title: "Channex reports a problem"},
	master.StayOnBlock:                      {title: "{site} has sold blocked nights", recovery: "{site}'s stay is no longer on blocked nights", urgent: true},
	master.AlertKind(reconcile.LinkedRoom):  {title: "{site} shows the whole place closed"},
	master.AlertKind(reconcile.Mirrored):    {title: "{site} is copying your other stays"},
	master.AlertKind(reconcile.LongClosure): {title: "{site} is closed to the end of its calendar"},
}

func policyFor(kind master.AlertKind) policy {
	if p, known := policies[kind]; known {
		return p
	}
	return policy{title: "Something needs your attention"}
}

func outageKinds() []string {
	var kinds []string
	for kind, p := range policies {
		if p.outage() {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}
