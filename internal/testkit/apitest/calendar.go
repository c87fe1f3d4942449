package apitest

import (
	"fmt"
	"maps"
	"strings"
)

// Property adds a property in India, and returns its id.
func (c Client) Property() string {
	c.t.Helper()
	return c.Create("/v1/properties", Body{"name": "Deodar House", "timezone": "Asia/Kolkata", "currency": "INR", "town": "Mussoorie"}).ID()
}

// Room adds a room at 1000 a night, and returns its id.
func (c Client) Room(property string, extra ...Body) string {
	c.t.Helper()
	return c.Create("/v1/properties/"+property+"/rooms", merge(Body{"name": "Attic", "price": 1000, "sleeps": 2}, extra)).ID()
}

// Host adds an account, and returns a client with a host's token for it.
func (c Client) Host() Client {
	c.t.Helper()
	account := c.Create("/v1/accounts", Body{"name": "A host"}).ID()
	return c.As(c.Create("/v1/accounts/"+account+"/tokens", Body{"role": "host"}).Str("token"))
}

// Dates is the body of a stay from one day to another, counted from [Today].
func Dates(from, to int, extra ...Body) Body {
	return merge(Body{"check_in": Day(from), "check_out": Day(to)}, extra)
}

// Book makes a direct booking, and returns its id.
func (c Client) Book(room string, from, to int) string {
	c.t.Helper()
	return c.Create("/v1/bookings", Dates(from, to, Body{"room": room})).ID()
}

// Cancel cancels a direct booking.
func (c Client) Cancel(booking string) {
	c.t.Helper()
	c.OK("POST /v1/bookings/"+booking+"/cancel", nil)
}

// WantFree checks the units available from a day on, written a digit a night.
func (c Client) WantFree(room string, from int, want string) {
	c.t.Helper()
	var got strings.Builder
	for _, n := range c.Get(fmt.Sprintf("/v1/rooms/%s/nights?from=%s&to=%s", room, Day(from), Day(from+len(want)))).List("items") {
		got.WriteString(n.Str("available"))
	}
	if got.String() != want {
		c.t.Fatalf("from day %d the room has %s available, want %s", from, got.String(), want)
	}
}

// Cases checks how many open cases are in the queue, and returns them.
func (c Client) Cases(n int) []Value {
	c.t.Helper()
	return c.Get("/v1/rescues?state=open").Items(n)
}

func merge(base Body, extra []Body) Body {
	for _, more := range extra {
		maps.Copy(base, more)
	}
	return base
}
