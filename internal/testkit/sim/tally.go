package sim

// Figure is one thing that a run counts.
type Figure int

// The figures, in the order in which they are reported.
const (
	Sales Figure = iota
	Changes
	Resales
	WalkIns
	RoomMoves
	Groups
	EarlyEnds
	Reinstated
	SoldAfterEarlyEnd
	ImportedRows
	RefusedRows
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
	GapOnSale
	ClosedWithoutCause
	ClosedUnanswered
	ClosedBehindLimit
	TurnedAway
	PartnerDrift
	LostBookings
	SurplusBookings

	DoubleSales
	Flagged
	Unread
	Hidden

	FalseUrgent
	FalseAtSetUp
	FalseInReview
	// The causes of a false case, from the most excusable to the least. A case
	// with several is counted under the last.
	FalseBlock
	FalseImport
	FalseSiteLink
	FalseLimit
	FalseInTransit
	FalseAwaitingRelease
	FalseMasked
	FalseMirror
	FalseLeftover
	FalseNoShow
	FalseEcho
	Lingering

	Questions
	WakingQuestions
	HeldBackNotices
	Answers
	RefusedAnswers
	EarlyReleases

	figureCount
)

var figureNames = [figureCount]string{
	Sales:        "Stays sold",
	Changes:      "Changes and cancellations",
	Resales:      "Resales within the release wait",
	WalkIns:      "Walk-ins",
	RoomMoves:    "Room moves",
	ImportedRows: "Rows imported",
	RefusedRows:  "Rows left out",
	Holds:        "Holds",
	Blocks:       "Blocks",
	EchoedNights: "Nights echoed",
	Polls:        "Polls",
	FaultyPolls:  "Polls that met a fault",

	Groups:            "Parties in two rooms",
	EarlyEnds:         "No-shows and early departures",
	Reinstated:        "… undone",
	SoldAfterEarlyEnd: "… followed by a new guest on the same site",

	PartnerSales:    "Stays sold by the partner",
	PartnerMessages: "Messages from the partner",
	Repeated:        "… repeating the newest",
	Overtaken:       "… overtaken by a newer one",
	Webhooks:        "Webhooks",
	FaultyWebhooks:  "Webhooks that met a fault",

	Reopened:           "Sold nights reopened",
	SoldOnSale:         "Sold nights on sale, once settled",
	GapOnSale:          "Preparation nights on sale, once settled",
	ClosedWithoutCause: "Nights closed without a cause, once settled",
	ClosedUnanswered:   "Free nights closed until the host answers, once settled",
	ClosedBehindLimit:  "Free nights closed because a notice period hid the cancellation",
	TurnedAway:         "Walk-ins refused a night that was on sale",
	PartnerDrift:       "Nights on which the partner differs, once settled",
	LostBookings:       "Bookings lost to or from the partner",
	SurplusBookings:    "Bookings doubled or left standing",

	DoubleSales: "Double sales",
	Flagged:     "… flagged",
	Unread:      "… over before any poll or message showed them",
	Hidden:      "… hidden",

	FalseUrgent:          "False cases that wake somebody",
	FalseAtSetUp:         "… of which during set-up",
	FalseInReview:        "False cases in a review",
	FalseBlock:           "… an unlabelled block",
	FalseImport:          "… an imported row that repeats a guest",
	FalseLimit:           "… a notice period or booking window",
	FalseSiteLink:        "… a site's own link between rooms",
	FalseInTransit:       "… a partner's change still on its way",
	FalseAwaitingRelease: "… a cancellation awaiting release",
	FalseMasked:          "… a cancellation masked by an echo",
	FalseMirror:          "… a hand-made copy",
	FalseLeftover:        "… a leftover link",
	FalseNoShow:          "… a no-show that its site still shows",
	FalseEcho:            "… an echo",
	Lingering:            "Cases open with no double sale, once settled",

	Questions:       "Questions asked",
	WakingQuestions: "Questions that wake somebody",
	HeldBackNotices: "Notices of nights held back",
	Answers:         "Answers from the host",
	RefusedAnswers:  "Answers that nightbook refused",
	EarlyReleases:   "Releases tried unasked, before the feed had lost the nights",
}

func (f Figure) String() string { return figureNames[f] }

// IsFalseCause reports whether the figure is one of the causes of a false case.
func (f Figure) IsFalseCause() bool { return FalseBlock <= f && f <= FalseEcho }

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

// PerHostMonth returns the sum of some figures as a rate, for a host who sells ten stays a month.
func (t *Tally) PerHostMonth(figures ...Figure) float64 {
	sum := 0
	for _, f := range figures {
		sum += t[f]
	}
	return staysPerHostMonth * float64(sum) / float64(max(1, t[Sales]))
}

// WakingPerHostMonth returns how often a false case or a question wakes somebody once
// the house is set up. Every run begins with a set-up, which in life happens once.
func (t *Tally) WakingPerHostMonth() float64 {
	return t.PerHostMonth(FalseUrgent, WakingQuestions) - t.PerHostMonth(FalseAtSetUp)
}

// HiddenPercent returns the share of double sales that were hidden.
func (t *Tally) HiddenPercent() float64 {
	return 100 * float64(t[Hidden]) / float64(max(1, t[DoubleSales]))
}
