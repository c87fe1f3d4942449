package sim

// Figure is one thing that a run counts.
type Figure int

// The figures, in the order in which they are reported.
const (
	Sales Figure = iota
	Changes
	Holds
	Blocks
	EchoedNights
	Polls
	FaultyPolls
	PartnerSales
	PartnerMessages
	Repeated
	Overtaken
	Webhooks
	FaultyWebhooks

	Reopened
	SoldOnSale
	ClosedWithoutCause
	ClosedBehindCase
	PartnerDrift
	LostBookings
	SurplusBookings

	DoubleSales
	Flagged
	Unread
	Hidden

	FalseUrgent
	FalseInReview
	// The causes of a false case, from the most excusable to the least. A case
	// with several is counted under the last.
	FalseBlock
	FalseSiteLink
	FalseInTransit
	FalseAwaitingRelease
	FalseMasked
	FalseMirror
	FalseLeftover
	FalseEcho
	Lingering
	Questions

	figureCount
)

var figureNames = [figureCount]string{
	Sales:        "Stays sold",
	Changes:      "Changes and cancellations",
	Holds:        "Holds",
	Blocks:       "Blocks",
	EchoedNights: "Nights echoed",
	Polls:        "Polls",
	FaultyPolls:  "Polls that met a fault",

	PartnerSales:    "Stays sold by the partner",
	PartnerMessages: "Messages from the partner",
	Repeated:        "… repeating the newest",
	Overtaken:       "… overtaken by a newer one",
	Webhooks:        "Webhooks",
	FaultyWebhooks:  "Webhooks that met a fault",

	Reopened:           "Sold nights reopened",
	SoldOnSale:         "Sold nights on sale, once settled",
	ClosedWithoutCause: "Nights closed without a cause, once settled",
	ClosedBehindCase:   "Spare rooms' nights closed by an open case on the cottage",
	PartnerDrift:       "Nights on which the partner differs, once settled",
	LostBookings:       "Bookings lost to or from the partner",
	SurplusBookings:    "Bookings doubled or left standing",

	DoubleSales: "Double sales",
	Flagged:     "… flagged",
	Unread:      "… over before any poll or message showed them",
	Hidden:      "… hidden",

	FalseUrgent:          "False cases that wake somebody",
	FalseInReview:        "False cases in a review",
	FalseBlock:           "… an unlabelled block",
	FalseSiteLink:        "… a site's own link between rooms",
	FalseInTransit:       "… a partner's change still on its way",
	FalseAwaitingRelease: "… a cancellation awaiting release",
	FalseMasked:          "… a cancellation masked by an echo",
	FalseMirror:          "… a hand-made copy",
	FalseLeftover:        "… a leftover link",
	FalseEcho:            "… an echo",
	Lingering:            "Cases open with no double sale, once settled",
	Questions:            "Questions about a cottage",
}

func (f Figure) String() string { return figureNames[f] }

// Tally holds a count for each [Figure].
type Tally [figureCount]int

// Add adds another tally's counts.
func (t *Tally) Add(other Tally) {
	for f, count := range other {
		t[f] += count
	}
}

// staysPerHostMonth converts runs, which are far busier than life, into months.
const staysPerHostMonth = 10

// PerHostMonth returns a figure's rate for a host who sells ten stays a month.
func (t *Tally) PerHostMonth(f Figure) float64 {
	return staysPerHostMonth * float64(t[f]) / float64(max(1, t[Sales]))
}
