package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// doubleBooking is a room booked directly for days 2 to 5 and then sold on a site
// for 4 to 7, with a dearer room free at another host's.
type doubleBooking struct {
	home

	path, spare        string
	site               *apitest.Site
	support, neighbour *webtest.Browser
}

func newDoubleBooking(t *testing.T, site string, sale apitest.Event) doubleBooking {
	d := doubleBooking{home: newHome(t)}
	d.OK("PATCH /v1/properties/"+d.property, body{"phone": "0135 000 0000", "latitude": 30.45, "longitude": 78.07})
	d.Create("/v1/bookings", apitest.Dates(2, 5, body{"room": d.room, "guest": body{"name": "Meera", "phone": "+44 20 0000 0000"}}))
	d.site = d.Connect(d.room, site)
	d.site.Sell(sale)
	other := d.Host()
	property := other.Create("/v1/properties", body{
		"name": "Oak <i>View</i>", "timezone": "Asia/Kolkata", "currency": "INR", "phone": "10000 11111", "latitude": 30.46, "longitude": 78.07, "takes_rescues": true,
	}).ID()
	d.spare = other.Room(property, body{"name": "Loft", "price": 500000})
	d.path = "/rescues/" + d.Cases(1)[0].ID()
	d.support, d.neighbour = webtest.SignIn(t, d.Daemon, account.Support), webtest.SignIn(t, d.Daemon, account.Host, property)
	return d
}

func soldTwice(t *testing.T) doubleBooking {
	return newDoubleBooking(t, "airbnb", apitest.Reserved(4, 7, "HMAAAA1111"))
}

// offer offers the spare room, and returns the guest's link.
func (d doubleBooking) offer() string {
	d.support.Open(d.path).Press("Offer Loft")
	return d.guestLink()
}

func (d doubleBooking) guestLink() string {
	return d.support.Find(`[id^=message-] input`).AttrOr("value", "")
}

func chatLink(t *testing.T, b *webtest.Browser, text string) (number, message string) {
	t.Helper()
	u, err := url.Parse(b.Find(`a:contains("`+text+`")`).AttrOr("href", ""))
	if err != nil || u.Host != "wa.me" {
		t.Fatalf("%s leads to %v (%v)", text, u, err)
	}
	return u.Path[1:], u.Query().Get("text")
}

func TestRescueFromQueueToAcceptance(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open("/rescues").Want("Deodar House · Attic", "2 hours left", "Offer another room", "Nobody has this case")
	b.Press("Take").Want("You have this case", "Offer Airbnb guest another room", "seen later", "Meera", "HMAAAA1111",
		"Do not ask the guest to cancel", "may not let you move", "1.1 km away", "₹2,400 more", "sold the nights before it had heard")
	b.Press("Save: Airbnb guest", "guest.name", "Ravi & <b>Co</b>", "guest.phone", "10000-22222", "guest.party", "2", "paid", "12,000", "arrived", "no")
	b.Want("₹12,000", "Not yet", "₹3,000 more", "25% of the booking. That is about ₹3,000")
	link := d.offer()
	b.Want("The room is held", "Get the guest's answer")
	number, message := chatLink(t, b, "Send on WhatsApp")
	if number != "911000022222" || !strings.Contains(message, "नमस्ते Ravi & <b>Co</b> जी") || !strings.HasSuffix(message, link+"?lang=hi") {
		t.Errorf("the message to %s is %q", number, message)
	}
	if _, message := chatLink(t, b, "Send in English"); !strings.Contains(message, "We are holding Loft, Oak <i>View</i> for you") {
		t.Errorf("the message is %q", message)
	}
	d.neighbour.Open("/rescues").Want("Every guest has a bed").Follow("Loft").Want("A guest may need your room", "₹15,000").WantNot("Ravi", "Deodar")

	guest := webtest.New(t, d.Base).Open(link).Want("Oak <i>View</i>", "Fri 5 Mar", "Deodar House pays any difference").WantNot("Ravi", "part of your stay")
	if to := guest.Find(`a[href*="openstreetmap"]`); to.AttrOr("rel", "") != "noreferrer" || !strings.Contains(to.AttrOr("href", ""), "mlat=30.46") {
		t.Error("the map is missing, or would be told the link")
	}
	guest.Press("Yes, I will take this room").Want("Your room is confirmed")
	webtest.New(t, d.Base).Open(link + "?lang=hi").Want("आपका कमरा पक्का हो गया")
	d.neighbour.Open("/rescues").Follow("Loft").Want("A guest is coming", "Ravi & <b>Co</b>")
	b.Open("/rescues").Want("Every guest has a bed").Follow("Closed").Follow("Deodar House")
	b.Want("Where the guest sleeps: Loft, Oak <i>View</i>", "Price difference", "₹3,000", "Accepted Loft", "· The guest")
	if strings.Contains(d.Log(), link[strings.LastIndex(link, "/")+1:]) {
		t.Error("the guest's link is in the log")
	}

	b.Press("Undo and reopen").Want("open again", "taken back", "Earlier offers")
	guest.Open(link).Want("no longer open")
	b.Press("हिन्दी").Want("मेहमान से बुकिंग रद्द करने को न कहें", "आख़िरी फ़ैसला वापस लिया").WantNot(" the ", " at ", " to ")
}

