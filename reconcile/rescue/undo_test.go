package rescue_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestUndoingAnAnswerLeavesTheEntryWhole(t *testing.T) {
	answers := []body{{"answer": "block"}, {"answer": "site_only"}, {"answer": "echo"}, {"answer": "same_guest"}, {"answer": "same_guest", "book": true}}
	for _, answer := range answers {
		for _, booked := range []int{3, 4, 5} {
			t.Run(fmt.Sprint(answer, booked), func(t *testing.T) {
				d := apitest.Start(t)
				room := d.Room(d.Property())
				site, airbnb := d.Connect(room, "booking"), d.Connect(room, "airbnb")
				airbnb.Sell(apitest.Reserved(booked, booked+1, "HMAAAA1111"))
				site.Sell(apitest.Closed(3, 6))
				before, entry := d.Cases(1)[0], site.Stays(1)[0].ID()
				path := "/v1/rescues/" + before.ID()
				for range 2 {
					d.OK("POST "+path+"/answer", answer).Is("outcome", "dismissed")
					d.OK("POST "+path+"/undo", nil).Is("state", "open").Is("clash_ended", false)
					site.Sync()
					site.Stays(1)[0].Is("id", entry).Is("check_in", day(3)).Is("check_out", day(6)).Is("kind", "unknown")
					d.Cases(1)[0].Is("id", before.ID()).Is("stays", before.Str("stays")).Is("nights", before.Str("nights"))
				}
			})
		}
	}
}

func TestAnEchoOfTheWholeEntryCanBeUndone(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	site.Sell(apitest.Closed(2, 4))
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	d.OK("POST "+path+"/answer", body{"answer": "echo"}).Is("outcome", "dismissed")
	d.OK("POST "+path+"/undo", nil).Is("clash_ended", false)
	site.Stays(1)

	d.OK("POST "+path+"/answer", body{"answer": "echo"})
	d.OK("DELETE "+site.Path, nil)
	d.OK("POST "+path+"/undo", nil).Is("clash_ended", true)
}

func ledgerTotal(t *testing.T, dossier apitest.Value) (total int) {
	t.Helper()
	for _, entry := range dossier.List("ledger") {
		amount, err := strconv.Atoi(entry.Str("amount"))
		if err != nil {
			t.Fatal(err)
		}
		total += amount
	}
	return total
}

func TestUndoTakesBackOnlyWhatStillStandsOfACost(t *testing.T) {
	for name, c := range map[string]struct {
		entries []int
		left    int
	}{
		"corrected whole":         {[]int{-700}, 0},
		"corrected in part":       {[]int{-200}, 0},
		"another added":           {[]int{500}, 500},
		"another added and gone":  {[]int{500, -500}, 0},
		"corrected after another": {[]int{500, -700}, 500},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.support.OK("POST "+s.path+"/close", body{"outcome": "refunded", "sleeps": "At home", "amount": 700})
			for _, amount := range c.entries {
				s.support.OK("POST "+s.path+"/ledger", body{"kind": "refund", "amount": amount})
			}
			s.support.OK("POST "+s.path+"/undo", nil)
			if total := ledgerTotal(t, s.Get(s.path).Value); total != c.left {
				t.Errorf("the ledger comes to %d, want %d", total, c.left)
			}
		})
	}
}

func TestUndoSendsNobodyBackToADeletedRoom(t *testing.T) {
	s := newScene(t)
	_, near := s.neighbour(3)
	s.accept(s.offer(near, body{"stay": s.direct}).Want(201)).Want(200)
	s.host.OK("DELETE "+s.airbnb.Path+"?stays=cancel", nil)
	s.host.OK("DELETE /v1/rooms/"+s.room, nil)
	s.support.Do("POST "+s.path+"/undo", nil).Want(409).Has("detail", "deleted")
	s.WantFree(near, 2, "000")
}

func TestEachHostIsANamelessHostToTheOther(t *testing.T) {
	s := newScene(t)
	named := func(host apitest.Client, name string) apitest.Client {
		return s.As(s.Create("/v1/accounts/"+host.Get("/v1/me").Str("account")+"/tokens", body{"role": "host", "name": name}).Str("token"))
	}
	receiver, near := s.neighbour(3)
	asha, bhim := named(s.host, "Asha"), named(receiver, "Bhim")
	asha.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"name": "Meera", "phone": "+911000011111"}})
	bhim.OK("POST /v1/offers/"+asha.Create(s.path+"/offers", body{"room": near}).ID()+"/decline", nil)
	bed := asha.OK("POST /v1/offers/"+asha.Create(s.path+"/offers", body{"room": near}).ID()+"/accept", nil).Str("booking")
	asha.OK("POST "+s.path+"/undo", nil)

	history := bhim.Get("/v1/properties/"+bhim.Get("/v1/rooms/"+near).Str("property")+"/history").Has("items", "Bhim")
	theirs := history.Text() + bhim.Get("/v1/stays/"+bed).Text()
	for _, secret := range []string{"Asha", "Meera", "11111"} {
		if strings.Contains(theirs, secret) {
			t.Errorf("the receiving host is shown %s: %s", secret, theirs)
		}
	}
	if ours := asha.Get(s.path).Has("trail", "Asha").Text(); strings.Contains(ours, "Bhim") {
		t.Errorf("the case names the receiving host's person: %s", ours)
	}
}

// movedInHouse has the direct guest accept another room of the house, and returns their new stay's path.
func (s *scene) movedInHouse() string {
	return "/v1/stays/" + s.accept(s.offer(s.host.Room(s.property), body{"stay": s.direct}).Want(201)).Want(200).Str("booking")
}

func TestCancellingADirectGuestsNewStayInTheHouseCancelsTheGuest(t *testing.T) {
	s := newScene(t)
	s.host.OK("POST "+s.movedInHouse()+"/cancel", nil)
	s.Get("/v1/stays/"+s.direct).Is("state", "cancelled")
	s.Get(s.path).Is("state", "closed").Is("outcome", "cancelled")
}

func TestAnUndoInTheHouseLosesNothingThatTheHostHasAdded(t *testing.T) {
	s := newScene(t)
	bed := s.movedInHouse()
	checkOut := s.Get(bed).Str("check_out")
	s.host.OK("PATCH "+bed, body{"check_out": apitest.Day(12), "note": "Paid 5000", "guest": body{"phone": "90000 22222"}})
	s.support.Do("POST "+s.path+"/undo", nil).Want(409)
	s.host.OK("PATCH "+bed, body{"check_out": checkOut})
	s.support.OK("POST "+s.path+"/undo", nil)
	s.Get("/v1/stays/"+s.direct).Is("guest.phone", "90000 22222").Is("note", "Paid 5000")
}
