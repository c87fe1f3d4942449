package channex

import (
	"context"
	"net/url"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
)

// SaveMapping implements [channels.Catalogue].
func (cat catalogue) SaveMapping(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, m channels.Mapping) error {
	base, err := url.Parse(cat.service.BaseURL)
	if err != nil {
		return err
	}
	if err := channels.SetRemote(ctx, tx, c.ID, base.Host); err != nil {
		return err
	}
	old, err := cat.service.load(ctx, tx, c)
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
	next := cat.setupFor(m)
	// A room type that is no longer mapped would stay on sale at its last count.
	dropped := slices.DeleteFunc(old.offered(), func(roomType string) bool {
		_, mapped := next.roomOfType(roomType)
		return mapped || cat.indexOf(roomType) < 0
	})
	_, err = tx.Exec(ctx, `UPDATE channex_connections SET setup = $2, sent_until = $3, dropped = $4 WHERE connection_id = $1`,
		c.ID, next, next.window(e.Property().Today(e.Now()), e.Now()).To, dropped)
	if err != nil {
		return err
	}
	return placeAgain(ctx, tx, e, c, next)
}

func (cat catalogue) indexOf(roomType string) int {
	return slices.IndexFunc(cat.roomTypes, func(t channels.RoomType) bool { return t.ID == roomType })
}

func (cat catalogue) setupFor(m channels.Mapping) setup {
	s := setup{Property: cat.property, Sites: m.Sites}
	for _, r := range m.Rooms {
		mapped := mappedRoom{Room: r.Room, RoomType: r.RoomType, Count: cat.roomTypes[cat.indexOf(r.RoomType)].Count}
		for _, plan := range r.RatePlans {
			mapped.Plans = append(mapped.Plans, mappedPlan{plan, cat.occupancies[plan]})
		}
		s.Rooms = append(s.Rooms, mapped)
	}
	return s
}

// Describe implements [channels.Hub]. Channex's certification asks for the ids of its tasks.
func (s *Service) Describe(ctx context.Context, q master.Querier, c channels.Connection) (channels.HubDetails, error) {
	l, err := s.load(ctx, q, c)
	if err != nil {
		return channels.HubDetails{}, err
	}
	d := channels.HubDetails{Mapping: channels.Mapping{Sites: l.Sites}, Property: l.remote, Webhook: l.hooked(), Tasks: l.tasks}
	for _, m := range l.Rooms {
		r := channels.RoomMapping{Room: m.Room, RoomType: m.RoomType}
		for _, plan := range m.Plans {
			r.RatePlans = append(r.RatePlans, plan.ID)
		}
		d.Rooms = append(d.Rooms, r)
	}
	return d, nil
}
