package apitest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"nightbook/master/night"
)

// LoseReply is a fault in which the partner acts and its answer never arrives.
const LoseReply = -1

// Offer is what a receiver holds for one night.
type Offer struct {
	Available, Price int
	version          int64
}

// Webhook is one delivery.
type Webhook struct {
	Value

	ID     string
	Header http.Header
	Size   int
}

type roomNight struct {
	room  string
	night night.Night
}

// Receiver takes webhooks as the partner guide says to: it checks each signature
// with the reference library, and keeps each night's highest version.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	secret   string
	faults   []int
	received []Webhook
	offers   map[roomNight]Offer
	readBack bool
	bookings any
	during   func()
}

// NewReceiver starts a receiver on loopback.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{t: t, offers: map[roomNight]Offer{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hooks"
	return r
}

func (r *Receiver) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// Trust sets the secret that signatures are checked with.
func (r *Receiver) Trust(secret string) { r.locked(func() { r.secret = secret }) }

// Fail replaces the answers to the next deliveries, each a status or [LoseReply].
func (r *Receiver) Fail(faults ...int) { r.locked(func() { r.faults = faults }) }

// During runs f once, in the middle of the next delivery.
func (r *Receiver) During(f func()) { r.locked(func() { r.during = f }) }

// ReadBack makes the receiver say what it holds when it is asked.
func (r *Receiver) ReadBack() { r.locked(func() { r.readBack = true }) }

// ListBookings makes the receiver give those bookings when it is asked what it holds.
func (r *Receiver) ListBookings(bookings any) { r.locked(func() { r.bookings = bookings }) }

// Holds returns what the receiver has for a night.
func (r *Receiver) Holds(room string, day int) (o Offer) {
	r.locked(func() { o = r.offers[roomNight{room, Today.Add(day)}] })
	return o
}

// Corrupt changes what the receiver has available on a night.
func (r *Receiver) Corrupt(room string, day, available int) {
	o := r.Holds(room, day)
	o.Available = available
	r.locked(func() { r.offers[roomNight{room, Today.Add(day)}] = o })
}

// Take returns the deliveries since it was last called, refused ones included,
// that are of one of the types; or all, if none is given.
func (r *Receiver) Take(types ...string) (taken []Webhook) {
	r.locked(func() { taken, r.received = r.received, nil })
	return slices.DeleteFunc(taken, func(w Webhook) bool { return len(types) > 0 && !slices.Contains(types, w.Str("type")) })
}

type heldRun struct {
	Room      string      `json:"room"`
	From      night.Night `json:"from"`
	To        night.Night `json:"to"`
	Available int         `json:"available"`
	Price     int         `json:"price"`
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	var during func()
	if r.locked(func() { during, r.during = r.during, nil }); during != nil {
		during()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if verifier, err := webhooks.NewWebhook(r.secret); err != nil || verifier.Verify(body, req.Header) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	hook := Webhook{Value: Value{t: r.t}, ID: req.Header.Get("webhook-id"), Header: req.Header, Size: len(body)}
	_ = json.Unmarshal(body, &hook.value)
	r.received = append(r.received, hook)
	fault := 0
	if len(r.faults) > 0 {
		fault, r.faults = r.faults[0], r.faults[1:]
	}
	if fault == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "60")
	}
	if fault > 0 {
		w.WriteHeader(fault)
		return
	}
	r.keep(hook.Str("type"), body)
	if fault == LoseReply {
		panic(http.ErrAbortHandler)
	}
	if hook.Str("type") == "state.requested" && (r.readBack || r.bookings != nil) {
		_ = json.NewEncoder(w).Encode(r.state())
	}
}

func (r *Receiver) state() Body {
	state := Body{}
	if r.readBack {
		var runs []heldRun
		for at, o := range r.offers {
			runs = append(runs, heldRun{at.room, at.night, at.night + 1, o.Available, o.Price})
		}
		state["nights"] = runs
	}
	if r.bookings != nil {
		state["bookings"] = r.bookings
	}
	return state
}

func (r *Receiver) keep(kind string, body []byte) {
	var message struct {
		Data struct {
			Version int64
			Nights  []heldRun
		}
	}
	if kind != "availability.changed" || json.Unmarshal(body, &message) != nil {
		return
	}
	for _, run := range message.Data.Nights {
		for n := range (night.Range{From: run.From, To: run.To}).All() {
			if at := (roomNight{run.Room, n}); message.Data.Version > r.offers[at].version {
				r.offers[at] = Offer{run.Available, run.Price, message.Data.Version}
			}
		}
	}
}

// Partner is the far end of a partner connection. Its client has the partner's token.
type Partner struct {
	Client
	*Receiver

	Path string // The connection's.
}

// Partner connects a property to a new receiver, with rules if they are not nil.
func (c Client) Partner(property string, rules Body) *Partner {
	c.t.Helper()
	r := NewReceiver(c.t)
	request := Body{"kind": "partner", "property": property, "site": "pms", "callback_url": r.URL}
	if rules != nil {
		request["rules"] = rules
	}
	created := c.Create("/v1/connections", request)
	r.Trust(created.Str("secret"))
	return &Partner{c.As(created.Str("token")), r, "/v1/connections/" + created.ID()}
}

// Put sends one version of a booking.
func (p *Partner) Put(ref string, version int, status, room string, from, to int, extra ...Body) Reply {
	p.Client.t.Helper()
	return p.Do("PUT "+p.Path+"/bookings/"+ref, merge(Dates(from, to, Body{"version": version, "status": status, "room": room}), extra))
}
