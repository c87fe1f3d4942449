package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestUndoingANoShowOnItsStayReopensItsCaseByHand(t *testing.T) {
	for name, end := range map[string]func(burstPipe){
		"on the case": func(p burstPipe) { p.host.Press("Record it", "outcome", "no_show") },
		"on the stay": func(p burstPipe) { p.host.Open(p.stay).Press("Mark as no-show") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newBurstPipe(t)
			end(p)
			p.Cases(0)
			p.host.Open(p.stay).Want("Still blocked").WantNot("Freed for other guests")
			p.host.Press("Undo: the guest has come").Want("has their nights again", "A guest needs another room")
			p.Get("/v1"+p.path).Is("state", "open").Is("clash_ended", false).Is("kept_closed.2", apitest.Day(2))
			p.Cases(1)
			p.WantFree(p.room, 0, "0001")
		})
	}
}

func TestAnEarlyDepartureIsUndoneDespiteTheBlockOfItsOwnCase(t *testing.T) {
	p := newBurstPipe(t)
	p.Wait(24 * time.Hour)
	p.OK("POST /v1"+p.stay+"/early-departure", body{"date": apitest.Day(2)})
	p.host.Open(p.stay).Press("Undo: the guest is staying").Want("has their nights again")
	p.Get("/v1"+p.path).Is("state", "open").Is("nights.1", apitest.Day(2))
}

func TestANoShowIsNotUndoneOnceItsMendedRoomIsSold(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Record it", "outcome", "no_show").Press("The room can be sold again")
	p.Book(p.room, 1, 2)
	p.host.Open(p.stay).Want("Freed for other guests").Press("Undo: the guest has come").Want("not free")
}
