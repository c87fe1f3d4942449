package master

// Action is what a [HistoryLine] records. Its values are stored, and shown by the API.
type Action string

// What happens to a stay.
const (
	ActionHeld         Action = "held"
	ActionExtended     Action = "extended"
	ActionBooked       Action = "booked" // A direct booking was made, with or without a hold.
	ActionSold         Action = "sold"   // A seller reported a new stay.
	ActionBlocked      Action = "blocked"
	ActionImported     Action = "imported"     // It came from a spreadsheet.
	ActionEnteredLate  Action = "entered_late" // It was over by then.
	ActionBilled       Action = "billed"       // The detail is the bill's number.
	ActionMoved        Action = "moved"        // Its room or dates changed.
	ActionVacated      Action = "vacated"      // It gave up some of its nights.
	ActionDescribed    Action = "described"    // Its details changed.
	ActionRepriced     Action = "repriced"     // Its total changed.
	ActionReclassified Action = "reclassified" // Its kind changed.
	ActionRuled        Action = "ruled"        // A person said what a site's entry is.
	ActionAdopted      Action = "adopted"      // It gained or lost its connection.
	ActionMerged       Action = "merged"
	ActionUnmerged     Action = "unmerged"
	ActionClashed      Action = "clashed" // It became part of a case.
	ActionWalked       Action = "walked"  // The guest was given a bed elsewhere, or a refund.
	ActionNoShow       Action = "no_show"
	ActionLeftEarly    Action = "left_early"
	ActionReinstated   Action = "reinstated" // A no-show or an early departure was undone.
	ActionResent       Action = "resent"     // The nightly comparison found that a partner had it wrong.
	ActionCancelled    Action = "cancelled"
	ActionReleased     Action = "released"
	ActionLapsed       Action = "lapsed"
	ActionDisplaced    Action = "displaced"
)

// What happens to a stay of a group.
const (
	ActionRoomJoined Action = "room_joined" // Another room was booked for its party.
)

// What happens to a stay's money.
const (
	ActionPaid           Action = "paid"
	ActionRefunded       Action = "refunded"
	ActionPayoutChanged  Action = "payout_changed" // Or its commission.
	ActionFeeChanged     Action = "fee_changed"
	ActionPrepaidChanged Action = "prepaid_changed" // What its guest paid a booking app.
	// ActionToCollectChanged is a change to its [Prepayment], whatever caused it.
	ActionToCollectChanged Action = "to_collect_changed"
)

// What happens to a property, its rooms and its cases.
const (
	ActionPropertyChanged  Action = "property.changed"
	ActionPropertyRetired  Action = "property.retired"
	ActionPropertyDeleted  Action = "property.deleted"
	ActionRoomAdded        Action = "room.added"
	ActionRoomChanged      Action = "room.changed"
	ActionRoomDeleted      Action = "room.deleted"
	ActionNightsEdited     Action = "nights.edited"
	ActionCalendarRepaired Action = "calendar.mended"
	ActionCaseOpened       Action = "clash.opened"
	ActionCaseClosed       Action = "clash.closed"
)

// What changes who may sell a night.
const (
	ActionSetAside            Action = "set_aside"
	ActionAllotted            Action = "allotted"
	ActionAllotmentOpened     Action = "allotment.opened"
	ActionAllotmentForced     Action = "allotment.forced"
	ActionAllotmentRecalled   Action = "allotment.recalled"
	ActionAllotmentOverridden Action = "allotment.overridden"
	ActionAllotmentEnded      Action = "allotment.ended"
	ActionFestivalBegun       Action = "festival.begun"
	ActionFestivalEnded       Action = "festival.ended"
)

// What happens to a connection. Other packages record these, with [Editor.Record].
const (
	ActionConnectionAdded    Action = "connection.added"
	ActionConnectionChanged  Action = "connection.changed"
	ActionConnectionMapped   Action = "connection.mapped"
	ActionConnectionRotated  Action = "connection.rotated"
	ActionConnectionReleased Action = "connection.released"
	ActionConnectionDeleted  Action = "connection.deleted"
	ActionTaskClosed         Action = "task.closed" // The host closed nights by hand on a site.
	ActionTaskReopened       Action = "task.reopened"
)

// endActions has the action for each state in which a stay ends.
var endActions = map[State]Action{Cancelled: ActionCancelled, Released: ActionReleased, Lapsed: ActionLapsed, Displaced: ActionDisplaced}
