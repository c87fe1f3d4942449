package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
)

// These forms call Channex, so none of them uses "once".
func (s *server) channexRoutes(r routes) {
	r.get("/properties/{property}/channex", managing(s.askForKey))
	r.post("/properties/{property}/channex", s.connectChannex, managing(s.askForKey))
	r.post("/connections/{connection}/key", s.replaceKey, s.showConnection)
	r.get("/connections/{connection}/mapping", s.showMapping)
	r.post("/connections/{connection}/mapping", s.saveMapping, s.showMapping)
}

type keyView struct {
	Property master.Property
	Remotes  []choice // The key's properties, once it has been seen to have several.
}

func (s *server) askForKey(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return v.render("channex_new", keyView{Property: p})
}

func (s *server) connectChannex(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	c, err := s.app.ConnectChannex(v.ctx, v.who, p.ID, v.text("channex_property"), app.ConnectionSettings{APIKey: new(v.text("api_key"))})
	if remotes := channex.Choices(err); len(remotes) > 0 {
		view := keyView{Property: p}
		for _, remote := range remotes {
			view.Remotes = append(view.Remotes, choice{Value: remote.ID, Label: remote.Title})
		}
		return v.render("channex_new", view)
	} else if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID)+"/mapping", v.T("channex.connected"))
}

func (s *server) replaceKey(v *visit) error {
	return s.changeConnection(v, app.ConnectionSettings{APIKey: new(v.text("api_key"))})
}

// mappingView has a part for each of Channex's room types, since the rate plans are theirs.
type mappingView struct {
	connectionView

	Types          []typeMapping
	Options, Sites []choice
}

type typeMapping struct {
	channex.RoomType

	Room     master.RoomID
	Chosen   []string // Plans.
	Usable   []choice
	Unusable []string // The titles of plans that cannot take our prices.
}

func (s *server) showMapping(v *visit) error {
	connection, err := s.connectionView(v)
	if err != nil {
		return err
	}
	catalogue, err := s.app.ChannexRooms(v.ctx, v.who, connection.ID)
	if err != nil {
		return err
	}
	all, err := v.connections(channels.Filter{})
	if err != nil {
		return err
	}
	view := mappingView{connectionView: connection, Options: roomChoices(connection.Rooms)}
	view.Sites = v.siteOptions(appendMissing(slices.Clone(usualSites), sitesOf(all)...))
	for _, roomType := range catalogue.RoomTypes {
		view.Types = append(view.Types, mappingOf(roomType, connection))
	}
	return v.render("channex_mapping", view)
}

func mappingOf(roomType channex.RoomType, c connectionView) typeMapping {
	m := typeMapping{RoomType: roomType}
	for _, plan := range roomType.Plans {
		if plan.Manual && plan.Currency == c.House.Currency {
			m.Usable = append(m.Usable, choice{Value: plan.ID, Label: plan.Title})
		} else {
			m.Unusable = append(m.Unusable, plan.Title)
		}
	}
	if i := slices.IndexFunc(c.Channex.Rooms, func(r channex.RoomMapping) bool { return r.RoomType == roomType.ID }); i >= 0 {
		m.Room, m.Chosen = c.Channex.Rooms[i].Room, c.Channex.Rooms[i].RatePlans
	} else if len(m.Usable) == 1 {
		m.Chosen = []string{m.Usable[0].Value}
	}
	return m
}

func (s *server) saveMapping(v *visit) error {
	m := channex.Mapping{Sites: v.typed["sites"]}
	for _, roomType := range v.typed["room_type"] {
		if room := idField[master.Room](v, "room."+roomType); !room.IsZero() {
			m.Rooms = append(m.Rooms, channex.RoomMapping{Room: room, RoomType: roomType, RatePlans: v.typed["rate_plans."+roomType]})
		}
	}
	if len(m.Rooms) == 0 {
		return v.mistake("", v.T("channex.none_matched"))
	}
	if err := v.valid(); err != nil {
		return err
	}
	c, err := s.app.MapChannex(v.ctx, v.who, connectionID(v), m)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		for i, room := range m.Rooms { // A refusal counts the rooms, where the form names them.
			if name, ok := strings.CutPrefix(refused.Field, fmt.Sprintf("rooms[%d].", i)); ok {
				refused.Field = name + "." + room.RoomType
			}
		}
	}
	if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID), v.T("channex.matched")+v.missedLook(c))
}
