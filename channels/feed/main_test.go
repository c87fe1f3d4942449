package feed_test

import (
	"net/http"
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var (
	day      = apitest.Day
	dates    = apitest.Dates
	reserved = apitest.Reserved
	blocked  = apitest.Blocked
	closed   = apitest.Closed
)

// twoRooms is a property with two rooms that share no bed.
type twoRooms struct {
	*apitest.Daemon

	property, a, b string
}

func withTwoRooms(t *testing.T) twoRooms {
	d := apitest.Start(t)
	property := d.Property()
	return twoRooms{d, property, d.Room(property), d.Room(property)}
}

// anchor is an entry far from the nights under test, so that a feed is never empty.
var anchor = closed(100, 110)

// stall makes the site's next answer wait. It returns once the daemon has asked,
// with a function that lets the answer go and returns the sync's reply.
func stall(d *apitest.Daemon, site *apitest.Site, events ...apitest.Event) func() apitest.Reply {
	asked, release, done := make(chan struct{}), make(chan struct{}), make(chan apitest.Reply)
	site.Serve(func(w http.ResponseWriter, _ *http.Request) {
		close(asked)
		<-release
		_, _ = w.Write([]byte(apitest.Calendar("airbnb", events...)))
	})
	go func() { done <- d.Do("POST "+site.Path+"/sync", nil) }()
	<-asked
	return func() apitest.Reply {
		close(release)
		return <-done
	}
}
