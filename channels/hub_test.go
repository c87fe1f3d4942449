package channels_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/webtest"
	"nightbook/master/night"
)

// twoHubs is a daemon that has a [roomHub] beside the built-in hub, and one room.
type twoHubs struct {
	*apitest.Daemon

	hub            *roomHub
	property, room string
}

func startTwoHubs(t *testing.T, adjust ...func(*settings.Settings)) twoHubs {
	d := twoHubs{hub: &roomHub{at: roomHubState{free: map[night.Night]int{}}}}
	d.Daemon = apitest.StartWithDrivers(t, func(env channels.Env) []channels.Driver {
		d.hub.Env = env
		return []channels.Driver{d.hub}
	}, adjust...)
	d.property = d.Property()
	d.room = d.Room(d.property)
	return d
}

func (d twoHubs) connect() string {
	return d.Create("/v1/connections", body{"kind": "roomhub", "property": d.property, "invite_code": inviteCode, "roomhub_property": "70002"}).ID()
}

func (d twoHubs) mapping(sites ...string) body {
	return body{"sites": sites, "rooms": []body{{"room": d.room, "room_type": "80001"}}}
}

func (d twoHubs) wantWebhook(t *testing.T, path, secret string, status int) {
	t.Helper()
	req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader("{}"))
	req.Header.Set("X-Secret", secret)
	reply := httptest.NewRecorder()
	d.Daemon.Daemon.Handler().ServeHTTP(reply, req)
	if reply.Code != status {
		t.Errorf("a webhook to %s with the secret %q got %d, want %d", path, secret, reply.Code, status)
	}
}

func TestASecondHubThroughTheAPI(t *testing.T) {
	d := startTwoHubs(t)
	feed := d.Connect(d.room, "agoda")
	create := func(more body) apitest.Reply {
		more["kind"], more["property"] = "roomhub", d.property
		return d.Do("POST /v1/connections", more)
	}
	create(body{"invite_code": "old"}).Want(422).Has("detail", "that code has expired")
	create(body{"api_key": inviteCode}).Want(422).Has("detail", "api_key")
	create(body{"invite_code": 7}).Want(422).Has("detail", "invite_code")
	create(body{"invite_code": inviteCode}).Want(422).Has("detail", "roomhub_property").Has("detail", "70002 (Lakeside)")
	id := d.connect()
	path := "/v1/connections/" + id
	d.Get(path).Is("status", "pending").Is("site", "roomhub").Is("roomhub.property", "70002").Is("channex", "")
	d.Get("/openapi.json").Has("components.schemas.NewConnection.properties.kind.enum", "roomhub")

	d.Get(path + "/room-types").Items(1)[0].Is("title", "Garden Room")
	d.Do("PUT "+path+"/mapping", body{"sites": []string{}, "rooms": []body{{"room": d.room, "room_type": "1"}}}).Want(422).Has("detail", "room types at Roomhub")
	d.OK("PUT "+path+"/mapping", d.mapping("agoda")).Is("roomhub.rooms.0.room", d.room)
	d.Do("GET "+feed.Path, nil).Want(404)
	d.Do("POST /v1/connections", body{"kind": "ical", "room": d.room, "site": "agoda"}).Want(422).Has("detail", "through Roomhub")

	d.Book(d.room, 1, 2)
	d.hub.sell("A", apitest.Days(3, 4))
	d.OK("POST "+path+"/sync", nil).Is("ok", true)
	d.PushDue()
	if free := d.hub.state().free; free[apitest.Today.Add(1)] != 0 || free[apitest.Today.Add(2)] != 1 {
		t.Errorf("the hub has %d and %d free, want 0 and 1", free[apitest.Today.Add(1)], free[apitest.Today.Add(2)])
	}
	d.Get(path).Is("status", "ok")

	d.hub.sell("B", apitest.Days(5, 6))
	d.wantWebhook(t, "/hooks/roomhub/"+id, "wrong", 404)
	d.wantWebhook(t, "/hooks/channex/"+id, hookSecret, 404)
	d.wantWebhook(t, "/hooks/roomhub/"+d.room, hookSecret, 404)
	d.PollDue()
	d.WantFree(d.room, 1, "01011")
	d.wantWebhook(t, "/hooks/roomhub/"+id, hookSecret, 200)
	d.PollDue()
	d.WantFree(d.room, 1, "01010")

	d.Do("PATCH "+path, body{"api_key": inviteCode}).Want(422)
	d.OK("PATCH "+path, body{"invite_code": inviteCode, "name": "Hill"}).Is("name", "Hill")
	d.hub.sell("C", apitest.Days(2, 3))
	d.OK("DELETE "+path+"?stays=keep", nil)
	d.WantFree(d.room, 1, "00010")
	if s := d.hub.state(); !s.closed || s.logins != 2 {
		t.Errorf("closed is %v after %d logins, want true after 2", s.closed, s.logins)
	}
}

func TestASecondHubThroughThePages(t *testing.T) {
	d := startTwoHubs(t)
	grid := "/properties/" + d.property + "/connections"
	b := webtest.SignIn(t, d.Daemon, account.Host, d.property).Open(grid).Follow("Connect Roomhub").Want("From Roomhub").WantNot("Channex")
	b.Press("Continue", "invite_code", "old").Want("code has expired")
	b.Press("Continue", "invite_code", inviteCode).Want("Hillside").Press("Continue", "roomhub_property", "70001")
	b.Want("each room type at Roomhub").WantNot("Channex", "Rate plans")
	page := b.Press("Save", "room.80001", d.room, "sites", "agoda").Want("being sent to Roomhub").WantNot("Channex").URL.Path

	d.hub.sell("A", apitest.Days(1, 2))
	b.Press("Read now").Want("Read just now")
	d.WantFree(d.room, 1, "01")
	b.Press("Check and save the key", "invite_code", inviteCode).Want("Saved")
	b.Open(grid).Want("Through Roomhub", "Connect Channex").WantNot("Connect Roomhub")
	b.Open("/properties/" + d.property + "/history").Want("Rooms matched at Roomhub")
	b.Open(page).Follow("Disconnect").Want("close the matched rooms at Roomhub").Press("Disconnect", "stays", "keep").Want("Roomhub is disconnected")
	if !d.hub.state().closed {
		t.Error("its rooms were not closed")
	}
}

func TestTwoHubsCannotCarryARoomToOneSite(t *testing.T) {
	var started atomic.Pointer[apitest.Daemon]
	fake := channextest.New(func() time.Time { return started.Load().Now() })
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	d := startTwoHubs(t, func(s *settings.Settings) { s.ChannexURL = server.URL + "/api/v1" })
	started.Store(d.Daemon)
	d.ConnectHub(fake, channextest.Property{}, d.property, d.room, 1, "airbnb")
	route := "PUT /v1/connections/" + d.connect() + "/mapping"
	d.Do(route, d.mapping("agoda", "airbnb")).Want(422).Has("detail", "through Channex")
	d.OK(route, d.mapping("agoda"))
	// Two accounts at one hub can.
	d.OK("PUT /v1/connections/"+d.connect()+"/mapping", d.mapping("agoda"))
}
