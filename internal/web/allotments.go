package web

import (
	"cmp"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

type allotmentsView struct {
	Path       string // The property's.
	Festivals  []festivalView
	Waits      []wait
	Stuck      []master.AllotmentID
	Allotments []allotmentView
}

type allotmentView struct {
	channels.Handover

	RoomName   string
	Badge, Say string   // The badge's tone and its message.
	WaitingFor []string // Sites' names.
}

// wait is one thing that handovers need of one site, for all of its rooms.
type wait struct {
	Site  string
	Step  channels.Step
	Rooms []string
	Due   time.Time
	Stuck bool
}

func festivalsPath(property master.PropertyID) string { return propertyPath(property) + "/festivals" }

func (s *server) allotmentRoutes(r routes) {
	r.get("/properties/{property}/festivals", s.allotmentsPage)
	r.get("/properties/{property}/allot", s.allotForm)
	r.post("/properties/{property}/allot", s.allot, s.allotForm)
	r.post("/properties/{property}/allotments/force", s.forceHandovers, s.allotmentsPage)
	r.post("/properties/{property}/allotments/{allotment}/end", s.endAllotment, s.allotmentsPage)
}

func roomNames(rooms []master.Room) map[master.RoomID]string {
	names := make(map[master.RoomID]string, len(rooms))
	for _, room := range rooms {
		names[room.ID] = room.Name
	}
	return names
}

func (s *server) allotmentsPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	rooms, err := v.rooms(p.ID)
	if err != nil {
		return err
	}
	festivals, err := s.app.Festivals(v.ctx, v.who, p.ID, false, master.Page[master.Festival]{})
	if err != nil {
		return err
	}
	handovers, err := s.app.Allotments(v.ctx, v.who, master.AllotmentFilter{Scope: master.Scope{Property: p.ID}}, master.Page[master.Allotment]{})
	if err != nil {
		return err
	}
	slices.SortFunc(handovers, func(a, b channels.Handover) int {
		return cmp.Or(a.Room.Compare(b.Room), cmp.Compare(a.Nights.Bounds().From, b.Nights.Bounds().From))
	})
	rank := map[bool]int{true: 1}
	view, names := allotmentsView{Path: propertyPath(p.ID)}, roomNames(rooms)
	for _, f := range festivals {
		view.Festivals = append(view.Festivals, festivalView{f, night.SetOf(f.Dates)})
	}
	for _, h := range handovers {
		h.Nights = h.Nights.From(v.Today())
		view.add(v, h, names[h.Room])
	}
	slices.SortStableFunc(view.Waits, func(a, b wait) int { return rank[b.Stuck] - rank[a.Stuck] })
	return v.render("festivals", view)
}

func (view *allotmentsView) add(v *visit, h channels.Handover, room string) {
	shown := allotmentView{Handover: h, RoomName: room, Say: string(h.Stage())}
	switch stage := h.Stage(); {
	case stage == channels.StageStuck:
		shown.Badge, view.Stuck = "bad", append(view.Stuck, h.ID)
	case stage == channels.StageHandover:
		shown.Badge = "warn"
	case h.Unsold.Empty():
		shown.Say = "taken"
	case stage == channels.StageOpen:
		shown.Badge = "good"
	}
	for _, holdup := range h.Holdups {
		site := holdup.Connection.Site
		shown.WaitingFor = appendMissing(shown.WaitingFor, v.site(site).Name)
		i := slices.IndexFunc(view.Waits, func(w wait) bool { return w.Site == site && w.Step == holdup.Step && w.Stuck == holdup.Stuck })
		if i < 0 {
			i, view.Waits = len(view.Waits), append(view.Waits, wait{Site: site, Step: holdup.Step, Stuck: holdup.Stuck})
		}
		w := &view.Waits[i]
		w.Rooms = appendMissing(w.Rooms, room)
		if holdup.Due.After(w.Due) && holdup.Due.After(v.Now) {
			w.Due = holdup.Due
		}
	}
	view.Allotments = append(view.Allotments, shown)
}

type allotView struct {
	Path           string
	Rooms, Sellers []choice
}

// sellerChoice offers a route by its site, which then stands for that site in
// every room, unless a room has two routes to one site.
func (v *visit) sellerChoice(routes channels.Routes, route channels.Route) choice {
	for _, room := range route.Rooms {
		if slices.ContainsFunc(routes.Selling(room), func(other channels.Route) bool { return other.Site == route.Site && other.ID != route.ID }) {
			return choice{Value: route.ID.String(), Label: v.site(route.Site).Name + " · " + cmp.Or(route.Name, roomNames(routes.Rooms)[room])}
		}
	}
	return choice{Value: route.Site, Label: v.site(route.Site).Name}
}

func (s *server) routesOf(v *visit) (master.Property, channels.Routes, error) {
	p, err := v.property()
	if err != nil {
		return p, channels.Routes{}, err
	}
	routes, err := s.app.Routes(v.ctx, v.who, p.ID)
	return p, routes, err
}

func (s *server) allotForm(v *visit) error {
	p, routes, err := s.routesOf(v)
	if err != nil {
		return err
	}
	view := allotView{Path: propertyPath(p.ID), Rooms: roomChoices(routes.Rooms)}
	for _, route := range routes.All {
		if c := v.sellerChoice(routes, route); !slices.Contains(view.Sellers, c) {
			view.Sellers = append(view.Sellers, c)
		}
	}
	view.Sellers = append(view.Sellers, choice{Value: master.Direct, Label: v.T("allot.direct")})
	return v.render("allot", view)
}

func (s *server) allot(v *visit) error {
	p, routes, err := s.routesOf(v)
	if err != nil {
		return err
	}
	room, dates := idField[master.Room](v, "room"), v.nights()
	if err := v.validNights("room", "connection"); err != nil {
		return err
	}
	var connection master.ConnectionID
	if chosen := v.text("connection"); chosen != master.Direct {
		selling := routes.Selling(room)
		i := slices.IndexFunc(selling, func(route channels.Route) bool { return v.sellerChoice(routes, route).Value == chosen })
		if i < 0 {
			return v.mistake("connection", v.T("allot.not_listed"))
		}
		connection = selling[i].ID
	}
	if _, err := s.app.Allot(v.ctx, v.who, room, dates, connection); err != nil {
		return err
	}
	return v.redirect(festivalsPath(p.ID), v.T("allot.done"))
}

func (s *server) forceHandovers(v *visit) error {
	for _, id := range idFields[master.Allotment](v, "allotment") {
		// One that has been replaced since the page was drawn needs no forcing.
		if _, err := s.app.ForceHandover(v.ctx, v.who, id); err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return err
		}
	}
	return v.redirect(festivalsPath(pathID[master.Property](v, "property")), v.T("allot.forced"))
}

func (s *server) endAllotment(v *visit) error {
	ended, err := s.app.EndAllotment(v.ctx, v.who, pathID[master.Allotment](v, "allotment"))
	if err != nil {
		return err
	}
	return v.redirect(festivalsPath(ended.Property), v.T("allot.ended"))
}
