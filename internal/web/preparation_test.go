package web_test

import "testing"

func TestPreparationNightsAreSetShownAndExplained(t *testing.T) {
	h := newHome(t)
	h.Book(h.room, 2, 4)
	calendar := "/properties/" + h.property + "/calendar"
	b := h.host.Open(calendar).WantNot("Being prepared")
	b.Open("/rooms/"+h.room).Press("Save", "preparation_nights", "15").Want("14")
	b.Press("Save", "preparation_nights", "1")
	if cells := b.Open(calendar).Want("Being prepared").Find(`[aria-label^="Being prepared"]`).Length(); cells != 2 {
		t.Errorf("%d nights are shown as being prepared", cells)
	}
	b.Open("/rooms/" + h.room + "/nights/" + day(4)).Want("Kept empty for preparation, next to")
}

func TestOnlyAHostMayBookPreparationNightsAndIsWarned(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/rooms/"+h.room, body{"preparation_nights": 1})
	h.Book(h.room, 2, 4)
	h.Do("GET /v1/rooms/"+h.room+"/quote?guests=1&check_in="+day(4)+"&check_out="+day(6), nil).Want(409).Is("preparation", true).Is("nights.0", day(4))
	h.find(4, 6, "2", "").Want("too close to another guest")

	b := h.host.Open("/properties/" + h.property + "/book?room=" + h.room + "&check_in=" + day(4) + "&check_out=" + day(6))
	b.Press("Confirm booking").Want("is kept empty on 5 Mar")
	b.Press("Confirm booking", "ignore_restrictions", "true").Want("Booked.", "too close to another guest")
	h.Cases(0)
}
