package pretend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	hookPath     = "/hillstays/webhooks"
	maxHookBytes = 1 << 20
)

// Credentials are what a host passes to a partner.
type Credentials struct {
	Connection    master.ConnectionID
	Token, Secret string
}

// CallbackURL is where [HillStays] takes webhooks.
func (s *Sites) CallbackURL() string { return s.url + hookPath }

// Enrol gives [HillStays] its connection.
func (s *Sites) Enrol(c Credentials) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.partner = c
}

func (s *Sites) credentials() Credentials {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.partner
}

// receive verifies a webhook, and keeps for each night the count with the highest version.
func (s *Sites) receive(r *http.Request, now time.Time) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxHookBytes))
	if err != nil {
		return err
	}
	verifier, err := webhooks.NewWebhook(s.credentials().Secret)
	if err != nil {
		return err
	}
	var hook struct {
		Type string
		Data json.RawMessage
	}
	if err := errors.Join(verifier.Verify(body, r.Header), json.Unmarshal(body, &hook)); err != nil || hook.Type != "availability.changed" {
		return err
	}
	var counts struct {
		Version int64
		Nights  []struct {
			night.Range

			Room      master.RoomID
			Available int
			Closed    bool
		}
	}
	if err := json.Unmarshal(hook.Data, &counts); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.listings {
		for _, run := range counts.Nights {
			if l.Site.Pushed() && l.Room.ID == run.Room {
				l.pushed(run.Range, run.Closed || run.Available <= 0, counts.Version)
				l.Heard = now
			}
		}
	}
	return nil
}

func (l *Listing) pushed(dates night.Range, closed bool, version int64) {
	var newer []night.Night
	for n := range dates.All() {
		if version >= l.versions[n] {
			l.versions[n], newer = version, append(newer, n)
		}
	}
	if closed {
		l.Told = l.Told.Union(night.Collect(newer...))
	} else {
		l.Told = l.Told.Minus(night.Collect(newer...))
	}
}

// booking is a message of the partner API.
type booking struct {
	sale int

	Version  int           `json:"version"`
	Status   string        `json:"status"`
	Room     master.RoomID `json:"room,omitzero"`
	CheckIn  night.Night   `json:"check_in,omitzero"`
	CheckOut night.Night   `json:"check_out,omitzero"`
	Guest    guest         `json:"guest,omitzero"`
}

type guest struct {
	Name  string `json:"name"`
	Phone string `json:"phone"`
	Party int    `json:"party"`
	Email string `json:"email,omitempty"`
}

func confirmed(room master.RoomID, s Sale) booking {
	return booking{s.Number, 1, "confirmed", room, s.Dates.From, s.Dates.To, guest(s.Guest)}
}

func cancelled(sale int) booking { return booking{sale: sale, Version: 2, Status: "cancelled"} }

func (s *Sites) send(ctx context.Context, b booking) error {
	body, err := json.Marshal(b)
	if err != nil {
		return err
	}
	c := s.credentials()
	link := fmt.Sprintf("%s/v1/connections/%s/bookings/HS-%04d", s.nightbook, c.Connection, b.sale)
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, link, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return refusal.New(refusal.Conflict, "demo.partner_refused", "Site", HillStays.Name, "Status", resp.StatusCode)
	}
	return nil
}
