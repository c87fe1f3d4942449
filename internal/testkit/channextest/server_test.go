package channextest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"nightbook/master/night"
)

var today = night.Date(2027, 3, 10)

type fixture struct {
	*Server
	t                *testing.T
	clock            time.Time
	home, room, plan string
}

func setup(t *testing.T, p Property) *fixture {
	f := &fixture{t: t, clock: today.Start(time.UTC)}
	f.Server = New(func() time.Time { return f.clock })
	f.home = f.AddProperty(p)
	f.room = f.AddRoomType(f.home, "Garden", 3)
	f.plan = f.AddRatePlan(f.room, RatePlan{Title: "Standard"})
	return f
}

func (f *fixture) send(route string, body io.Reader) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, prefix+path, body), httptest.NewRecorder()
	r.Header.Set("user-api-key", Key)
	r.Header.Set("Content-Type", "application/json")
	f.ServeHTTP(w, r)
	return w
}

func (f *fixture) expect(route, body string, status int, parts ...string) {
	f.t.Helper()
	w := f.send(route, strings.NewReader(body))
	for _, part := range append(parts, "") {
		if w.Code != status || !strings.Contains(w.Body.String(), part) {
			f.t.Fatalf("%s: got %d %s, want %d with %s", route, w.Code, w.Body, status, part)
		}
	}
}

func (f *fixture) violated(want ...string) {
	f.t.Helper()
	got := f.Violations()
	if len(got) != len(want) {
		f.t.Fatalf("violations %q, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) {
			f.t.Errorf("violation %q, want %q", got[i], want[i])
		}
	}
}

func (f *fixture) terms(fields string) string {
	return fmt.Sprintf(`{"values":[{"property_id":%q,"rate_plan_id":%q,%s}]}`, f.home, f.plan, fields)
}

func (f *fixture) count(n int) string {
	return fmt.Sprintf(`{"values":[{"property_id":%q,"room_type_id":%q,"date":"2027-03-10","availability":%d}]}`, f.home, f.room, n)
}

func TestPricesAreBandedAndCutOff(t *testing.T) {
	f := setup(t, Property{MaxPrice: 300050, CutOffDays: 1})
	f.expect("POST /restrictions", f.terms(`"date_from":"2027-03-10","date_to":"2027-03-11","rate":"3200.00"`), 200, "task")
	f.expect("GET /restrictions?filter[restrictions]=rate,stop_sell&filter[date][gte]=2027-03-10&filter[date][lte]=2027-03-12&filter[property_id]="+f.home, "", 200,
		`10":{"rate":"3000.50","stop_sell":true`, `11":{"rate":"3000.50","stop_sell":false`, `12":{"rate":"0.00"`)
	f.plan = f.AddRatePlan(f.room, RatePlan{SellMode: "per_person"})
	f.expect("POST /restrictions", f.terms(`"date":"2027-03-10","rates":[{"occupancy":2,"rate":900},{"occupancy":1,"rate":700}]`), 200, "task")
	if got := f.Restrictions(f.plan, today); got != (Restrictions{Rate: 900, MinStayArrival: 1, MinStayThrough: 1}) {
		t.Errorf("stored %+v", got)
	}
	f.violated()
}

func TestBadEntries(t *testing.T) {
	const date, dropped = `"date":"2027-03-10"`, `"data":[]`
	for _, c := range []struct{ fields, reply, violation string }{
		{date + `,"rate":null`, dropped, "null"},
		{date + `,"rate":100`, "task", "integer"},
		{date + `,"min_stay":2`, dropped, "both"},
		{date + `,"stop_sell":[]`, dropped, "boolean"},
		{date, dropped, "no value"},
		{`"date":"2030-01-01","stop_sell":1`, dropped, "state_length"},
		{`"date_from":"2027-03-09","date_to":"2027-03-10","stop_sell":true`, "moved to today", "past"},
	} {
		f := setup(t, Property{})
		f.expect("POST /restrictions", f.terms(c.fields), 200, c.reply)
		f.violated(c.violation)
	}
}

func TestLimitSlides(t *testing.T) {
	f := setup(t, Property{})
	for range 10 {
		f.expect("POST /availability", f.count(1), 200)
		f.clock = f.clock.Add(time.Second)
	}
	f.expect("POST /availability", f.count(1), 429, `"retry_after":50`)
	f.clock = f.clock.Add(50 * time.Second)
	f.expect("POST /availability", f.count(4), 200, `"data":[]`)
	f.violated("over the limit", "after a 429", "count_of_rooms")
}

func TestOverlappingWrites(t *testing.T) {
	f := setup(t, Property{})
	body, slow := io.Pipe()
	done := make(chan *httptest.ResponseRecorder)
	go func() { done <- f.send("POST /availability", body) }()
	_, _ = io.WriteString(slow, f.count(1))
	f.expect("POST /availability", f.count(2), 200)
	_ = slow.Close()
	<-done
	f.violated("in flight")
}

func TestLostReplyStillActs(t *testing.T) {
	f := setup(t, Property{})
	f.Fail(Fault{Route: "POST /availability", LoseReply: true})
	f.Fail(Fault{Status: http.StatusBadGateway})
	f.expect("GET /properties", "", 502, "<html>")
	defer func() {
		if recover() == nil || f.Availability(f.room, today) != 2 {
			t.Error("want the count stored and the connection aborted")
		}
	}()
	f.expect("POST /availability", f.count(2), 200)
}

func TestFeed(t *testing.T) {
	f := setup(t, Property{})
	f.SetAvailability(f.room, today, 3)
	id := f.Revise(Booking{Property: f.home, Rooms: []Room{{RoomType: f.room, Dates: night.Span(today, 1)}}})
	f.Revise(Booking{ID: id, Status: "cancelled"})
	first := f.revisions[0].id
	f.expect("GET /booking_revisions/feed?order[inserted_at]=asc&pagination[limit]=1", "", 200, first, `"total":2`)
	f.expect("POST /booking_revisions/"+first+"/ack", "", 200)
	f.expect("POST /booking_revisions/"+first+"/ack", "", 404)
	f.clock = f.clock.Add(31 * time.Minute)
	f.expect("GET /booking_revisions/feed", "", 200, `"total":0`)
	f.expect("GET /booking_revisions?filter[inserted_at][gt]=2027-03-10T00:00:00", "", 200, `"total":1`)
	f.expect("GET /bookings", "", 200, `"id":"`+id, `"cancelled"`, "revision_id")
	if f.Unacknowledged() != 1 || f.Availability(f.room, today) != 2 {
		t.Error("want one revision waiting and two rooms free")
	}
	f.violated()
}

func TestCatalogAndWebhooks(t *testing.T) {
	f := setup(t, Property{})
	f.expect("GET /rate_plans?filter[property_id]="+f.home, "", 200, `"room_type":{"data":{"id":"`+f.room, `"limit":10`)
	hook := `{"webhook":{"property_id":"` + f.home + `","event_mask":"*","callback_url":"%s://example.com"}}`
	f.expect("POST /webhooks", fmt.Sprintf(hook, "http"), 422, "invalid host")
	f.expect("POST /webhooks", fmt.Sprintf(hook, "https"), 201, `"is_active":false`)
	f.expect("DELETE /webhooks/"+f.Webhooks()[0].ID, "", 200)
	f.SetKey("another")
	f.expect("GET /properties", "", 401)
	f.violated()
}