func TestGuestLearnsWhatBecameOfAnOffer(t *testing.T) {
	d := soldTwice(t)
	link, guest := d.offer(), webtest.New(t, d.Base)
	guest.Open(link + "?answer=accept&offer=" + d.Get("/v1/offers").Items(1)[0].ID())
	d.As("").Get(strings.TrimPrefix(link, d.Base)).Items(1)[0].Is("state", "open") // Looking answers nothing, and the JSON remains.
	guest.Press("Decline this room").Want("Thank you for telling us", "Call Deodar House")

	d.offer()
	d.neighbour.Open("/rescues").Follow("Loft").Press("I cannot take this guest").Want("not coming")
	guest.Open(link).Want("no longer open")

	d.offer()
	d.support.Press("Drop this offer").Want("free again")

	d.offer()
	guest.Open(link)
	d.Wait(3 * time.Hour)
	guest.Press("Yes, I will take this room").Want("could not be taken", "has run out")
	d.Wait(24 * time.Hour)
	guest.Open(link).WantStatus(http.StatusNotFound).Want("no longer works")
	if guest.Find("body").Is("[data-once]") {
		t.Error("a page that has gone is live, so it would reload for ever")
	}
}

func TestWorkingACase(t *testing.T) {
	d := soldTwice(t)
	b := d.host.Open(d.path).WantNot("Call the host").Press("Take this case")
	b.Press("+ 4 hours").Want("Snoozed for 6 hours").Open("/rescues").Follow("Snoozed").Follow("Deodar House")
	b.Press("Set the deadline", "due", "2027-04-01T10:00").Want("within the next seven days").WantField("due", "2027-04-01T10:00")
	b.Press("Set the deadline", "due", "2027-03-02T10:00").Want("Due by 2 Mar, 10:00 am")
	b.Press("Guest is at the door").Want("Guest at the door").Press("Nobody is at the door").WantNot("Guest at the door")
	b.Press("Add the note", "note", "<script>alert(1)</script>").Want("<script>alert(1)</script>")

	d.support.Open(d.path).Want("Only The host can decide").WantNot("Drop this offer", "Snooze ").Press("Take it over")
	b.Press("Offer Loft").WantStatus(http.StatusUnprocessableEntity).Want("The support has this case")
	b.Open("/rescues?show=mine").Want("You have taken no case")
	d.support.Press("Hand over", "to", d.support.Find(`option:contains("The host")`).AttrOr("value", "")).Want("Handed over to The host")
	b.Open("/rescues?show=mine").Follow("Deodar House").Press("Hand over", "to", "").Want("Nobody has this case")
	b.Open("/rescues?show=unowned").Follow("Deodar House")

	b.Press("Record the cost", "amount", "a lot", "note", "taxi").Want("Type an amount").WantField("note", "taxi")
	b.Press("Record the cost", "amount", "800").Want("Transport", "taxi", "₹800")
	b.Post(d.path+"/ledger", url.Values{"kind": {"tip"}, "amount": {"1"}}).Want("Choose what the cost is for")

	d.site.Answer(http.StatusBadGateway, "")
	b.Press("Check the sites now").Want("Airbnb could not be read")
	b.Follow("Move this guest instead").Want("Offer Meera another room", "not the plan's advice")
	d.OK("POST /v1"+d.path+"/take", nil)
	d.OK("POST /v1"+d.path+"/handover", body{"to": ""})
	b.Press("Record how it ended", "outcome", "refunded", "sleeps", "At her sister's", "amount", "12600").Want("changed since you read it")
	b.Press("Record how it ended").Want("The guest took a refund", "Refunded Meera", "Costs in all", "₹12,600").WantNot("At her sister's")
}

func TestOfferOnOtherTerms(t *testing.T) {
	d := soldTwice(t)
	d.OK("PATCH /v1/rooms/"+d.spare, body{"min_stay": 5})
	d.host.Open(d.path).Want("must be at least 5 nights", "support can offer it").WantNot("Host agreed: offer")
	b := d.support.Open(d.path).Press("Host agreed: offer").Press("Drop this offer")
	b.Press("Hold the room", "clashing_nights_only", "true", "host_agreed", "true").Want("For Airbnb guest · Fri 5 Mar to Sat 6 Mar")
	webtest.New(t, d.Base).Open(d.guestLink()).Want("For 6–7 Mar, your room at Deodar House is still yours")
	b.Press("The guest said yes").Want("The guest has another room")
}

