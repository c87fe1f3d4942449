package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"nightbook/master"
	"nightbook/master/night"
)

const (
	serverError faultKind = "HTTP 500"
	tooMany     faultKind = "HTTP 429"
	lostReply   faultKind = "a lost reply"

	// retryPushAfter is the sender's longest back-off. Its jitter is random, so a
	// retry at any earlier moment would not come from the seed.
	retryPushAfter = 5 * time.Minute
	// backlog is how long counts whose reply was lost take to reach the partner's
	// calendar, by when newer ones may be there.
	backlog = 12 * time.Minute
)

// inbox is what the partner has made of our webhooks.
type inbox struct {
	secret   string
	outages  []fault
	calendar map[roomNight]count
	seen     map[string]bool // The ids of events.
	bookings []webhookData   // Those made with nightbook, and not cancelled.

	pushed  int64 // The calendar's version when the sender last ran.
	failing bool  // A webhook has failed since then.
}

type roomNight struct {
	room  master.RoomID
	night night.Night
}

type count struct {
	available int
	version   int64
}

// webhookData is written from the partner guide, and shares no type with the sender.
type webhookData struct {
	Version int64 `json:"version"`
	Nights  []struct {
		Room      master.RoomID `json:"room"`
		From      night.Night   `json:"from"`
		To        night.Night   `json:"to"`
		Available int           `json:"available"`
	} `json:"nights"`

	ID       master.StayID `json:"id"`
	Room     master.RoomID `json:"room"`
	CheckIn  night.Night   `json:"check_in"`
	CheckOut night.Night   `json:"check_out"`
}

func newInbox(secret string) inbox {
	return inbox{secret: secret, calendar: map[roomNight]count{}, seen: map[string]bool{}}
}

func (in *inbox) available(rm *room, n night.Night) int {
	return in.calendar[roomNight{rm.id, n}].available
}

// callbackURL is under a reserved domain, and is never dialled.
func (r *run) callbackURL() string {
	return fmt.Sprintf("https://partner.invalid/%s/%d", r.Name, r.seed)
}

// planOutages has the partner fail in spells while trade lasts.
func (r *run) planOutages() {
	longest := r.Partner.Outage
	for at := r.now.Add(r.upTo(time.Hour)); at.Before(r.now.Add(tradeFor)); {
		f := fault{kind: pick(r, serverError, tooMany, lostReply), from: at, until: at.Add(longest/4 + r.upTo(longest*3/4))}
		r.partner.outages = append(r.partner.outages, f)
		at = f.until.Add(r.upTo(time.Hour))
	}
}

// pushNews runs the sender if the calendar has changed, unless it is waiting to retry.
func (r *run) pushNews(ctx context.Context) error {
	if p := r.partner; p == nil || p.failing || p.pushed == r.daemon.version {
		return nil
	}
	return r.push(ctx)
}

func (r *run) push(ctx context.Context) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	r.partner.pushed, r.partner.failing = r.daemon.version, false
	err := r.daemon.wiring.Sender().PushDue(ctx)
	if r.partner.failing {
		r.after(retryPushAfter, r.push)
	}
	return err
}

// answerWebhook is the partner's callback.
func (r *run) answerWebhook(req *http.Request) (*http.Response, error) {
	reply, outage := httptest.NewRecorder(), faultAt(r.partner.outages, r.now).kind
	r.tally[Webhooks]++
	if outage != healthy {
		r.partner.failing = true
		r.count(FaultyWebhooks, 1, "%s", outage)
	}
	switch outage {
	case serverError:
		reply.WriteHeader(http.StatusInternalServerError)
	case tooMany:
		reply.Header().Set("Retry-After", "120")
		reply.WriteHeader(http.StatusTooManyRequests)
	case lostReply:
		return nil, errors.Join(io.ErrUnexpectedEOF, r.receive(req, backlog))
	default:
		if err := r.receive(req, 0); err != nil {
			return nil, err
		}
	}
	return reply.Result(), nil
}

// receive verifies and stores a webhook. Counts take effect after the delay.
func (r *run) receive(req *http.Request, delay time.Duration) error {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	verifier, err := webhooks.NewWebhook(r.partner.secret)
	if err != nil {
		return err
	}
	var m struct {
		Type string      `json:"type"`
		Data webhookData `json:"data"`
	}
	if err := errors.Join(verifier.Verify(body, req.Header), json.Unmarshal(body, &m)); err != nil {
		return err
	}
	if m.Type != "availability.changed" {
		r.partner.storeEvent(req.Header.Get(webhooks.HeaderWebhookID), m.Type, m.Data)
		return nil
	}
	r.auditPushed(m.Data)
	if delay == 0 {
		r.partner.storeCounts(m.Data)
	} else {
		r.after(delay, offline(func() { r.partner.storeCounts(m.Data) }))
	}
	return nil
}

func (in *inbox) storeCounts(data webhookData) {
	for _, run := range data.Nights {
		for n := run.From; n < run.To; n++ {
			if key := (roomNight{run.Room, n}); data.Version > in.calendar[key].version {
				in.calendar[key] = count{run.Available, data.Version}
			}
		}
	}
}

// storeEvent trusts the guide: events come in order, and a repeat has the same id.
func (in *inbox) storeEvent(id, kind string, data webhookData) {
	if in.seen[id] {
		return
	}
	in.seen[id] = true
	switch i := slices.IndexFunc(in.bookings, func(b webhookData) bool { return b.ID == data.ID }); {
	case kind == "booking.created":
		in.bookings = append(in.bookings, data)
	case kind == "booking.changed" && i >= 0:
		in.bookings[i] = data
	case kind == "booking.cancelled" && i >= 0:
		in.bookings = slices.Delete(in.bookings, i, i+1)
	}
}
