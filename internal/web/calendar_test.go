package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// wantCell checks the class and the spoken name of what covers a night in a lane of a room's row.
func (h home) wantCell(t *testing.T, room, lane, night int, class, label string) {
	t.Helper()
	cell := h.host.Find(fmt.Sprintf("#c%d-%d-%d", room, lane, night+1)) // The calendar begins yesterday.
	if got := strings.ReplaceAll(cell.AttrOr("aria-label", ""), "\u00a0", " "); !cell.Is(class) || !strings.Contains(got, label) {
		t.Errorf("room %d, lane %d, night %d is %q, %q; want %s, %q", room, lane, night, cell.AttrOr("class", ""), got, class, label)
	}
}

func TestCalendarTellsEveryKindOfNightApart(t *testing.T) {
	h := newHome(t)
	h.Room(h.property, body{"name": "Cottage", "contains": []string{h.room}})
	dorm := h.Room(h.property, body{"name": "Dorm", "units": 2})
	h.Create("/v1/bookings", apitest.Dates(1, 3, body{"room": h.room, "guest": body{"name": "<b>Asha</b>"}}))
	h.Connect(h.room, "airbnb", apitest.Reserved(2, 4, "HMAAAAAAAA"))
	h.Create("/v1/rooms/"+h.room+"/holds", apitest.Dates(5, 6))
	h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(7, 9, body{"note": "Painting"}))
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": day(10), "to": day(11), "closed": true})
	h.Book(dorm, 1, 3)
	h.Book(dorm, 2, 4)

	h.host.Open("/calendar").Want("Double booking · Attic, 3 Mar", "<b>Asha</b>")
	h.wantCell(t, 0, 0, -1, ".gone", "Passed")
	h.wantCell(t, 0, 0, 0, ".free", "4,200, free, Attic, Mon 1 Mar")
	h.wantCell(t, 0, 0, 1, ".clash:has(svg)", "<b>Asha</b>, Double booking, Direct, Attic, Tue 2 Mar to Thu 4 Mar")
	h.wantCell(t, 0, 1, 2, ".clash.site-airbnb", "Booked on Airbnb")
	h.wantCell(t, 0, 0, 5, ".hold:has(svg)", "On hold")
	h.wantCell(t, 0, 0, 7, ".block:has(svg)", "Painting, Blocked")
	h.wantCell(t, 0, 0, 10, ".shut", "Not for sale")
	h.wantCell(t, 1, 0, 1, ".shut", "A linked room is taken")
	h.wantCell(t, 2, 0, 1, ".free", "1 left")
	h.wantCell(t, 2, 0, 2, ".shut", "Full")
	h.wantCell(t, 2, 2, 2, ".bar", "Guest")
	for _, row := range h.host.Find("#calendar tbody tr").EachIter() {
		width := 0
		for _, cell := range row.Find("td").EachIter() {
			span := 1
			_, _ = fmt.Sscan(cell.AttrOr("colspan", "1"), &span)
			width += span
		}
		if width != 60 {
			t.Errorf("a lane is %d nights wide", width)
		}
	}
}

func TestCalendarIsLight(t *testing.T) {
	h := newHome(t)
	for i := range 19 {
		room := h.Room(h.property, body{"name": fmt.Sprint("Room ", i), "price": 310000 + 1700*i})
		for from := i % 4; from < 58; from += 12 {
			h.Create("/v1/bookings", apitest.Dates(from, from+3, body{"room": room, "guest": body{"name": fmt.Sprint("Guest ", i*from)}}))
		}
	}
	if rooms := h.host.Open("/calendar").Find("#calendar tbody").Length(); rooms != 20 {
		t.Fatalf("%d rooms", rooms)
	}
	get := func(path string, header ...string) (*http.Response, int) {
		req, _ := http.NewRequest(http.MethodGet, h.Base+path, nil)
		req.Header.Set("Accept-Encoding", "gzip")
		for i := 0; i < len(header); i += 2 {
			req.Header.Set(header[i], header[i+1])
		}
		res, err := h.host.Client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		sent, _ := io.ReadAll(res.Body)
		return res, len(sent)
	}
	page, total := h.host.URL.Path, 0
	for _, path := range []string{page, h.host.Find("link[rel=stylesheet]").AttrOr("href", ""), h.host.Find("script").AttrOr("src", "")} {
		_, size := get(path)
		total += size
		t.Logf("%s: %d bytes", path, size)
	}
	if total >= 60_000 {
		t.Errorf("the page, its styles and its script take %d bytes", total)
	}

	first, _ := get(page, "Nightbook-Live", "key")
	again := func() int {
		res, _ := get(page, "Nightbook-Live", "key", "If-None-Match", first.Header.Get("ETag"))
		return res.StatusCode
	}
	if status := again(); status != http.StatusNotModified {
		t.Errorf("an unchanged calendar answered %d", status)
	}
	if h.Book(h.room, 1, 2); again() != http.StatusOK {
		t.Error("a changed calendar was not sent again")
	}
}
