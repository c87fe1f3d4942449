package explain_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

func TestASiteThatFetchesAndFailsEveryMinuteFloodsNoCase(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	d.Book(room, 9, 10)
	for range 15 {
		d.Wait(time.Minute)
		site.WantFeed(9, 10)
	}
	d.Wait(time.Minute)
	sale := apitest.Reserved(9, 10, "HMAAAA1111")
	site.Sell(sale)
	path := onlyCase(d)
	timelineOf(d, path).Is("cause", "not_applied").Is("site", "airbnb")
	for range 8 {
		d.Wait(time.Minute)
		other := d.Book(room, 20, 21)
		site.WantFeed(9, 10, 20, 21)
		d.Cancel(other)
		site.Answer(http.StatusInternalServerError, "")
		d.Do("POST "+site.Path+"/sync", nil)
		d.Wait(time.Minute)
		site.Sell(sale)
	}
	wantActions(t, d, path, "first_seen given_closed given_closed first_seen opened unreachable reached")
	lines(d, path, "unreachable")[0].Has("text", "HTTP 500")
}

func TestAFetchOlderThanThoseKeptStillProvesTheCause(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	d.Book(room, 200, 201)
	site.WantFeed(200, 201)
	d.Wait(100 * 24 * time.Hour)
	d.RunJobs()
	site.Sell(apitest.Reserved(200, 201, "HMAAAA1111"))
	timelineOf(d, onlyCase(d)).Is("cause", "not_applied").Has("events", "given_closed")
}

func TestInARoomOfTwoUnitsTheCauseRunsFromTheSaleThatFilledIt(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	partner := d.Partner(d.Get("/v1/rooms/"+room).Str("property"), nil)
	d.Book(room, 9, 10)
	d.PushDue()
	d.Wait(time.Hour)
	d.Book(room, 9, 10)
	d.Wait(time.Second)
	partner.Put("a", 1, "confirmed", room, 9, 10).Want(200)
	timelineOf(d, onlyCase(d)).Is("cause", "sync_gap").Has("events", "push_waiting")
}

func TestAStayThatIsMovedOntoTheNightsIsTheLaterOne(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", apitest.Reserved(20, 21, "HMAAAA1111"))
	d.Wait(time.Hour)
	d.Book(room, 9, 10)
	d.Wait(time.Minute)
	site.Sell(apitest.Reserved(9, 10, "HMAAAA1111"))
	path := onlyCase(d)
	timelineOf(d, path).Is("cause", "sync_gap").Is("site", "airbnb")
	wantActions(t, d, path, "first_seen stay_moved_in not_fetched opened")
}

func TestASiteThatIsClosedByHandHasCausesOfItsOwn(t *testing.T) {
	for cause, proof := range map[string]string{"task_open": "not_ticked", "task_ticked": "ticked_closed"} {
		t.Run(cause, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			site := apitest.NewSite(t, "makemytrip")
			manual := d.Manual(room, site)
			d.Book(room, 8, 12)
			d.Wait(time.Hour)
			task := d.Task(manual, "close")
			if cause == "task_ticked" {
				d.Tick(task)
			}
			d.Wait(time.Hour)
			site.Show(apitest.Reserved(9, 10, "NH70001"))
			d.OK("POST /v1/connections/"+manual+"/sync", nil)
			path := onlyCase(d)
			timelineOf(d, path).Is("cause", cause).Has("events", proof)
			d.Tick(task)
			if ticks := lines(d, path, "ticked_closed"); len(ticks) != 1 {
				t.Errorf("one tick has %d lines", len(ticks))
			}
		})
	}
}

func TestPushesBeforeAndDuringACase(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	partner := d.Partner(property, nil)
	push := func() { d.Wait(time.Minute); d.PushDue() }
	push()
	direct := d.Book(room, 9, 10)
	push()
	closedAt := d.Now()
	d.Book(room, 30, 31)
	push()
	d.Wait(time.Minute)
	partner.Put("a", 1, "confirmed", room, 9, 10).Want(200)
	path := onlyCase(d)
	timelineOf(d, path).Is("cause", "not_applied")
	lines(d, path, "push_acknowledged")[0].Is("at", closedAt.Format(time.RFC3339))

	partner.Fail(500, 500, 500)
	for range 4 {
		push()
	}
	d.Book(room, 40, 41) // Other nights are no part of the case.
	push()
	wantActions(t, d, path, "first_seen pushed push_acknowledged first_seen opened pushed_closed push_failed pushed_closed push_acknowledged")
	lines(d, path, "push_failed")[0].Has("text", "HTTP 500").Is("site", "pms")

	d.Cancel(direct)
	if all := lines(d, path); all[len(all)-2].Str("action") != "stay_cancelled" {
		t.Errorf("the timeline does not say why the case ended: %s", timelineOf(d, path).Text())
	}
	lines(d, path, "closed")[0].Has("text", "by itself")
}

