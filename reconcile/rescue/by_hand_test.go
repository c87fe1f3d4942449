package rescue_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

// emptyHouse is a scene with a room and no guest.
func emptyHouse(t *testing.T) *scene {
	d := apitest.Start(t)
	s := &scene{Daemon: d, support: agent(d, "night shift")}
	s.host, s.property = house(d, 0, false)
	s.room = s.host.Room(s.property)
	return s
}

// burstPipe is a direct booking for three nights from a day, whose host has opened a case for it.
func burstPipe(t *testing.T, from int) *scene {
	s := emptyHouse(t)
	s.direct = s.host.Book(s.room, from, from+3)
	s.open(s.direct)
	return s
}

func (s *scene) open(stay string) apitest.Reply {
	opened := s.host.Create("/v1/rescues", body{"stay": stay, "reason": "Burst pipe"})
	s.path = "/v1/rescues/" + opened.ID()
	return opened
}

func (s *scene) close(outcome string, more ...body) apitest.Reply {
	request := body{"outcome": outcome}
	for _, extra := range more {
		maps.Copy(request, extra)
	}
	return s.support.Do("POST "+s.path+"/close", request)
}

func (s *scene) wantNights(t *testing.T, field string, days ...int) {
	t.Helper()
	var got, want []string
	for _, date := range s.Get(s.path).List(field) {
		got = append(got, date.Text())
	}
	for _, n := range days {
		want = append(want, day(n))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s is %v, want %v", field, got, want)
	}
}

func TestACaseByHandOutlastsPollsAndClashesAndKeepsItsRoomClosed(t *testing.T) {
	s := burstPipe(t, 2)
	s.Get(s.path).Is("by_hand", true).Is("reason", "Burst pipe").Is("stays.0", s.direct).Is("advice.reason", "cannot_stay")
	s.host.Do("POST /v1/rescues", body{"stay": s.direct, "reason": "Again"}).Want(409).Has("detail", strings.TrimPrefix(s.path, "/v1/rescues/"))

	site := s.host.Connect(s.room, "airbnb")
	site.Sell(apitest.Reserved(4, 6, "HMAAAA1111"))
	s.Cases(2)
	site.Show()
	s.Pass(4*time.Hour, 20*time.Minute)
	s.Cases(1)[0].Is("by_hand", true).Is("clash_ended", false)
	s.wantNights(t, "nights", 2, 3, 4)

	_, near := s.neighbour(3)
	s.accept(s.offer(near).Want(201)).Want(200)
	s.Get(s.path).Is("outcome", "rehoused")
	s.WantFree(s.room, 1, "1000")
	s.support.OK("POST "+s.path+"/undo", nil).Is("clash_ended", false)
	s.close("refunded").Want(200).Is("state", "closed")
	s.wantNights(t, "kept_closed", 2, 3, 4)

	s.host.OK("POST "+s.path+"/reopen-room", nil).Is("room_sellable", true)
	s.WantFree(s.room, 2, "11")
}

func TestOnlyAGuestWithANightLeftGetsACaseByHandAndOnlyFromTheirHost(t *testing.T) {
	s := emptyHouse(t)
	stay, gone := s.host.Book(s.room, 0, 1), s.host.Book(s.room, 5, 6)
	s.host.Cancel(gone)
	block := s.host.Create("/v1/rooms/"+s.room+"/blocks", apitest.Dates(8, 9)).ID()
	ask := func(who apitest.Client, stay, reason string) apitest.Reply {
		return who.Do("POST /v1/rescues", body{"stay": stay, "reason": reason})
	}
	ask(s.host, stay, " ").Want(422)
	ask(s.host, stay, strings.Repeat("a", 20000)).Want(422)
	ask(s.Host(), stay, "Leak").Want(404)
	ask(s.host, gone, "Leak").Want(409)
	ask(s.host, block, "Leak").Want(409)
	s.Wait(19 * time.Hour) // Eight the next morning.
	ask(s.support, stay, "Leak").Want(409).Has("detail", "no night left")
	s.Cases(0)
}

