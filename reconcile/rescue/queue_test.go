package rescue_test

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

// wantCases checks which scenes' cases a query lists, in order.
func wantCases(t *testing.T, c apitest.Client, query string, want ...*scene) {
	t.Helper()
	var got, paths []string
	for _, item := range c.Get("/v1/rescues?" + query).List("items") {
		got = append(got, "/v1/rescues/"+item.ID())
	}
	for _, s := range want {
		paths = append(paths, s.path)
	}
	if !slices.Equal(got, paths) {
		t.Errorf("%s lists %v, want %v", query, got, paths)
	}
}

func TestTheQueueIsSearchedInOpenAndClosedCases(t *testing.T) {
	d := apitest.Start(t)
	a, b, closed := clash(d, 0), clash(d, 2), clash(d, 20)
	d.OK("PATCH /v1/properties/"+a.property, body{"town": "Landour, Mussoorie", "phone": "0135 000 7788"})
	d.OK("POST "+a.path+"/facts", body{"stay": a.sold, "guest": body{"name": "Ishaan K. Rawat", "phone": "90000-12345"}})
	d.OK("POST "+b.path+"/facts", body{"stay": b.direct, "guest": body{"name": "गौरी 100%", "phone": "+91 (९००००) ५४३२१"}})
	d.OK("POST "+closed.path+"/facts", body{"stay": closed.sold, "guest": body{"name": "Tara Rawat", "phone": "+44 20 7946 0011"}})
	closed.support.OK("POST "+closed.path+"/close", body{"outcome": "refunded"})
	b.host.OK("POST "+b.path+"/take", nil)

	for text, want := range map[string][]*scene{
		"rawat": {a, closed}, " RAWAT  ishaan ": {a}, "गौरी": {b}, "%": {b}, "_": {}, `\`: {}, ",": {}, "hmaaaa1111": {a, b, closed}, "oak mussoorie": {a},
		"+91 90000 12345": {a}, "09000012345": {a}, "919000012345": {a}, "१२३४५": {a}, "9000054321": {b}, "020 7946 0011": {closed},
		"0044 2079460011": {closed}, "+91 135 000 7788": {a}, "90000 99999": {},
	} {
		wantCases(t, d.Client, "state=all&q="+url.QueryEscape(text), want...)
	}
	for query, want := range map[string][]*scene{
		"q=rawat": {a}, "q=rawat&state=closed": {closed}, "town=muss": {a}, "site=airbnb&q=" + url.QueryEscape("गौरी"): {b}, "site=agoda": {},
		"arrival=" + day(4): {b}, "arrival=" + day(3) + "&arrival_last=" + day(22) + "&state=all": {b, closed}, "arrival_last=" + day(1): {a},
		"agent=none": {a}, "agent=" + b.host.Get("/v1/me").ID(): {b}, "state=all&agent=" + closed.support.Get("/v1/me").ID(): {closed},
	} {
		wantCases(t, d.Client, query, want...)
	}
	wantCases(t, b.host, "agent=me", b)
	wantCases(t, b.host, "state=all&q=rawat")
	d.Get("/v1/rescues?q=ishaan").Items(1)[0].Is("guests.1.name", "Ishaan K. Rawat").Is("guests.1.check_in", day(2)).Is("town", "Landour, Mussoorie")
	for _, query := range []string{"q=%00", "town=%ff", "agent=%00", "arrival=soon", "arrival=" + day(3) + "&arrival_last=" + day(2)} {
		d.Do("GET /v1/rescues?"+query, nil).Want(422)
	}
}

func TestACallersNumberFindsAStayWhoseFeedGaveOnlyItsEnd(t *testing.T) {
	s := newScene(t)
	if _, err := s.Pool.Exec(t.Context(), `UPDATE stays SET phone_ending = '4821' WHERE id = $1`, s.sold); err != nil {
		t.Fatal(err)
	}
	wantCases(t, s.support, "q=90000-04821", s)
	wantCases(t, s.support, "q=90000-48210")
}

func TestAGuestWhoHasBeenMovedIsStillFoundAndNamed(t *testing.T) {
	s := newScene(t)
	s.host.Connect(s.room, "vrbo").Sell(apitest.Reserved(4, 5, "HMCCCC3333"))
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"name": "Ishaan"}})
	s.support.OK("POST "+s.path+"/close", body{"outcome": "refunded", "stay": s.sold}).Is("state", "open")
	s.support.Get("/v1/rescues?q=ishaan").Items(1)[0].Is("guests.1.name", "Ishaan").Is("guests.2.source", "vrbo")
}

func TestAnAppsSaleIsFoundUnderTheApp(t *testing.T) {
	s := newScene(t)
	room := s.host.Room(s.property)
	s.As(s.Create("/v1/tokens", body{"role": "seller", "name": "HillStays"}).Str("token")).Book(room, 10, 12)
	s.host.Connect(room, "airbnb").Sell(apitest.Reserved(10, 12, "HMBBBB2222"))
	s.Get("/v1/rescues?site=app:HillStays").Items(1)[0].Is("room", room).Is("guests.0.app", "HillStays")
	wantCases(t, s.support, "site=direct", s)
}

func TestASearchFollowsACorrectionAndAnErasure(t *testing.T) {
	s := newScene(t)
	s.host.OK("PATCH /v1/bookings/"+s.direct, body{"guest": body{"name": "Ishaan", "phone": "90000 12345"}})
	s.host.OK("PATCH /v1/bookings/"+s.direct, body{"guest": body{"name": "Tara", "phone": "90000 12345"}})
	wantCases(t, s.support, "q=ishaan")
	wantCases(t, s.support, "q=tara", s)
	s.support.OK("POST "+s.path+"/close", body{"outcome": "refunded"})
	err := pgx.BeginFunc(t.Context(), s.Pool, func(tx pgx.Tx) error { return master.EraseGuests(t.Context(), tx, apitest.Today.Add(30)) })
	if err != nil {
		t.Fatal(err)
	}
	wantCases(t, s.support, "state=all&q=tara")
	wantCases(t, s.support, "state=all&q=12345")
}

func TestPagesRunFromTheOpenCasesIntoTheClosed(t *testing.T) {
	d := apitest.Start(t)
	all := []*scene{clash(d, 0), clash(d, 2), clash(d, 4), clash(d, 6), clash(d, 8)}
	for _, i := range []int{4, 2, 3} { // The last two at one moment.
		d.OK("POST "+all[i].path+"/close", body{"outcome": "refunded"})
		if i == 4 {
			d.Wait(time.Minute)
		}
	}
	cursor := ""
	for _, s := range all {
		page := d.Get("/v1/rescues?state=all&limit=1" + cursor)
		if got := "/v1/rescues/" + page.Items(1)[0].ID(); got != s.path {
			t.Fatalf("after %q comes %s, want %s", cursor, got, s.path)
		}
		cursor = "&cursor=" + page.Items(1)[0].ID()
	}
	d.Get("/v1/rescues?state=all" + cursor).Items(0)
}
