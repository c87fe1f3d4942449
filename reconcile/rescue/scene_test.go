package rescue_test

import (
	"maps"
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day = apitest.Day

// scene is a host's room booked directly for days 2 to 5, then sold on Airbnb for 4 to 7.
type scene struct {
	*apitest.Daemon

	host, support        apitest.Client
	property, room, path string
	direct, sold         string
	airbnb               *apitest.Site
}

// house adds a property some kilometres north of the scene's, in an account of its own.
func house(d *apitest.Daemon, km float64, takesRescues bool) (apitest.Client, string) {
	host := d.Host()
	return host, host.Create("/v1/properties", body{
		"name": "=Oak View", "timezone": "Asia/Kolkata", "currency": "INR", "phone": "+91 00000 00000",
		"latitude": 30.45 + km/111.2, "longitude": 78.07, "takes_rescues": takesRescues,
	}).ID()
}

func agent(d *apitest.Daemon, name string) apitest.Client {
	return d.As(d.Create("/v1/tokens", body{"role": "support", "name": name}).Str("token"))
}

func clash(d *apitest.Daemon, from int) *scene {
	s := &scene{Daemon: d, support: agent(d, "night shift")}
	s.host, s.property = house(d, 0, false)
	s.room = s.host.Room(s.property)
	s.direct = s.host.Book(s.room, from, from+3)
	s.airbnb = s.host.Connect(s.room, "airbnb")
	s.airbnb.Sell(apitest.Reserved(from+2, from+5, "HMAAAA1111"))
	s.sold, s.path = s.airbnb.Stays(1)[0].ID(), "/v1/rescues/"+s.host.Cases(1)[0].ID()
	return s
}

func newScene(t *testing.T) *scene { return clash(apitest.Start(t), 2) }

// neighbour adds a room in a property that takes rescues.
func (s *scene) neighbour(km float64, room ...body) (apitest.Client, string) {
	host, property := house(s.Daemon, km, true)
	return host, host.Room(property, room...)
}

func (s *scene) offer(room string, more ...body) apitest.Reply {
	request := body{"room": room}
	for _, extra := range more {
		maps.Copy(request, extra)
	}
	return s.support.Do("POST "+s.path+"/offers", request)
}

func (s *scene) accept(offer apitest.Reply) apitest.Reply {
	return s.support.Do("POST /v1/offers/"+offer.ID()+"/accept", nil)
}