func TestASellableRoomGoesOnSaleOnceItsGuestIsWalked(t *testing.T) {
	s := emptyHouse(t)
	stay := s.host.Book(s.room, 2, 4)
	s.path = "/v1/rescues/" + s.support.Create("/v1/rescues", body{"stay": stay, "reason": "Turned away", "room_sellable": true}).ID()
	s.WantFree(s.room, 2, "00")
	s.close("outside", body{"sleeps": "Hotel Pine"}).Want(200)
	s.WantFree(s.room, 2, "11")
}

func TestAGuestInMidStayNeedsOnlyTheNightsLeft(t *testing.T) {
	for wait, first := range map[time.Duration]int{13 * time.Hour: 0, 20 * time.Hour: 1} { // At two and at nine the next morning.
		t.Run(wait.String(), func(t *testing.T) {
			s := emptyHouse(t)
			stay := s.host.Book(s.room, 0, 3)
			_, near := s.neighbour(3)
			s.Wait(wait)
			s.open(stay).Is("nights.0", day(first))
			s.support.Get(s.path + "/options").Items(1)[0].Is("check_in", day(first)).Is("check_out", day(3)).Is("clashing_nights_only", false)
			s.accept(s.offer(near).Want(201)).Want(200)
			s.Cases(0)
		})
	}
}

func TestACaseByHandLeftOvernightIsForTheNightsStillLeft(t *testing.T) {
	s := burstPipe(t, 0)
	_, near := s.neighbour(3)
	s.Wait(20 * time.Hour)
	offer := s.offer(near).Want(201)
	offer.Is("check_in", day(1))
	s.accept(offer).Want(200)
	s.Cases(0)
}

func TestAnUntouchedCaseByHandClosesOnceItsNightsAreOver(t *testing.T) {
	s := burstPipe(t, 0)
	s.Wait(68 * time.Hour)
	s.RunJobs()
	s.host.Book(s.room, 9, 10)
	s.Cases(1)[0].Is("clash_ended", false)
	s.Wait(4 * time.Hour)
	s.RunJobs()
	s.Get(s.path).Is("outcome", "passed")
}

func TestACaseByHandFollowsItsStay(t *testing.T) {
	s := burstPipe(t, 2)
	s.host.OK("PATCH /v1/stays/"+s.direct, apitest.Dates(4, 7))
	s.wantNights(t, "nights", 4, 5, 6)
	s.wantNights(t, "kept_closed", 2, 3, 4, 5, 6)

	s.host.OK("PATCH /v1/stays/"+s.direct, body{"room": s.host.Room(s.property)})
	s.Get(s.path).Is("outcome", "rehoused")
	s.WantFree(s.room, 1, "1000001")

	s.open(s.direct)
	s.host.Cancel(s.direct)
	s.Get(s.path).Is("outcome", "cancelled")
	s.wantNights(t, "kept_closed", 4, 5, 6)
}

func TestCancellingTheStayOfACaseByHandWithdrawsItsOffer(t *testing.T) {
	s := burstPipe(t, 2)
	_, near := s.neighbour(3)
	offer := s.offer(near).Want(201)
	s.close("settled", body{"sleeps": "Here"}).Want(409).Has("detail", "withdraw")
	s.host.Cancel(s.direct)
	s.Get("/v1/offers/"+offer.ID()).Is("state", "withdrawn")
	s.close("settled", body{"sleeps": "At home"}).Want(200)
}

