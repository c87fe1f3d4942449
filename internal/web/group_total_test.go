package web_test

import "testing"

// bookSideBySide books two nights in rooms of 3,000 and 4,000 for 14,000, and returns the pages of the two stays.
func (h home) bookSideBySide() (cheap, dear string) {
	small := h.Room(h.property, body{"name": "Nook", "price": 300000})
	large := h.Room(h.property, body{"name": "Hall", "price": 400000})
	h.host.Open("/properties/"+h.property+"/book-rooms").
		Press("Confirm booking", "check_in", day(0), "check_out", day(2), "rooms", small, "rooms", large, "total", "14,000").Want("Booked together")
	page := func(room string) string { return "/stays/" + h.Get("/v1/stays?room=" + room).Items(1)[0].ID() }
	return page(small), page(large)
}

func TestTheTotalOnAGroupsPageIsTheGroups(t *testing.T) {
	h := newTaxedHome(t)
	cheap, dear := h.bookSideBySide()
	b := h.host.Open(cheap).Want("is this room's share").WantField("total", "14,000").WantNot("the whole stay")
	b.Press("Agree this total", "total", "10,500").Want("Due for the group₹10,500")
	h.Get("/v1"+cheap).Is("total", 450000)
	h.Get("/v1"+dear).Is("total", 600000)

	b.Press("Agree it for this room", "total", "4,000").Want("Due for the group₹10,000")
	h.OK("PATCH /v1"+dear, body{"total": 500000}).Is("balance", 900000)

	h.OK("POST /v1"+dear+"/no-show", nil)
	b.Open(cheap).WantNot("Total for all the rooms").Press("Agree this total", "total", "3,000")
	h.Get("/v1"+cheap).Is("balance", 300000)
}
