package feed_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const echoGrace = 30 * time.Minute

func allot(d *apitest.Daemon, room string, from, to int, connection any) apitest.Reply {
	return d.Do("PUT /v1/rooms/"+room+"/allotments", body{"from": day(from), "to": day(to), "connection": connection})
}

// allotted makes an allotment, and returns its path.
func allotted(d *apitest.Daemon, room string, from, to int, connection string) string {
	return "/v1/allotments/" + allot(d, room, from, to, connection).Want(200).Items(1)[0].ID()
}

func TestTwoFetchesAtOnceDoNotCutTheGraceShort(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	twin, site := d.Twin(), d.Connect(room, "airbnb")
	site.WantFeed()
	d.Wait(time.Hour)
	a := allotted(d, room, 10, 12, "direct")
	arrived, overtaken := make(chan struct{}), make(chan struct{})
	var reads atomic.Int32
	site.Serve(func(w http.ResponseWriter, _ *http.Request) {
		if reads.Add(1) == 1 {
			close(arrived)
			<-overtaken
		}
		_, _ = w.Write([]byte(apitest.Calendar("airbnb")))
	})
	var slower sync.WaitGroup
	slower.Go(func() { twin.Do("GET "+strings.TrimPrefix(site.FeedURL, d.Base), nil) })
	<-arrived
	site.WantFeed(10, 12)
	close(overtaken)
	slower.Wait()

	site.Sync()
	d.Get(a).Is("waiting_for.0.step", "read")
	d.Wait(echoGrace)
	site.Sync()
	d.WantFree(room, 10, "11")
}

func TestAPersonalCalendarIsNoSellerToWaitFor(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Connect(room, "google")
	allot(d, room, 10, 12, "direct").Want(200).Items(1)[0].Is("state", "open")
	d.OK("POST /v1/properties/"+property+"/festivals/preview", body{"from": day(20), "to": day(22)}).Is("omitted.0.reason", "no_slow_site")
}
