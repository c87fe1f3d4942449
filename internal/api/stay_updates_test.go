package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

// poller follows changes as the guide says to, two at a time.
type poller struct {
	apitest.Client

	since string
	has   map[string]apitest.Value
}

func newPoller(c apitest.Client) *poller {
	return &poller{c, "0001-01-01T00:00:00Z", map[string]apitest.Value{}}
}

// poll returns the ids of the stays that are new to it, or differ from what it had.
func (p *poller) poll() (news []string) {
	query := url.Values{"updated_since": {p.since}, "limit": {"2"}}
	for {
		page := p.Get("/v1/stays?" + query.Encode())
		for _, s := range page.List("items") {
			if s.Text() != p.has[s.ID()].Text() {
				news = append(news, s.ID())
			}
			p.has[s.ID()], p.since = s, s.Str("updated")
		}
		if page.Str("next") == "" {
			return news
		}
		query.Set("cursor", page.Str("next"))
	}
}

func (p *poller) want(t *testing.T, ids ...string) {
	t.Helper()
	if got := p.poll(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(ids))) {
		t.Fatalf("heard of %v, want %v", got, ids)
	}
}

func TestAPollerHearsOfEveryKindOfChange(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	p := newPoller(d.Client)
	first, other := d.Book(room, 0, 2), d.Book(room, 8, 9)
	second := d.Create("/v1/bookings/"+first+"/rooms", dates(3, 4, body{"room": room})).ID()
	p.want(t, first, second, other)
	p.want(t)

	d.OK("PATCH /v1/stays/"+other, body{"note": "Late"})
	p.want(t, other)
	d.Create("/v1/stays/"+second+"/payments", body{"amount": 500, "method": "upi"})
	p.want(t, first, second)
	p.has[first].Is("paid", 500)
	d.Cancel(other)
	p.want(t, other)
	p.has[other].Is("state", "cancelled")

	hold := d.Create("/v1/rooms/"+room+"/holds", dates(10, 11)).ID()
	p.want(t, hold)
	d.Wait(time.Hour)
	d.RunJobs()
	p.want(t, hold)
	p.has[hold].Is("state", "lapsed")

	site := d.Connect(room, "booking", apitest.Closed(12, 14))
	entry := site.Stays(1)[0].ID()
	p.want(t, entry)
	site.Sync()
	p.want(t)
	d.Get("/v1/stays").Items(3)
}

func TestUpdatedSinceGoesByWhenAChangeWasMadeAndByWhoAsks(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app := shopApp(d)
	d.Book(room, 2, 3)
	d.Wait(time.Hour)
	sold, own := app.Book(room, 4, 5), d.Book(room, 6, 7)
	d.Cancel(own)
	const since = "?updated_since=2027-03-01T14:00:00%2B05:30"
	d.Get("/v1/bookings" + since).Items(2)[0].Is("updated", "2027-03-01T08:30:00Z")
	d.Get("/v1/stays" + since + "&state=cancelled").Items(1)[0].Is("id", own)
	app.Get("/v1/stays" + since).Items(1)[0].Is("id", sold)
	d.Host().Get("/v1/stays" + since).Items(0)
	d.Do("GET /v1/stays?updated_since=2027-03-01", nil).Want(422).Has("detail", "updated_since")
	d.Do("GET /v1/stays"+since+"&cursor="+own, nil).Want(422).Has("detail", "cursor")
}

func TestAChangeThatCommitsLateIsNotListedBehindAPoller(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	ctx, elsewhere, p := t.Context(), d.Room(d.Property()), newPoller(d.Client)
	slow := d.Book(room, 2, 3)
	p.want(t, slow)
	var property master.PropertyID
	var id master.StayID
	_, _ = property.UnmarshalText([]byte(p.has[slow].Str("property"))), id.UnmarshalText([]byte(slow))
	tx, err := d.Pool.Begin(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback(ctx)
	e, err := master.Lock(ctx, tx, property, "test")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := e.Cancel(ctx, id); err != nil {
		t.Fatal(err)
	}

	d.Wait(time.Hour)
	p.want(t, d.Book(elsewhere, 2, 3))
	d.Wait(time.Hour)
	askedAt := d.Now().UTC().Format(time.RFC3339)
	p.want(t)
	if err := tx.Commit(ctx); err != nil {
		t.Fatal(err)
	}
	p.want(t, slow)
	d.Get("/v1/stays?updated_since=" + askedAt).Items(1)[0].Is("state", "cancelled")
}

func TestPollersMissNothingAmongWriters(t *testing.T) {
	d := apitest.Start(t)
	var writers sync.WaitGroup
	for range 4 {
		room := d.Room(d.Property())
		writers.Go(func() {
			for n := range 6 {
				id := d.Do("POST /v1/bookings", dates(n, n+1, body{"room": room})).ID()
				d.Do("PATCH /v1/stays/"+id, body{"note": fmt.Sprint("for ", id)})
			}
		})
	}
	done := make(chan struct{})
	go func() {
		writers.Wait()
		close(done)
	}()
	pollers := []*poller{newPoller(d.Client), newPoller(d.Twin().Client)}
	for writing := true; writing; {
		select {
		case <-done:
			writing = false
		default:
		}
		for _, p := range pollers {
			p.poll()
		}
	}
	for _, s := range d.Get("/v1/stays").Items(24) {
		for _, p := range pollers {
			p.has[s.ID()].Is("note", "for "+s.ID())
		}
	}
}
