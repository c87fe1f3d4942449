//go:build linux

package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"nightbook/master/night"
)

var web = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// Client calls one daemon.
type Client struct {
	Address, Token string
	Key            string // Sent as the Idempotency-Key, if set.
}

// Fields is a JSON object.
type Fields map[string]any

// Stay returns the fields that ask for those nights.
func Stay(nights night.Range) Fields {
	return Fields{"check_in": nights.From.String(), "check_out": nights.To.String()}
}

// Booking returns the fields that book those nights of a room.
func Booking(room string, nights night.Range) Fields {
	fields := Stay(nights)
	fields["room"] = room
	return fields
}

// Reply is a daemon's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request, with a body unless fields is nil.
func (c Client) Do(ctx context.Context, method, path string, fields Fields) (Reply, error) {
	var body []byte
	if fields != nil {
		body, _ = json.Marshal(fields) // They are plain values.
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://"+c.Address+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	if c.Key != "" {
		req.Header.Set("Idempotency-Key", c.Key)
	}
	resp, err := web.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	return Reply{resp.StatusCode, resp.Header, body}, err
}

// Made is what callers need of the objects that they create.
type Made struct {
	ID, Token string
	FeedURL   string `json:"feed_url"`
	Unchecked []string
}

// FeedPath returns the path at which any daemon serves the connection's feed.
func (m Made) FeedPath() string { return strings.TrimPrefix(m.FeedURL, nowhere) }

// Post makes a request that must succeed.
func (c Client) Post(ctx context.Context, path string, fields Fields) (made Made, err error) {
	reply, err := c.Do(ctx, http.MethodPost, path, fields)
	if err != nil {
		return made, err
	}
	if reply.Status >= http.StatusMultipleChoices {
		return made, fmt.Errorf("POST %s: %d %s", path, reply.Status, reply.Body)
	}
	return made, json.Unmarshal(reply.Body, &made)
}

// Get returns the body of a request that must succeed.
func (c Client) Get(ctx context.Context, path string) ([]byte, error) {
	reply, err := c.Do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	if reply.Status != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %d %s", path, reply.Status, reply.Body)
	}
	return reply.Body, nil
}

// House is a property in an account of its own.
type House struct {
	Account, Property string
	Rooms             []string
}

// AddHouse makes a house whose rooms have that many units each.
func (c Client) AddHouse(ctx context.Context, zone *time.Location, rooms, units int) (House, error) {
	account, err := c.Post(ctx, "/v1/accounts", Fields{"name": "Host"})
	if err != nil {
		return House{}, err
	}
	property, err := c.Post(ctx, "/v1/properties", Fields{"name": "House", "timezone": zone.String(), "currency": "INR", "account": account.ID})
	if err != nil {
		return House{}, err
	}
	h := House{Account: account.ID, Property: property.ID}
	for i := range rooms {
		room, err := c.Post(ctx, "/v1/properties/"+h.Property+"/rooms", Fields{"name": fmt.Sprint("Room ", i+1), "price": 420000, "sleeps": 2, "units": units})
		if err != nil {
			return House{}, err
		}
		h.Rooms = append(h.Rooms, room.ID)
	}
	return h, nil
}

// Midday returns a zone in which it is now about noon, so that no run crosses midnight.
func Midday() *time.Location {
	zone, _ := time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)) // These all exist.
	return zone
}
