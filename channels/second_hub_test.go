package channels_test

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	inviteCode = "invite-1"
	hookSecret = "hook-secret"
)

// roomHub is a second hub, unlike the built-in one: it takes an invite code, has no rate
// plans and has no messages of its own. It is its own far end, for one connection.
type roomHub struct {
	channels.Env

	mu sync.Mutex
	at roomHubState
}

type roomHubState struct {
	details channels.HubDetails
	logins  int
	sales   []master.Sale
	free    map[night.Night]int
	closed  bool
}

// with runs f on the hub's state, and returns it as f leaves it.
func (h *roomHub) with(f func(*roomHubState)) roomHubState {
	h.mu.Lock()
	defer h.mu.Unlock()
	f(&h.at)
	return h.at
}

func (h *roomHub) state() roomHubState { return h.with(func(*roomHubState) {}) }

func (*roomHub) Kind() channels.Kind                { return "roomhub" }
func (*roomHub) Name() string                       { return "Roomhub" }
func (*roomHub) CredentialField() string            { return "invite_code" }
func (*roomHub) CalendarStreams() []channels.Stream { return []channels.Stream{channels.Counts} }

type roomHubLogin struct {
	hub      *roomHub
	property string
}

func (h *roomHub) Login(_ context.Context, code, property string) (channels.HubLogin, error) {
	if code != inviteCode {
		return nil, refusal.BadField(h.CredentialField(), "verbatim", "Text", "that code has expired")
	}
	if property == "" {
		return nil, channels.ChooseProperty(h.Kind(), []channels.HubProperty{{ID: "70001", Title: "Hillside"}, {ID: "70002", Title: "Lakeside"}})
	}
	return roomHubLogin{h, property}, nil
}

func (l roomHubLogin) Save(context.Context, pgx.Tx, channels.Connection) error {
	l.hub.with(func(s *roomHubState) { s.details.Property, s.logins = l.property, s.logins+1 })
	return nil
}

func (h *roomHub) Describe(context.Context, master.Querier, channels.Connection) (channels.HubDetails, error) {
	return h.state().details, nil
}

func (h *roomHub) Catalogue(context.Context, channels.Connection) (channels.Catalogue, error) {
	return h, nil
}

func (*roomHub) RoomTypes() []channels.RoomType {
	return []channels.RoomType{{ID: "80001", Title: "Garden Room", Count: 1}}
}

func (h *roomHub) SaveMapping(ctx context.Context, tx pgx.Tx, _ *master.Editor, c channels.Connection, m channels.Mapping) error {
	h.with(func(s *roomHubState) { s.details.Mapping = m })
	return channels.SetRemote(ctx, tx, c.ID, "roomhub")
}

func (h *roomHub) sell(ref string, dates night.Range) {
	h.with(func(s *roomHubState) {
		s.sales = append(s.sales, master.Sale{Ref: ref, Room: s.details.Rooms[0].Room, Dates: dates, Whole: true, Units: 1, Kind: master.Booking, Site: "agoda"})
	})
}

func (h *roomHub) Poll(ctx context.Context, id master.ConnectionID) error {
	lease, err := channels.BeginPoll(ctx, h.Pool, id)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, lease.Connection.Property, lease.Connection.Site)
		if err != nil {
			return err
		}
		if _, err := lease.Succeed(ctx, tx, time.Hour); err != nil {
			return err
		}
		return e.RecordSales(ctx, lease.Connection.Seller(), h.state().sales, nil)
	})
}

func (h *roomHub) Sync(ctx context.Context, c channels.Connection) error { return h.Poll(ctx, c.ID) }

func (h *roomHub) PollWithin(ctx context.Context, c channels.Connection, _ time.Duration) bool {
	return h.Poll(ctx, c.ID) == nil
}

func (h *roomHub) Send(ctx context.Context, p *channels.Push) error {
	if err := p.Begin(ctx, 0); err != nil {
		return err
	}
	h.with(func(s *roomHubState) {
		for _, run := range p.Runs {
			for n := range night.SetOf(run.Dates).All() {
				s.free[n] = run.Available
			}
		}
	})
	return nil
}

func (*roomHub) Compare(context.Context, channels.Connection, channels.Snapshot) (channels.Drift, error) {
	return nil, channels.ErrCannotCompare
}

func (h *roomHub) Holdups(ctx context.Context, q master.Querier, c channels.Connection, a master.AllotmentState, now time.Time) ([]channels.Holdup, error) {
	return channels.PushHoldups(ctx, q, c, a, now, now, h.SaleDelay)
}

func (h *roomHub) ReceiveWebhook(ctx context.Context, c channels.Connection, header http.Header, _ io.Reader) error {
	if header.Get("X-Secret") != hookSecret {
		return channels.ErrWrongSecret
	}
	return pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error { return channels.PollNow(ctx, tx, c.ID) })
}

func (h *roomHub) Disconnect(_ context.Context, _ pgx.Tx, _ channels.Connection, closeRooms bool) (func(context.Context), error) {
	return func(context.Context) { h.with(func(s *roomHubState) { s.closed = closeRooms }) }, nil
}