func TestAPushThatHadFailedIsTheCause(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	partner := d.Partner(property, nil)
	d.PushDue()
	d.Wait(time.Minute)
	d.Book(room, 9, 10)
	partner.Fail(503)
	d.Wait(time.Minute)
	d.PushDue()
	d.Wait(time.Minute)
	partner.Put("a", 1, "confirmed", room, 9, 10).Want(200)
	path := onlyCase(d)
	timelineOf(d, path).Is("cause", "dead_feed")
	wantActions(t, d, path, "first_seen push_failed first_seen push_waiting opened")
}

func TestAHubIsSaidToBeToldOnlyOfTheRoomsThatItSells(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	mapped, other := d.Room(property), d.Room(property, body{"name": "Barn"})
	d.ConnectHub(fake, channextest.Property{Title: "Deodar"}, property, mapped, 1)
	for _, room := range []string{mapped, other} {
		d.Book(room, 9, 10)
		d.Connect(room, "vrbo", apitest.Reserved(9, 10, "HA"+room[30:]))
	}
	d.Pass(time.Minute, 10*time.Second)
	for _, c := range d.Cases(2) {
		if told := len(lines(d, "/v1/rescues/"+c.ID(), "pushed_closed")) > 0; told != (c.Str("room") == mapped) {
			t.Errorf("told is %v for the case of room %s, and %s is mapped", told, c.Str("room"), mapped)
		}
	}
}

func TestAHubsRefusalBearsOnlyOnTheRoomThatItRefused(t *testing.T) {
	for _, refused := range []int{0, 1} { // The case is in room 0.
		t.Run(strconv.Itoa(refused), func(t *testing.T) {
			d, fake := apitest.StartWithChannex(t)
			property := d.Property()
			rooms := []string{d.Room(property), d.Room(property, body{"name": "Barn"})}
			hub := d.ConnectHub(fake, channextest.Property{Title: "Deodar"}, property, rooms[refused], 1)
			d.Pass(2*time.Minute, 30*time.Second)
			fake.Reject(hub.RoomType, true)
			d.Book(rooms[0], 9, 10)
			d.Book(rooms[1], 9, 10)
			d.Pass(time.Minute, 30*time.Second)
			d.Connect(rooms[0], "vrbo", apitest.Reserved(9, 10, "HA1111"))
			path := onlyCase(d)
			if failures := lines(d, path, "push_failed"); len(failures) != 1-refused {
				t.Errorf("with room %d refused, the timeline is %s", refused, timelineOf(d, path).Text())
			}
		})
	}
}

func TestAHubThatRefusesACasesNightsIsNotSaidToHaveAcknowledgedThem(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room := d.Room(property)
	hub := d.ConnectHub(fake, channextest.Property{Title: "Deodar"}, property, room, 1)
	d.Pass(2*time.Minute, 30*time.Second)
	fake.Reject(hub.RoomType, true)
	d.Book(room, 9, 10)
	d.Connect(room, "vrbo", apitest.Reserved(9, 10, "HA1111"))
	d.Pass(time.Minute, 30*time.Second)
	if answers := lines(d, onlyCase(d), "push_failed", "push_acknowledged"); len(answers) != 1 || answers[0].Str("action") != "push_failed" {
		t.Errorf("the timeline is %s", timelineOf(d, onlyCase(d)).Text())
	}
}

func TestATimelineSaysThatAStayWasMovedAway(t *testing.T) {
	for _, change := range []string{"dates", "room"} {
		t.Run(change, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			direct := d.Book(room, 9, 10)
			d.Connect(room, "airbnb", apitest.Reserved(9, 10, "HMAAAA1111"))
			path, to := onlyCase(d), apitest.Dates(20, 21)
			if change == "room" {
				to = body{"room": d.Room(d.Get("/v1/rooms/"+room).Str("property"), body{"name": "Barn"})}
			}
			d.OK("PATCH /v1/stays/"+direct, to)
			if moved := lines(d, path, "stay_moved_out"); len(moved) != 1 || moved[0].Str("stay") != direct {
				t.Errorf("after a change of %s, the timeline is %s", change, timelineOf(d, path).Text())
			}
		})
	}
}
