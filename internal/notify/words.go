package notify

import (
	"strings"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/manual"
	"nightbook/ical"
	"nightbook/internal/exposure"
	"nightbook/master"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

const (
	checkOutNote = " Each range ends on the day of check-out, whose night is not included."
	closeWords   = "{site} is still selling these nights, and cannot read our calendar. Close them there, then tick the task." + checkOutNote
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
	channels.AlertHandoverStuck: "These allotted nights are on sale nowhere, because {site} has not been seen to stop selling them. " +
		"Refresh our calendar there and check its connection. Or close them there by hand, and force the handover.",
	channels.AlertRefused: "{site} refused our values for these nights, and still has its old ones. {detail}",
	channels.AlertDrift:   "The nightly comparison found {site} out of step with the calendar ({detail}). The right values are being sent.",
	channex.AlertUnmapped: "A guest is coming whose room is not closed here: {detail}. Map its room type, or book those nights by hand.",
	channex.AlertHub:      "Channex reports a problem with one of its sites: {detail}. Its dashboard has the particulars.",
	FeedFailing: "{site} could not be read for 30 minutes, so its new bookings are not closing nights elsewhere. " +
		"The nights that it had closed stay closed. The error: {detail}.",
	FetchStopped: "{site} has stopped fetching our calendar, so it may sell nights that are taken. " +
		"Check that our link is still among the calendars that it imports.",
	NeverFetched: "{site} has never fetched our calendar, so it may sell nights that are taken. " +
		"Add our link to the calendars that it imports.",
	exposure.AlertUnfetched: "These nights are sold, and {site} goes on selling them until it next fetches our calendar. {refresh}: " +
		"look among the listing's imported calendars. This alert ends when it fetches. That is no proof that it has closed them, so check.",
	exposure.AlertUnsent: "These nights are sold, and {site} has not taken the change, so it may sell them again. " +
		"We keep trying. To be safe, close them there by hand." + checkOutNote,
	manual.AlertCloseNow: closeWords,
	manual.AlertClose:    closeWords,
	manual.AlertReopen: "These nights are free again, but still closed on {site}. Check that the task is still open, reopen them there, " +
		"then tick it." + checkOutNote,
	rescue.AlertOfferReceived: "A guest from another property needs a bed, and your room is being held for them: {detail}. " +
		"Decline the offer if you cannot take them.",
	rescue.AlertOfferAccepted: "A guest from another property has accepted your room and is coming: {detail}.",
	rescue.AlertOfferUndone:   "The rescued guest is not coming after all, and your room is on sale again: {detail}.",
}

// Words puts an alert into words for a host.
func Words(sites *ical.Sites, a master.Alert) string {
	return fill(alertWords[a.Kind], sites, a.Seller.Site, a.Detail)
}

func fill(words string, sites *ical.Sites, site, detail string) string {
	name := siteName(sites, site)
	refresh := "Have " + name + " import our calendar now"
	if profile, _ := sites.Get(site); profile.RefreshButton != "" {
		refresh = "Press " + profile.RefreshButton + " on " + name
	}
	return strings.NewReplacer("{site}", name, "{refresh}", refresh, "{detail}", detail).Replace(words)
}

func siteName(sites *ical.Sites, id string) string {
	if id == "other" {
		return "another site"
	}
	if site, known := sites.Get(id); known {
		return site.Name
	}
	return id
}
