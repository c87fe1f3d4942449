package question_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAHostsPastIsOneReviewAndTheSameGuestSettlesIt(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	airbnb := d.Connect(room, "airbnb", blocked(2, 4), reserved(10, 12, "HMAAAA1111"))
	booking := d.Connect(room, "booking", closed(2, 4), closed(10, 14))
	agoda := d.Connect(room, "agoda")
	agoda.Sell(closed(2, 4))
	queue := d.Cases(2)
	phone := queue[0].Is("review", "").Has("answers", "same_guest")
	review := d.Get("/v1/rescues?review=" + queue[1].Str("review")).Items(1)[0]

	d.OK("POST /v1/rescues/"+review.ID()+"/answer", body{"answer": "same_guest"}).Is("state", "closed")
	booking.Stays(3)[1].Is("check_in", day(12)).Is("merged_into", "") // The rest of the range may be another guest.
	d.OK("POST /v1/rescues/"+phone.ID()+"/answer", body{"answer": "same_guest", "book": true, "guest": body{"name": "By phone"}})
	d.Cases(0)
	for _, site := range []*apitest.Site{airbnb, booking, agoda} {
		site.Sell()
		d.OK("POST "+site.Path+"/release", nil)
	}
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "By phone").Is("source", "direct")
	booking.WantFeed(2, 4)
}

func TestARefusedBookingOffersTheSameGuest(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Connect(room, "airbnb", blocked(2, 4))
	d.Connect(room, "booking", closed(2, 9))
	request := dates(2, 4, body{"room": room})
	var entries []string
	for _, id := range d.Do("POST /v1/bookings", request).Want(409).List("stays") {
		entries = append(entries, id.Text())
	}
	d.Create("/v1/bookings", dates(2, 4, request, body{"same_guest": entries}))
	d.Cases(0)
	d.Get("/v1/stays").Items(2)
}

func TestSeparatingSendsBackOnlyAStayThatFollowedTheOther(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn, loft := d.Room(property), d.Room(property), d.Room(property)
	entry := "/v1/stays/" + d.Connect(attic, "booking", closed(12, 14)).Stays(1)[0].ID()
	moved := d.OK("PATCH "+entry, body{"room": barn}).ID()
	ours := "/v1/stays/" + d.Create("/v1/bookings", apitest.Dates(12, 14, body{"room": barn, "same_guest": []string{moved}})).ID()
	d.OK("PATCH "+ours, body{"room": loft})
	d.Get(entry).Is("room", loft)
	d.OK("POST "+ours+"/unmerge", nil).Is("room", loft)
	d.Get(entry).Is("room", barn)
	d.WantFree(barn, 12, "00")
}

func TestSeparatingNeverGoesBackToARoomThatIsNoLongerTheStays(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn, loft := d.Room(property), d.Room(property), d.Room(property)
	mergeIn := func(room, entry string, from, to int) string {
		return d.Create("/v1/bookings", apitest.Dates(from, to, body{"room": room, "same_guest": []string{entry}})).ID()
	}
	mergeAndMove := func(entry string, from, to int) string {
		return d.OK("PATCH /v1/stays/"+mergeIn(attic, entry, from, to), body{"room": loft}).ID()
	}

	partner := d.Partner(property, nil) // It moves its own booking meanwhile.
	partner.Put("r1", 1, "confirmed", attic, 2, 4)
	ours := mergeAndMove(d.Get("/v1/stays").Items(1)[0].ID(), 2, 4)
	partner.Put("r1", 2, "confirmed", barn, 2, 4)
	d.OK("POST /v1/stays/"+ours+"/unmerge", nil)
	d.WantFree(barn, 2, "00")

	entry := d.Connect(attic, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111")).Stays(1)[0].ID() // Its first merger ends.
	d.Cancel(mergeAndMove(entry, 12, 14))
	d.OK("POST /v1/stays/"+mergeIn(loft, entry, 12, 14)+"/unmerge", nil)
	d.Get("/v1/stays/"+entry).Is("room", loft)

	entry = d.Connect(attic, "booking", closed(22, 26)).Stays(1)[0].ID() // It is cut in two.
	ours = mergeAndMove(entry, 22, 26)
	d.OK("POST /v1/stays/"+entry+"/ruling", body{"verdict": "guest", "from": day(24), "to": day(26)})
	d.OK("POST /v1/stays/"+ours+"/unmerge", nil)
	d.WantFree(attic, 22, "0000")
}
