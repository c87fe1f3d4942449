package notify

import (
	"time"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/exposure"
	"nightbook/master"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// The alerts that this package raises.
const (
	FeedFailing  master.AlertKind = "feed_failing"
	FeedPartial  master.AlertKind = "feed_partial"
	FetchStopped master.AlertKind = "fetch_stopped"
	NeverFetched master.AlertKind = "never_fetched"
)

// PartnerLockedOut is a partner connection whose token has been revoked.
const PartnerLockedOut master.AlertKind = "partner_locked_out"

const (
	// Cases are announced as alerts are, but have no row in alerts.
	caseOpen    master.AlertKind = "case"
	caseOverdue master.AlertKind = "case_overdue"
	// A question is announced as it opens, and again as this if one of its nights comes near.
	questionDue master.AlertKind = "question_due"
)

// gatherFor is how long an outage waits for more of its kind before it is announced.
const gatherFor = time.Minute

// policy is how problems of one kind are announced. Their words are the messages
// alert.KIND.title, alert.KIND.text and alert.KIND.recovery.
type policy struct {
	ends   bool // False for news, which has no end to report.
	urgent bool
	// stragglers is set for an outage: something that can strike a whole site. For
	// this long after one is announced, more of it is taken for the same outage.
	stragglers time.Duration
	// connection says that it is put right on its connection's page.
	connection bool
}

func (p policy) outage() bool { return p.stragglers > 0 }

// policies leaves out the questions, which are news until their nights make them urgent.
var policies = map[master.AlertKind]policy{
	caseOpen:                  {ends: true, urgent: true},
	caseOverdue:               {urgent: true},
	rescue.AlertOfferReceived: {urgent: true},
	rescue.AlertOfferAccepted: {urgent: true},
	rescue.AlertOfferUndone:   {urgent: true},
	rescue.AlertOfferChanged:  {},
	rescue.AlertOfferCrowded:  {urgent: true},
	rescue.AlertAtRisk:        {urgent: true},
	rescue.AlertTooSmall:      {urgent: true},
	rescue.AlertChanged:       {},

	exposure.AlertUnfetched: {ends: true, urgent: true},
	exposure.AlertUnsent:    {ends: true, urgent: true},

	manual.AlertCloseNow: {urgent: true},
	manual.AlertClose:    {},
	manual.AlertReopen:   {},

	FeedFailing: {ends: true, connection: true, stragglers: 30 * time.Minute},
	FeedPartial: {ends: true, connection: true, stragglers: 30 * time.Minute},
	// Sites fetch hours apart, so their feeds fall silent hours apart.
	FetchStopped:                            {ends: true, connection: true, stragglers: 6 * time.Hour},
	NeverFetched:                            {ends: true, connection: true, stragglers: 6 * time.Hour},
	master.AlertKind(reconcile.MassRelease): {ends: true, connection: true, stragglers: 30 * time.Minute},
	channels.AlertStuck:                     {ends: true, connection: true, stragglers: 30 * time.Minute},
	channels.AlertPaused:                    {ends: true, connection: true, stragglers: 30 * time.Minute},

	PartnerLockedOut:             {ends: true, connection: true, urgent: true},
	channels.AlertHandoverStuck:  {ends: true},
	channels.AlertUnacknowledged: {ends: true, connection: true},
	channels.AlertRefused:        {ends: true, connection: true},
	channels.AlertDrift:          {connection: true},
	channels.AlertBookingsDiffer: {connection: true},
	channels.AlertUnmapped:       {ends: true, connection: true, urgent: true},
	channels.AlertHubLeftOpen:    {ends: true, urgent: true},
	channels.AlertHubBookingLeft: {urgent: true},
	channels.AlertLeftUnread:     {},
	channels.AlertLeftUnheard:    {urgent: true},
	channels.AlertHubProblem:     {connection: true},
	master.HoldDisplaced:         {},
	master.HoldEnding:            {},
	master.CalendarBroken:        {ends: true, urgent: true},
	master.StayOnBlock:           {ends: true, urgent: true},
	master.StayOnPreparation:     {ends: true},
	questionDue:                  {urgent: true},
}

// AddsToState reports whether an alert belongs on its connection's page, beside the
// connection's state. An outage is that state already.
func AddsToState(kind master.AlertKind) bool {
	return policies[kind].connection && !policies[kind].outage()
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
