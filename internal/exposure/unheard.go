package exposure

import (
	"context"
	"slices"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

// Unheard returns, by room, the nights that are closed to a connection and that it has
// not fetched, acknowledged or closed itself. Holds do not count, and a personal
// calendar has none, since it sells nothing.
func (s *Service) Unheard(ctx context.Context, q master.Querier, p master.Property, c channels.Connection) (map[master.RoomID]night.Set, error) {
	if profile, _ := s.Feeds.Sites.Get(c.Site); profile.Personal {
		return map[master.RoomID]night.Set{}, nil
	}
	routes, err := s.Drivers.Routes(ctx, q, p.ID)
	if err != nil {
		return nil, err
	}
	unheard, surveyor := map[master.RoomID]night.Set{}, s.surveyor(q)
	for _, room := range routes.Rooms {
		if !slices.ContainsFunc(routes.Selling(room.ID), func(r channels.Route) bool { return r.ID == c.ID }) {
			continue
		}
		sv, err := surveyor.survey(ctx, p.ID, room.ID, night.SetOf(p.Open))
		if err != nil {
			return nil, err
		}
		st := siteState{Site: Site{Connection: c}}
		if c.Room.IsZero() {
			err = sv.readPusher(ctx, &st, sv.view.WithoutHolds().WithoutNotice().ClosedFor(c.ID, nil))
		} else {
			err = sv.readFeed(ctx, &st, sv.nights)
		}
		if err != nil {
			return nil, err
		}
		if !st.Selling.Empty() {
			unheard[room.ID] = st.Selling
		}
	}
	return unheard, nil
}
