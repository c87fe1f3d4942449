// Package channex connects a property to the Channex hub, which carries it to
// Airbnb, Booking.com, Agoda, MakeMyTrip and others by API. Channex's quirks,
// such as its inclusive date ranges, stop here.
package channex

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Kind is the kind of connection that this package serves.
const Kind channels.Kind = "channex"

const credentialField = "api_key"

// Service is the driver for Channex.
type Service struct {
	channels.Env

	BaseURL string // Of the API, without a trailing slash.
}

var _ interface {
	channels.Hub
	channels.WebhookReceiver
	channels.Disconnecter
	channels.Eraser
	channels.Restorer
	channels.JobOwner
	channels.Exporter
} = (*Service)(nil)

// Kind implements [channels.Driver].
func (*Service) Kind() channels.Kind { return Kind }

// Name implements [channels.Hub].
func (*Service) Name() string { return "Channex" }

// CredentialField implements [channels.Hub].
func (*Service) CredentialField() string { return credentialField }

// CalendarStreams implements [channels.Pusher].
func (*Service) CalendarStreams() []channels.Stream {
	return []channels.Stream{channels.Counts, channels.Rates}
}

// Jobs implements [channels.JobOwner].
func (s *Service) Jobs() []jobs.Job {
	return []jobs.Job{{Name: "close-hubs", Schedule: "@every 15s", Timeout: 5 * time.Minute, Run: s.closeDue}}
}

// ExportSQL implements [channels.Exporter].
func (*Service) ExportSQL() string {
	return `SELECT connection_id, remote_property AS property, setup::text AS mapping FROM channex_connections`
}

// setup is what is stored of a connection's mapping.
type setup struct {
	Property remoteProperty `json:"property"`
	Rooms    []mappedRoom   `json:"rooms"`
	Sites    []string       `json:"sites"`
}

type mappedRoom struct {
	Room     master.RoomID `json:"room"`
	RoomType string        `json:"room_type"`
	Count    int           `json:"count"` // Channex takes no higher availability.
	Plans    []mappedPlan  `json:"plans"`
}

type mappedPlan struct {
	ID          string `json:"id"`
	Occupancies []int  `json:"occupancies,omitempty"` // For a plan sold per person.
}

func (s setup) find(test func(mappedRoom) bool) (mappedRoom, bool) {
	if i := slices.IndexFunc(s.Rooms, test); i >= 0 {
		return s.Rooms[i], true
	}
	return mappedRoom{}, false
}

func (s setup) room(id master.RoomID) (mappedRoom, bool) {
	return s.find(func(m mappedRoom) bool { return m.Room == id })
}

func (s setup) roomOfType(id string) (mappedRoom, bool) {
	return s.find(func(m mappedRoom) bool { return m.RoomType == id })
}

// window returns the nights that Channex keeps and that have passed for neither of us.
func (s setup) window(today night.Night, now time.Time) night.Range {
	theirs := today
	if zone, err := master.LoadZone(s.Property.Timezone); err == nil {
		theirs = night.At(now, zone)
	}
	return night.Range{From: max(today, theirs), To: min(today, theirs).Add(s.Property.Settings.StateLength)}
}

// link is a connection with all that is stored for it.
type link struct {
	channels.Connection
	setup

	client    client
	remote    string // Channex's id for the property.
	hookID    *string
	prompted  bool
	drained   *time.Time
	sentUntil *night.Night
	paused    refusal.Message
	tasks     []string
	dropped   []string // Room types that are no longer mapped, and have yet to be closed.
	now       time.Time
}

func (l link) hooked() bool { return l.hookID != nil && *l.hookID != "" }

// offered returns the room types that Channex may be selling on our word.
func (l link) offered() []string {
	roomTypes := slices.Clone(l.dropped)
	for _, m := range l.Rooms {
		roomTypes = append(roomTypes, m.RoomType)
	}
	return roomTypes
}

func (s *Service) load(ctx context.Context, q master.Querier, c channels.Connection) (link, error) {
	l := link{Connection: c}
	var sealed []byte
	err := q.QueryRow(ctx, `
		SELECT api_key, remote_property, setup, hook_id, prompted, drained_at, sent_until, paused, tasks, dropped, nightbook_now()
		FROM channex_connections JOIN pushers USING (connection_id) WHERE connection_id = $1`, c.ID).
		Scan(&sealed, &l.remote, &l.setup, &l.hookID, &l.prompted, &l.drained, &l.sentUntil, &l.paused, &l.tasks, &l.dropped, &l.now)
	if err != nil {
		return l, orMissing(err)
	}
	key, err := s.Vault.Open(sealed)
	l.client = client{s, string(key), channels.Urgent}
	return l, err
}

func orMissing(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Missing("connection")
	}
	return err
}
