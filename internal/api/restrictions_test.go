package api_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const restricted = "urn:nightbook:problem:restricted"

func setNights(d *apitest.Daemon, room string, from, to int, values body) apitest.Reply {
	values["from"], values["to"] = apitest.Day(from), apitest.Day(to)
	return d.Do("PATCH /v1/rooms/"+room+"/nights", values)
}

func TestOnlyAHostWaivesARestrictionAndIsToldWhich(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"notice_days": 2, "max_stay": 3})
	setNights(d, room, 5, 6, body{"closed_to_departure": true}).Want(200)
	app, holds := shopApp(d), "POST /v1/rooms/"+room+"/holds"
	d.WantFree(room, 0, "001")
	d.Get("/v1/rooms/"+room+"/nights/"+apitest.Day(1)).Is("reasons.0.cause", "notice").Is("night.max_stay", 3)

	app.Do(holds, apitest.Dates(1, 5)).Want(422).Is("type", restricted).Is("errors.0.field", "check_in").Has("detail", "at most 3 nights")
	app.Do("GET "+quotePath(room, 1, 3, 2), nil).Want(422).Is("type", restricted)
	app.Do(holds, apitest.Dates(1, 5, body{"ignore_restrictions": true})).Want(403)
	d.Do(holds, apitest.Dates(1, 5, body{"ignore_min_stay": true})).Want(422)
	d.Do(holds, apitest.Dates(1, 5, body{"ignore_restrictions": true})).Want(201).
		Has("warnings.0", "more notice").Has("warnings.1", "at most 3").Has("warnings.2", "no stay may end")
}

func TestAGuestInTheHouseCanExtendAfterTheCutOff(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"cut_off": "18:00", "max_stay": 2})
	app := shopApp(d)
	stay := "PATCH /v1/bookings/" + app.Book(room, 0, 1)
	d.Wait(30 * time.Hour)
	app.OK(stay, body{"check_out": apitest.Day(2)})
	app.Do(stay, body{"check_out": apitest.Day(3)}).Want(422).Is("errors.0.field", "check_out")
}

func TestAnAppsLapsedHoldIsLostAtTheCutOff(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"cut_off": "13:05", "units": 2})
	app := shopApp(d)
	prompt, late := app.Create("/v1/rooms/"+room+"/holds", apitest.Dates(0, 1)), app.Create("/v1/rooms/"+room+"/holds", apitest.Dates(0, 1))
	d.Wait(6 * time.Minute)
	app.Create("/v1/bookings", body{"hold": prompt.ID()})
	d.Wait(time.Hour)
	app.Do("POST /v1/bookings", body{"hold": late.ID()}).Want(409).Is("refund", true)
}

func TestAnAppCannotPutNineGuestsInADoubleRoom(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app, nine := shopApp(d), body{"party": 9}
	refused := func(r apitest.Reply) { t.Helper(); r.Want(422).Is("errors.0.field", "guest.party") }
	refused(app.Do("POST /v1/rooms/"+room+"/holds", apitest.Dates(1, 2, body{"guest": nine})))
	refused(app.Do("POST /v1/bookings", apitest.Dates(1, 2, body{"room": room, "guest": nine})))
	hold := app.Create("/v1/rooms/"+room+"/holds", apitest.Dates(1, 2)).ID()
	refused(app.Do("POST /v1/bookings", body{"hold": hold, "guest": nine}))
	app.Create("/v1/bookings", body{"hold": hold, "guest": body{"party": 2}})
	refused(app.Do("PATCH /v1/bookings/"+hold, body{"guest": nine}))

	d.OK("PATCH /v1/bookings/"+hold, body{"guest": nine}).Has("warnings.0", "beds for 2")
	app.OK("PATCH /v1/bookings/"+hold, body{"note": "Late"})
}

func TestContradictionsNameTheFieldAndChangeNothing(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"max_stay": 5})
	setNights(d, room, 3, 4, body{"min_stay": 4}).Want(200)
	for field, reply := range map[string]apitest.Reply{
		"max_stay":    d.Do("PATCH /v1/rooms/"+room, body{"max_stay": 3}),
		"cut_off":     d.Do("PATCH /v1/rooms/"+room, body{"cut_off": "6pm"}),
		"notice_days": d.Do("PATCH /v1/rooms/"+room, body{"notice_days": -1}),
		"min_stay":    setNights(d, room, 3, 4, body{"min_stay": 6, "price": 5}),
	} {
		reply.Want(422).Is("errors.0.field", field)
	}
	d.Get("/v1/rooms/"+room+"/nights/"+apitest.Day(3)).Is("night.min_stay", 4).Is("night.max_stay", 5).Is("night.price", 1000)
}

func TestSearchAndHoldAgreeOnRestrictions(t *testing.T) {
	d := apitest.Start(t)
	random, property := rand.New(rand.NewPCG(1, 2)), d.Property()
	var rooms []string
	for _, notice := range []body{{}, {"cut_off": "18:00"}, {"cut_off": "01:00"}, {"notice_days": 1}, {"notice_days": 1, "cut_off": "09:00"}} {
		room := d.Room(property, notice, body{"max_stay": 3, "units": 100})
		for day := range 8 {
			setNights(d, room, day, day+1, body{
				"min_stay": 1 + random.IntN(5)/4, "max_stay": 2 * random.IntN(2), "closed_to_arrival": random.IntN(6) == 0, "closed_to_departure": random.IntN(6) == 0,
			}).Want(200)
		}
		rooms = append(rooms, room)
	}
	outcomes := map[bool]int{}
	for hours := 13.0; hours < 70; hours += 2.3 {
		from := int(hours-12)/24 + random.IntN(2)
		to := from + 1 + random.IntN(4)
		found := map[string]bool{}
		for _, m := range d.Get(fmt.Sprintf("/v1/search?check_in=%s&check_out=%s", apitest.Day(from), apitest.Day(to))).List("items") {
			found[m.Str("room")] = true
		}
		for i, room := range rooms {
			held := d.Do("POST /v1/rooms/"+room+"/holds", apitest.Dates(from, to)).Status == 201
			if outcomes[held]++; held != found[room] {
				t.Errorf("at hour %.1f, room %d for days %d to %d: held is %v, and found %v", hours, i, from, to, held, found[room])
			}
		}
		d.Wait(138 * time.Minute)
	}
	if outcomes[true] < 15 || outcomes[false] < 15 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func TestAnAppCannotAddARoomToItsBookingAfterTheCutOff(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"cut_off": "18:00", "units": 3})
	app := shopApp(d)
	stay := "PATCH /v1/bookings/" + app.Book(room, 0, 1)
	app.OK(stay, body{"units": 2})
	d.Wait(6 * time.Hour)
	app.Do(stay, body{"units": 3}).Want(422).Is("type", restricted)
	app.OK(stay, body{"units": 1})
}

func TestAGroupIsToldOnceThatItHasPreparationNights(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	var rooms []body
	for range 2 {
		room := d.Room(property, body{"preparation_nights": 1})
		d.Book(room, 1, 2)
		rooms = append(rooms, body{"room": room})
	}
	held := d.Create("/v1/properties/"+property+"/holds", apitest.Dates(2, 3, body{"rooms": rooms, "ignore_restrictions": true}))
	if warnings := held.List("items.0.warnings"); len(warnings) != 1 {
		t.Errorf("it has %d warnings: %s", len(warnings), held.Raw)
	}
}
