package channex

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Connect joins the locked property to one at Channex. Nothing is sent or taken
// in until its rooms are mapped.
func (s *Service) Connect(ctx context.Context, tx pgx.Tx, e *master.Editor, name string, a Account) (channels.Connection, error) {
	c, err := channels.CreatePusher(ctx, tx, channels.Connection{Property: e.Property().ID, Kind: Kind, Site: string(Kind), Name: name})
	if err != nil {
		return c, err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO channex_connections (connection_id, property_id, api_key, key_fingerprint, remote_property, setup, hook_secret)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		c.ID, c.Property, s.Vault.Seal([]byte(a.key)), s.Vault.Fingerprint([]byte(a.key)), a.id, setup{Property: a.property},
		s.Vault.Seal([]byte(rand.Text())))
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "one_connection_per_remote_property" {
		return c, refusal.BadField("channex_property", "channex.already_connected")
	} else if err != nil {
		return c, err
	}
	return c, e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionAdded, Detail: c.Site})
}

// SetKey replaces the connection's key with one that has reached its property, and resumes it.
func (s *Service) SetKey(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, a Account) error {
	if err := channels.PollNow(ctx, tx, c.ID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE channex_connections SET api_key = $2, key_fingerprint = $3 WHERE connection_id = $1`,
		c.ID, s.Vault.Seal([]byte(a.key)), s.Vault.Fingerprint([]byte(a.key)))
	if err != nil {
		return err
	}
	if err := channels.Resume(ctx, tx, c); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionChanged, Detail: c.Site})
}

// Mapping pairs our rooms with Channex's.
type Mapping struct {
	Rooms []RoomMapping
	Sites []string // The sites that Channex carries these rooms to.
}

// RoomMapping is one room, its room type, and the plans that get its prices.
type RoomMapping struct {
	Room      master.RoomID
	RoomType  string
	RatePlans []string
}

// Carries reports whether the mapping is a site's route to a room.
func (m Mapping) Carries(site string, room master.RoomID) bool {
	return slices.Contains(m.Sites, site) && slices.ContainsFunc(m.Rooms, func(r RoomMapping) bool { return r.Room == room })
}

// Map replaces the connection's mapping, checked against a fresh catalogue. Its
// coming bookings take their nights by the new one, and a full sync follows.
func (s *Service) Map(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, catalogue Catalogue, m Mapping) error {
	next := setup{Property: catalogue.account.property, Sites: m.Sites}
	for _, site := range m.Sites {
		if channels.CheckSite(site) != nil {
			return refusal.BadField("sites", "channex.unknown_site", "Site", site)
		}
	}
	for i, r := range m.Rooms {
		mapped, err := next.check(e, catalogue, r)
		if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Field != "" {
			refused.Field = fmt.Sprintf("rooms[%d].%s", i, refused.Field)
		}
		if err != nil {
			return err
		}
		next.Rooms = append(next.Rooms, mapped)
	}
	base, err := url.Parse(s.BaseURL)
	if err != nil {
		return err
	}
	if err := channels.SetRemote(ctx, tx, c.ID, base.Host); err != nil {
		return err
	}
	old, err := s.load(ctx, tx, c)
	if err != nil {
		return err
	}
	unclosed, err := takeOverClosures(ctx, tx, old.remote)
	if err != nil {
		return err
	}
	old.dropped = append(old.dropped, unclosed...)
	slices.Sort(old.dropped)
	old.dropped = slices.Compact(old.dropped)
	// A room type that is no longer mapped would stay on sale at its last count.
	dropped := slices.DeleteFunc(old.offered(), func(roomType string) bool {
		_, mapped := next.roomOfType(roomType)
		return mapped || !slices.ContainsFunc(catalogue.RoomTypes, func(t RoomType) bool { return t.ID == roomType })
	})
	_, err = tx.Exec(ctx, `UPDATE channex_connections SET setup = $2, sent_until = $3, dropped = $4 WHERE connection_id = $1`,
		c.ID, next, next.window(e.Property().Today(e.Now()), e.Now()).To, dropped)
	if err != nil {
		return err
	}
	if err := channels.OpenStreams(ctx, tx, c, channels.Counts, channels.Rates); err != nil {
		return err
	}
	if err := placeAgain(ctx, tx, e, c, next); err != nil {
		return err
	}
	if err := channels.Resend(ctx, tx, c.ID, channels.Counts, channels.Rates); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionMapped, Detail: c.Site})
}

func (s setup) check(e *master.Editor, catalogue Catalogue, r RoomMapping) (mappedRoom, error) {
	if _, err := e.Room(r.Room); err != nil {
		return mappedRoom{}, refusal.BadField("room", "room.not_in_property")
	}
	i := slices.IndexFunc(catalogue.RoomTypes, func(t RoomType) bool { return t.ID == r.RoomType })
	if i < 0 {
		return mappedRoom{}, refusal.BadField("room_type", "channex.unknown_room_type")
	}
	if _, twice := s.find(func(m mappedRoom) bool { return m.Room == r.Room || m.RoomType == r.RoomType }); twice {
		return mappedRoom{}, refusal.BadField("room", "channex.mapped_twice")
	}
	roomType := catalogue.RoomTypes[i]
	mapped := mappedRoom{Room: r.Room, RoomType: r.RoomType, Count: roomType.Count}
	for _, id := range r.RatePlans {
		j := slices.IndexFunc(roomType.Plans, func(p RatePlan) bool { return p.ID == id })
		if j < 0 {
			return mappedRoom{}, refusal.BadField("rate_plans", "channex.foreign_plan", "RoomType", roomType.Title)
		}
		switch plan := roomType.Plans[j]; {
		case !plan.Manual:
			return mappedRoom{}, refusal.BadField("rate_plans", "channex.derived_plan", "Plan", plan.Title)
		case plan.Currency != e.Property().Currency:
			return mappedRoom{}, refusal.BadField("rate_plans", "channex.plan_currency",
				"Plan", plan.Title, "PlanCurrency", plan.Currency, "Currency", e.Property().Currency)
		default:
			mapped.Plans = append(mapped.Plans, mappedPlan{id, plan.occupancies})
		}
	}
	return mapped, nil
}

// Details is what a Channex connection adds to a connection.
type Details struct {
	Mapping

	Property string   // Channex's id for it.
	Webhook  bool     // Channex prompts us when there is a booking.
	Tasks    []string // The ids of its latest tasks, newest first. Certification asks for them.
}

// Describe returns a connection's details.
func (s *Service) Describe(ctx context.Context, q master.Querier, c channels.Connection) (Details, error) {
	l, err := s.load(ctx, q, c)
	d := Details{Mapping: Mapping{Sites: l.Sites}, Property: l.remote, Webhook: l.hooked(), Tasks: l.tasks}
	for _, m := range l.Rooms {
		r := RoomMapping{Room: m.Room, RoomType: m.RoomType}
		for _, plan := range m.Plans {
			r.RatePlans = append(r.RatePlans, plan.ID)
		}
		d.Rooms = append(d.Rooms, r)
	}
	return d, err
}