func TestASitesCancellationLeavesACaseByHandOpenAndItsRoomClosed(t *testing.T) {
	s := emptyHouse(t)
	site := s.host.Connect(s.room, "airbnb")
	site.Sell(apitest.Reserved(10, 12, "HMAAAA1111"), apitest.Reserved(20, 22, "HMBBBB2222"))
	s.open(site.Stays(2)[0].ID())
	site.Show(apitest.Reserved(20, 22, "HMBBBB2222"))
	s.Pass(2*time.Hour, 20*time.Minute)
	s.Cases(1)[0].Is("clash_ended", true)
	s.WantFree(s.room, 10, "00")

	_, near := s.neighbour(3)
	s.accept(s.offer(near).Want(201)).Want(200)
	s.Cases(0)
}

func TestTheBlockOfACaseByHandDoesNotMakeAnUnlabelledGuestAnEcho(t *testing.T) {
	s := emptyHouse(t)
	site := s.host.Connect(s.room, "booking")
	site.Sell(apitest.Closed(3, 5))
	stay := site.Stays(1)[0].ID()
	s.open(stay)
	site.WantFeed(3, 5)
	s.Pass(2*time.Hour, 20*time.Minute)
	s.Cases(1)[0].Is("clash_ended", false).Is("stays.0", stay)
	s.host.Do("POST "+s.path+"/dismiss", nil).Want(409)
}

func TestTheRoomOfACaseByHandIsNeverOfferedToItsGuest(t *testing.T) {
	s := emptyHouse(t)
	dorm := s.host.Room(s.property, body{"units": 4})
	hall := s.host.Room(s.property, body{"contains": []string{s.room}})
	s.open(s.host.Book(dorm, 2, 4))
	s.WantFree(dorm, 2, "22")
	for _, option := range s.support.Get(s.path + "/options").Items(2) {
		if room := option.Str("room"); room != s.room && room != hall {
			t.Error("the guest's own room is an option")
		}
	}
	s.offer(dorm).Want(422).Has("detail", "cannot stay")
}

func TestACaseByHandCanBeWithdrawnAndThatUndone(t *testing.T) {
	s := burstPipe(t, 2)
	_, near := s.neighbour(3)
	s.offer(near).Want(201)
	s.close("withdrawn").Want(200).Is("outcome", "withdrawn")
	s.WantFree(near, 2, "111")
	s.wantNights(t, "kept_closed")
	s.Get("/v1/stays/"+s.direct).Is("state", "confirmed")

	s.support.OK("POST "+s.path+"/undo", nil).Is("state", "open").Is("clash_ended", false)
	s.wantNights(t, "kept_closed", 2, 3, 4)

	s.close("withdrawn").Want(200)
	first := s.path
	s.open(s.direct)
	s.support.Do("POST "+first+"/undo", nil).Want(409).Has("detail", "already")
}

func TestAClashCannotBeWithdrawn(t *testing.T) {
	newScene(t).close("withdrawn").Want(409)
}

func TestTheReasonIsErasedWithTheGuestsDetails(t *testing.T) {
	s := burstPipe(t, 2)
	s.close("refunded").Want(200)
	s.Wait(200 * 24 * time.Hour)
	s.RunJobs()
	if dossier := s.Get(s.path); strings.Contains(string(dossier.Raw), "Burst pipe") {
		t.Errorf("the reason is still in %s", dossier.Raw)
	}
}

func TestACaseByHandFollowsItsGuestThroughAMerger(t *testing.T) {
	s := emptyHouse(t)
	s.direct = s.host.Book(s.room, 2, 5)
	site := s.host.Connect(s.room, "airbnb")
	site.Sell(apitest.Reserved(2, 5, "HMAAAA1111"))
	sold := site.Stays(1)[0].ID()
	s.open(sold)
	s.host.OK("POST /v1/stays/merge", body{"stays": []string{s.direct, sold}})
	s.Cases(1)[0].Is("by_hand", true).Is("clash_ended", false)
	for _, stay := range []string{s.direct, sold} {
		s.host.Do("POST /v1/rescues", body{"stay": stay, "reason": "Again"}).Want(409)
	}
	s.close("refunded").Want(200).Is("state", "closed")
}

