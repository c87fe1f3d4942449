package web_test

import (
	"net/http"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestSetUpAsksHowTheSiteSellsTheRoom(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "booking", apitest.Closed(0, 1), apitest.Closed(90, 540))
	b := h.host.Open(pageOf(site.Path)+"/setup").Want("How does Booking.com sell this room?", "closed to the end of its calendar")
	b.WantNot("whole place").Press("Save the answers", "window_days", "90", "notice_days", "1").WantNot("closed to the end of its calendar")
	h.WantFree(h.room, 0, "01")
	b.Press("Only its notice: sell them elsewhere").Want("That is settled", "Give").WantField("window_days", "90")
	h.WantFree(h.room, 0, "11")
	b.Open("/rooms/"+h.room+"/nights/"+day(100)).Want("On sale", "Booking.com shows Attic closed", "guests cannot book this far ahead")
}

func TestAnOlderPageUndoesNoHabit(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "booking")
	h.OK("PATCH "+site.Path, apitest.Body{"window_days": 90})
	older := h.host.Open(pageOf(site.Path))
	h.OK("PATCH "+site.Path, apitest.Body{"window_days": 200})
	older.Press("Save the answers", "notice_days", "2").WantField("window_days", "200").WantField("notice_days", "2")
}

func TestTheSecondAnswerToAQuestionChangesNothing(t *testing.T) {
	h := newHome(t)
	h.Connect(h.room, "booking", apitest.Closed(90, 540))
	support := webtest.SignIn(t, h.Daemon, account.Support).Open("/today?property=" + h.property)
	h.host.Open("/today").Want("stay closed until you answer").Press("Closed everywhere").Want("Nothing needs you")
	support.Press("Not opened there: sell them elsewhere").Want("answered already")
	h.WantFree(h.room, 100, "0")
}

func TestAStayOffersOnlyTheAnswersThatFitIt(t *testing.T) {
	h := newHome(t)
	stays := h.Connect(h.room, "airbnb", apitest.Reserved(3, 5, "HMAAAA1111"), apitest.Blocked(8, 9)).Stays(2)
	h.host.Open("/stays/" + stays[0].ID()).WantNot("closed these nights for")
	h.host.Open("/stays/"+stays[1].ID()).Want("What has Airbnb closed these nights for?").WantNot("Only a block", "A copy of our own").
		Press("Closed on Airbnb only").Want("A person said that it closes that site only")
}

func TestASheetsGuestCanBeSeparatedEvenAfterTheSiteCancels(t *testing.T) {
	h := newHome(t)
	airbnb := h.Connect(h.room, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111"))
	entry := "/stays/" + airbnb.Stays(1)[0].ID()
	path, _ := upload(t, h.host, "Room,Check-in,Nights,Guest\nAttic,"+day(12)+",2,Meera")
	h.host.Open(path).Press("Import").Open("/today").Want("HMAAAA1111").Press("The same guest")
	airbnb.Sell()
	h.OK("POST "+airbnb.Path+"/release", nil)
	h.WantFree(h.room, 12, "11")
	h.host.Open(entry).Follow("Meera").Press("Separate them")
	h.WantFree(h.room, 12, "00")
}

func TestCallingAnEntryAnEchoCanBeTakenBackOnItsNight(t *testing.T) {
	h := newHome(t)
	loft := h.Room(h.property, body{"name": "Loft"})
	cottage := h.Room(h.property, body{"name": "Cottage", "contains": []string{h.room, loft}})
	site := h.Connect(cottage, "booking")
	h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(20, 22))
	site.Answer(http.StatusBadGateway, "")
	site.WantFeed(20, 22)
	site.Sell(apitest.Closed(20, 22))
	h.host.Open("/today").Press("Neither: sell the other rooms")
	h.WantFree(loft, 20, "11")
	h.host.Open("/rooms/" + loft + "/nights/" + day(21)).Press("It is no copy")
	h.WantFree(loft, 20, "00")
	h.host.Open("/today").Want("Is the whole place still taken")
}
