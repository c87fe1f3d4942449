package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
)

// These forms call the hub, so none of them uses "once".
func (s *server) hubRoutes(r routes) {
	for _, hub := range s.app.Hubs() {
		ask := managing(func(v *visit) error { return s.askForCredential(v, hub, nil) })
		r.get(connectHubPath(hub), ask)
		r.post(connectHubPath(hub), func(v *visit) error { return s.connectHub(v, hub) }, ask)
	}
	r.post("/connections/{connection}/key", s.replaceCredential, s.showConnection)
	r.get("/connections/{connection}/mapping", s.showMapping)
	r.post("/connections/{connection}/mapping", s.saveMapping, s.showMapping)
}

func connectHubPath(hub channels.Hub) string { return "/properties/{property}/" + string(hub.Kind()) }

// hubText returns the hub's own message of that name, or else the one for any hub. Either may use Hub.
func (v *visit) hubText(hub channels.Hub, name string, pairs ...any) string {
	return v.Or("hub."+string(hub.Kind())+"."+name, "hub."+name, append(pairs, "Hub", hub.Name())...)
}

type connectHubView struct {
	Hub           channels.Hub
	Property      master.Property
	PropertyField string
	Choices       []choice // The credential's properties, once it has been seen to reach several.
}

func (s *server) askForCredential(v *visit, hub channels.Hub, choices []channels.HubProperty) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	view := connectHubView{Hub: hub, Property: p, PropertyField: channels.PropertyField(hub.Kind())}
	for _, c := range choices {
		view.Choices = append(view.Choices, choice{Value: c.ID, Label: c.Title})
	}
	return v.render("hub_new", view)
}

func (s *server) connectHub(v *visit, hub channels.Hub) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	settings := app.ConnectionSettings{Credentials: map[string]string{hub.CredentialField(): v.text(hub.CredentialField())}}
	c, err := s.app.ConnectHub(v.ctx, v.who, p.ID, hub.Kind(), v.text(channels.PropertyField(hub.Kind())), settings)
	if choices := channels.PropertyChoices(err); len(choices) > 0 {
		return s.askForCredential(v, hub, choices)
	}
	if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID)+"/mapping", v.hubText(hub, "connected"))
}

func (s *server) replaceCredential(v *visit) error {
	c, err := v.connection()
	if err != nil {
		return err
	}
	if c.Hub == nil {
		return refusal.Missing("connection")
	}
	field := c.Hub.Driver.CredentialField()
	return s.changeConnection(v, app.ConnectionSettings{Credentials: map[string]string{field: v.text(field)}})
}

// mappingView has a part for each of the hub's room types, since the rate plans are theirs.
type mappingView struct {
	connectionView

	Types          []typeMapping
	Options, Sites []choice
}

type typeMapping struct {
	channels.RoomType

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
	roomTypes, err := s.app.HubRoomTypes(v.ctx, v.who, connection.ID)
	if err != nil {
		return err
	}
	all, err := v.connections(channels.Filter{})
	if err != nil {
		return err
	}
	view := mappingView{connectionView: connection, Options: roomChoices(connection.Rooms)}
	view.Sites = v.siteOptions(appendMissing(slices.Clone(usualSites), sitesOf(all)...))
	for _, roomType := range roomTypes {
		view.Types = append(view.Types, mappingOf(roomType, connection))
	}
	return v.render("hub_mapping", view)
}

func mappingOf(roomType channels.RoomType, c connectionView) typeMapping {
	m := typeMapping{RoomType: roomType}
	for _, plan := range roomType.Plans {
		if plan.Manual && plan.Currency == c.House.Currency {
			m.Usable = append(m.Usable, choice{Value: plan.ID, Label: plan.Title})
		} else {
			m.Unusable = append(m.Unusable, plan.Title)
		}
	}
	if i := slices.IndexFunc(c.Hub.Rooms, func(r channels.RoomMapping) bool { return r.RoomType == roomType.ID }); i >= 0 {
		m.Room, m.Chosen = c.Hub.Rooms[i].Room, c.Hub.Rooms[i].RatePlans
	} else if len(m.Usable) == 1 {
		m.Chosen = []string{m.Usable[0].Value}
	}
	return m
}

func (s *server) saveMapping(v *visit) error {
	m := channels.Mapping{Sites: v.typed["sites"]}
	for _, roomType := range v.typed["room_type"] {
		if room := idField[master.Room](v, "room."+roomType); !room.IsZero() {
			m.Rooms = append(m.Rooms, channels.RoomMapping{Room: room, RoomType: roomType, RatePlans: v.typed["rate_plans."+roomType]})
		}
	}
	if len(m.Rooms) == 0 {
		return v.mistake("", v.T("hub.none_matched"))
	}
	if err := v.valid(); err != nil {
		return err
	}
	c, err := s.app.MapHub(v.ctx, v.who, connectionID(v), m)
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
	return v.redirect(connectionPath(c.ID), v.T("hub.matched", "Hub", c.Hub.Driver.Name())+v.finalPollWarning(c))
}