func TestACaseByHandReopensWhenAClashsDecisionIsUndone(t *testing.T) {
	for _, outcome := range []string{"refunded", "no_show", "unreachable"} {
		t.Run(outcome, func(t *testing.T) {
			s := emptyHouse(t)
			s.direct = s.host.Book(s.room, 0, 3)
			s.host.Connect(s.room, "airbnb").Sell(apitest.Reserved(0, 3, "HMAAAA1111"))
			ofClash := "/v1/rescues/" + s.Cases(1)[0].ID()
			s.open(s.direct)
			s.support.OK("POST "+ofClash+"/close", body{"outcome": outcome, "stay": s.direct})
			s.Cases(0)
			s.support.OK("POST "+ofClash+"/undo", nil)
			s.Get(s.path).Is("state", "open").Is("clash_ended", false)
			s.Get(s.path+"/timeline").Has("events", "opened again")
		})
	}
}

func TestACaseByHandStaysClosedOnceItsRoomIsMended(t *testing.T) {
	s := burstPipe(t, 0)
	s.close("unreachable").Want(200)
	s.host.OK("POST "+s.path+"/reopen-room", nil)
	s.host.OK("POST /v1/stays/"+s.direct+"/check-in", body{})
	s.Cases(0)
}

func TestACaseByHandForAPartnersStayOutlastsItsUpdates(t *testing.T) {
	s := emptyHouse(t)
	partner := s.host.Partner(s.property, nil)
	partner.Put("a", 1, "confirmed", s.room, 2, 4).Want(200)
	s.open(s.host.Get("/v1/stays?property=" + s.property).Items(1)[0].ID())
	partner.Put("a", 2, "confirmed", s.room, 2, 5).Want(200)
	s.wantNights(t, "nights", 2, 3, 4)
	_, near := s.neighbour(3)
	s.accept(s.offer(near).Want(201)).Want(200)
	partner.Put("a", 3, "confirmed", s.room, 2, 5).Want(200)
	s.Cases(0)
	partner.Put("a", 4, "cancelled", s.room, 2, 5).Want(200)
	s.WantFree(s.room, 1, "10001")
}

func TestACaseByHandForAHubsStayKeepsTheRoomClosedThere(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room := d.Room(property)
	hub := d.ConnectHub(fake, channextest.Property{}, property, room, 1)
	booking := hub.Booking("1", 2, 4)
	booking.ID = hub.Revise(booking)
	d.Pass(2*time.Minute, 30*time.Second)
	d.Create("/v1/rescues", body{"stay": d.Get("/v1/stays?property=" + property).Items(1)[0].ID(), "reason": "Burst pipe"})
	booking.Status = "cancelled"
	hub.Revise(booking)
	d.Pass(2*time.Minute, 30*time.Second)
	d.Cases(1)[0].Is("clash_ended", true)
	if free := hub.Availability(hub.RoomType, apitest.Today.Add(2)); free != 0 {
		t.Errorf("the hub has %d free", free)
	}
}

func TestAClashAdvisesMovingTheGuestWhoMustGoAnyway(t *testing.T) {
	s := emptyHouse(t)
	s.direct = s.host.Book(s.room, 0, 3)
	s.host.OK("POST /v1/stays/"+s.direct+"/check-in", body{})
	s.path = "/v1/rescues/" + s.support.Create("/v1/rescues", body{"stay": s.direct, "reason": "Turned away", "room_sellable": true}).ID()
	s.close("outside", body{"sleeps": "Hotel Pine"}).Want(200)
	s.host.Book(s.room, 0, 3)
	s.support.OK("POST "+s.path+"/undo", nil)
	for _, c := range s.Cases(2) {
		s.Get("/v1/rescues/"+c.ID()).Is("advice.stay", s.direct).Is("advice.reason", "cannot_stay")
	}
	_, near := s.neighbour(3)
	s.accept(s.offer(near).Want(201)).Want(200)
	s.Cases(0)
}