func TestSwapWithinTheHouse(t *testing.T) {
	d := soldTwice(t)
	busy, free := d.Room(d.property, body{"name": "Barn"}), d.Room(d.property, body{"name": "Shed"})
	d.Book(free, 6, 7)
	other := d.Book(busy, 4, 6)
	d.host.Open(d.path).Want("moves to another room in the house").Press("Offer Barn").Want("The room is held")
	d.Get("/v1/stays/"+other).Is("room", free)
}

func TestCancelledSaleIsSettledByHand(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open(d.path).Press("Take this case")
	d.site.Show(apitest.Reserved(20, 22, "HMBBBB2222"))
	b.Press("Check the sites now").Want("Checked")
	d.Pass(time.Hour, 20*time.Minute)
	b.Open(d.path).Want("Make sure nobody is on the road").Press("Close the case", "sleeps", "At home").Want("Nobody is without a bed")
}

func TestAnswersToASuspectedCase(t *testing.T) {
	d := newDoubleBooking(t, "booking", apitest.Closed(4, 7))
	b := d.host.Open("/rescues").Want("Is there really a second guest?").Follow("Deodar House").WantNot("Rooms for")
	b.Follow("Look for a room meanwhile").Want("Rooms for Booking.com guest")
	b.Post(d.path+"/answer", url.Values{"answer": {"perhaps"}}).Want("Choose one of these")
	b.Press("No, it is the same guest").Want("There was no second guest").Press("Undo and reopen")
	b.Press("No, it is a block").Want("There was no second guest").Press("Undo and reopen").Want("Is there really a second guest?")
	b.Press("Yes, a second guest").Want("sold twice for", "What Booking.com expects")
}

func TestReviewIsOneLineUntilOpened(t *testing.T) {
	h := newHome(t)
	h.Connect(h.room, "agoda", apitest.Closed(20, 22), apitest.Closed(30, 32))
	h.Connect(h.room, "booking", apitest.Closed(20, 22), apitest.Closed(30, 32))
	b := h.host.Open("/rescues?show=reviews").Want("2 overlaps came to light", "No hurry").Follow("Deodar House").Want("21–22 Mar", "31 Mar")
	b.Follow("Deodar House").Press("Make it a direct booking", "guest.name", "Tara").Want("There was no second guest")
	b.Open("/rescues").WantNot("overlaps").Follow("Deodar House").Press("Yes, a second guest").Want("Is there really a second guest?")
	b.Press("Yes, a second guest").Want("No room is free")
}

func TestAnotherAccountsCaseIsNotThere(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	offer := d.Get("/v1/offers").Items(1)[0].ID()
	d.neighbour.Open(d.path).WantStatus(http.StatusNotFound)
	for _, action := range []string{"take", "notes", "offers", "offers/" + offer, "close", "undo", "ledger", "check"} {
		d.neighbour.Post(d.path+"/"+action, url.Values{"note": {"x"}, "accept": {"true"}}).WantStatus(http.StatusNotFound)
	}
	stranger := webtest.SignIn(t, d.Daemon, account.Host, d.Host().Property())
	stranger.Open("/offers/"+offer).WantStatus(http.StatusNotFound).Post("/offers/"+offer+"/decline", nil).WantStatus(http.StatusNotFound)
	d.host.Open("/offers/" + offer).Want("Get the guest's answer") // The host who made it is led to the case.
}

func TestHostileTextOnACaseStaysText(t *testing.T) {
	const hostile = `"><img src=x onerror=alert(1)>`
	sale := apitest.Closed(4, 7)
	d := newDoubleBooking(t, "other", apitest.Event(strings.Replace(string(sale), "SUMMARY:", "SUMMARY:"+hostile, 1)))
	d.Partner(d.property, nil).Put("r1", 1, "confirmed", d.room, 4, 5, body{"guest": body{"name": hostile, "phone": "javascript:alert(1) 1000033333"}})
	b := d.support.Open("/rescues").Follow("Deodar House")
	if strings.Count(b.Words(), hostile) < 2 || b.Find(`main img, main i, [href*="javascript"]`).Length() > 0 {
		t.Errorf("the text was lost, or became markup: %s", b.Words())
	}
}

func TestSupportCanOfferARoomThatIsNotAmongTheOptions(t *testing.T) {
	d := soldTwice(t)
	for name, takes := range map[string]bool{"Far Lodge": true, "Far Villa": false} {
		far := d.Host()
		far.Room(far.Create("/v1/properties", body{"name": name, "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": takes}).ID(), body{"name": "Hut"})
	}
	d.host.Open(d.path).Press("Search", "elsewhere", "far").Want("No property that you can see").WantNot("Far Lodge")
	d.support.Open(d.path).WantNot("Far Lodge").Press("Search", "elsewhere", "far").WantNot("Far Villa").Press("Hold").Want("The room is held", "Hut, Far Lodge")
}
