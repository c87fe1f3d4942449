package partner_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestTheCutOffIsPushedWhenItComes(t *testing.T) {
	d, p, room := connected(t)
	d.OK("PATCH /v1/rooms/"+room, body{"cut_off": "18:00"})
	d.RunJobs()
	d.Pass(2*time.Second, time.Second)
	if got := p.Holds(room, 0).Available; got != 1 {
		t.Fatalf("before the cut-off, %d are offered", got)
	}
	d.Wait(5 * time.Hour)
	if err := d.App.FollowNotice(t.Context()); err != nil {
		t.Fatal(err)
	}
	d.PushDue()
	if tonight, tomorrow := p.Holds(room, 0).Available, p.Holds(room, 1).Available; tonight != 0 || tomorrow != 1 {
		t.Errorf("after it, %d are offered tonight and %d tomorrow", tonight, tomorrow)
	}
	p.Put("late", 1, "confirmed", room, 0, 1).Want(200).Is("result", "applied")
}

func TestAPartnerSetsAndIsToldRestrictions(t *testing.T) {
	d, p, room := connected(t)
	p.Take()
	update := func(version, maxStay int) apitest.Reply {
		return p.OK("POST "+p.Path+"/availability", body{"updates": []body{
			{"room": room, "version": version, "from": apitest.Day(0), "to": apitest.Day(2), "max_stay": maxStay, "closed_to_departure": true},
		}})
	}
	update(2, 4).Is("result", "applied")
	update(1, 9).Is("result", "stale")
	d.Pass(2*time.Second, time.Second)
	p.Take(changed)[0].Is("data.nights.0.max_stay", 4).Is("data.nights.0.closed_to_departure", true)
	p.Get(p.Path+"/state").Is("nights.0.max_stay", 4).Is("nights.0.closed_to_departure", true)
}
