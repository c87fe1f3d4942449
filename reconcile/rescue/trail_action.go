package rescue

// Action is what an [Entry] records. Its values are stored, shown by the API, and name messages.
type Action string

// What is done on a case.
const (
	ActionTaken      Action = "taken"
	ActionReassigned Action = "handed_over" // Given to another agent, or put back in the queue.
	ActionTakenOver  Action = "taken_over"  // From whoever had it.
	ActionReturned   Action = "returned"    // To the queue, since its owner is off duty.
	ActionEdited     Action = "edited"
	ActionNoted      Action = "note"
	ActionFactsAdded Action = "facts"   // Details of a stay were added.
	ActionChecked    Action = "checked" // Its sites were read.
	ActionAnswered   Action = "answered"
	ActionEscalated  Action = "escalated"
	ActionCharged    Action = "charged"
	ActionPaid       Action = "paid"   // Some of its lines were marked as settled.
	ActionUnpaid     Action = "unpaid" // That mark was taken back.
	ActionWalked     Action = "walked"
	ActionClosed     Action = "closed"
	ActionUndone     Action = "undone"
	ActionReopened   Action = "reopened"
	ActionSwapKept   Action = "swap_kept" // A guest who had made way could not be moved back.
)

// What happens to an offer, to the bed that it gave, and to the booking that it replaced.
const (
	ActionOffered        Action = "offered"
	ActionOfferAccepted  Action = "offer_accepted"
	ActionOfferDeclined  Action = "offer_declined"
	ActionOfferWithdrawn Action = "offer_withdrawn"
	ActionOfferLapsed    Action = "offer_lapsed"
	ActionOfferUndone    Action = "offer_undone"
	ActionBedSafe        Action = "bed_safe"
	ActionBedClashed     Action = "bed_clashed"
	ActionBedMoved       Action = "bed_moved"
	ActionBedRefunded    Action = "bed_refunded"
	ActionBedCancelled   Action = "bed_cancelled"
	ActionBedTooSmall    Action = "bed_too_small"
	ActionFirstCancelled Action = "first_cancelled"
	ActionFirstRedated   Action = "first_redated"
)

// The action for each state that an offer or a bed can come to.
var (
	offerActions = map[OfferState]Action{
		Accepted: ActionOfferAccepted, Declined: ActionOfferDeclined, Withdrawn: ActionOfferWithdrawn,
		Lapsed: ActionOfferLapsed, Undone: ActionOfferUndone,
	}
	bedActions = map[Bed]Action{
		BedSafe: ActionBedSafe, BedClashed: ActionBedClashed, BedRefunded: ActionBedRefunded, BedCancelled: ActionBedCancelled,
	}
)
