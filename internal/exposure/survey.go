package exposure

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
	"nightbook/master/night"
)

// surveyor reads each property's routes once, for any number of its rooms.
type surveyor struct {
	*Service

	q        master.Querier
	routes   map[master.PropertyID]channels.Routes
	pressing map[master.PropertyID]night.Set
}

func (s *Service) surveyor(q master.Querier) surveyor {
	return surveyor{s, q, map[master.PropertyID]channels.Routes{}, map[master.PropertyID]night.Set{}}
}

// survey is some nights of a room, with the connections that can sell its beds.
type survey struct {
	q           master.Querier
	feeds       *feed.Service
	view        *master.View
	nights      night.Set
	pressing    night.Set
	connections []channels.Connection
	views       map[master.RoomID]*master.View // Of the linked rooms, once read.
}

func (s surveyor) survey(ctx context.Context, property master.PropertyID, room master.RoomID, nights night.Set) (*survey, error) {
	p, err := master.GetProperty(ctx, s.q, property)
	if err != nil {
		return nil, err
	}
	nights = nights.Within(p.Open) // A site's stay may run for centuries.
	view, err := master.ReadView(ctx, s.q, property, room, nights)
	if err != nil {
		return nil, err
	}
	if _, known := s.pressing[property]; !known {
		if s.routes[property], err = s.Drivers.Routes(ctx, s.q, property); err != nil {
			return nil, err
		}
		pressing, err := channels.HighRiskNights(ctx, s.q, property)
		if err != nil {
			return nil, err
		}
		s.pressing[property] = pressing[property]
	}
	sv := &survey{
		q: s.q, feeds: s.Feeds, view: view, nights: nights.From(view.Tonight()), pressing: s.pressing[property],
		views: map[master.RoomID]*master.View{room: view},
	}
	for _, route := range s.routes[property].SellingBedsOf(room) {
		if profile, _ := s.Feeds.Sites.Get(route.Site); !profile.Personal {
			sv.connections = append(sv.connections, route.Connection)
		}
	}
	return sv, nil
}

// siteState is a [Site] with the nights that it should have closed.
type siteState struct {
	Site

	due night.Set
}

// site works out where a connection stands with some stays of the room.
func (sv *survey) site(ctx context.Context, c channels.Connection, stays []master.Stay) (siteState, error) {
	var all, others night.Set
	for _, stay := range stays {
		all = all.Union(stay.Nights.Intersect(sv.nights))
		if stay.Connection != c.ID {
			others = others.Union(stay.Nights.Intersect(sv.nights))
		}
	}
	st := siteState{Site: Site{Connection: c, State: Told}}
	var err error
	if c.Room.IsZero() {
		err = sv.readPusher(ctx, &st, others)
	} else {
		err = sv.readFeed(ctx, &st, all)
	}
	if !st.Selling.Empty() {
		st.State, st.Remedy = Selling, remedyFor(c, st.FetchSchedule)
	} else if others.Empty() {
		st.State = Seller
	}
	return st, err
}

func (sv *survey) readFeed(ctx context.Context, st *siteState, nights night.Set) (err error) {
	c := st.Connection
	if sv.views[c.Room] == nil {
		if sv.views[c.Room], err = master.ReadView(ctx, sv.q, c.Property, c.Room, sv.nights); err != nil {
			return err
		}
	}
	view := sv.views[c.Room].WithoutHolds().WithoutNotice()
	f, err := feed.ReadClosures(ctx, sv.q, view, c.ID)
	if err != nil {
		return err
	}
	st.due = f.Due.Intersect(nights)
	st.Selling = st.due.Minus(f.Given)
	hasUnitsLeft := func(n master.NightState) bool {
		return nights.Contains(n.Night) && (n.Available > 0 || !f.Own.Contains(n.Night))
	}
	if view.Room.Units == 1 {
		st.Selling = st.Selling.Minus(f.Own) // It cannot sell what it has closed itself.
	} else if st.due.Empty() && slices.ContainsFunc(view.Nights(), hasUnitsLeft) {
		st.State = UnitsLeft
	}
	if c.Kind == feed.Kind {
		st.FetchSchedule, err = sv.feeds.FetchSchedule(ctx, sv.q, c)
	}
	return err
}

// readPusher finds the nights whose latest count the partner has not acknowledged, or has refused.
func (sv *survey) readPusher(ctx context.Context, st *siteState, nights night.Set) error {
	bounds := nights.Bounds()
	err := sv.q.QueryRow(ctx, `
		SELECT coalesce(range_agg(unheard.nights), '{}') FROM cursors c JOIN streams s USING (connection_id, stream) LEFT JOIN LATERAL (
			SELECT datemultirange(daterange(n.night, n.night + 1)) AS nights FROM rooms r JOIN nights n ON n.room_id = ANY(r.parts)
			WHERE r.id = $2 AND n.night >= $3 AND n.night < $4 AND (n.version > c.acked OR s.sent_at IS NULL)
			UNION ALL
			SELECT nights FROM redos WHERE connection_id = $1 AND stream = 'counts' AND room_id = ANY($5) AND refusal <> '') unheard ON true
		WHERE c.connection_id = $1 AND c.stream = 'counts' GROUP BY c.connection_id`,
		st.Connection.ID, sv.view.Room.ID, bounds.From, bounds.To, sv.view.Linked()).Scan(&st.Selling)
	if errors.Is(err, pgx.ErrNoRows) {
		st.State, err = Unknown, nil
	}
	st.Selling = st.Selling.Intersect(nights)
	return err
}
