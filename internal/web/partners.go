package web

import (
	"math"
	"strconv"

	"nightbook/channels"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
)

// What partners and hubs have in common is here too: rules, and sending again.
func (s *server) partnerRoutes(r routes) {
	r.get("/properties/{property}/partner", managing(s.askForPartner))
	r.post("/properties/{property}/partner", s.connectPartner, managing(s.askForPartner))
	const path = "/connections/{connection}"
	r.post(path+"/rules", s.saveRules, s.showConnection)
	r.post(path+"/callback", s.saveCallback, s.showConnection)
	r.post(path+"/silence", s.stopSending, s.showConnection)
	r.post(path+"/resend", s.resend, s.showConnection)
	r.get(path+"/offered", s.showOffered)
}

// pushView is the page of a partner or of a hub.
type pushView struct{ connectionView }

// Markup returns the markup in per cent, as it is typed.
func (p pushView) Markup() string {
	if p.Push.Rules.Markup == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(p.Push.Rules.Markup)/100, 'f', -1, 64)
}

func (s *server) askForPartner(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return v.render("partner_new", p)
}

func (s *server) connectPartner(v *visit) error {
	if err := v.valid("name"); err != nil {
		return err
	}
	c, err := s.app.ConnectPartner(v.ctx, v.who, pathID[master.Property](v, "property"), siteID(v.text("name"), "partner"),
		app.ConnectionSettings{Name: new(v.text("name")), Callback: new(v.text("callback_url"))})
	if err != nil {
		return err
	}
	return s.showCredentials(v, c, connectionPath(c.ID))
}

type credentialsView struct {
	app.Connection

	API, Done string
}

// showCredentials answers with a token and a secret that have just been made.
func (s *server) showCredentials(v *visit, c app.Connection, done string) error {
	return v.render("partner_credentials", credentialsView{c, s.PublicURL + "/v1" + connectionPath(c.ID), done})
}

func (s *server) saveRules(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	markup := read(v, "rules.markup_percent", "form.decimal", func(string) (int, bool) {
		hundredths := math.Round(v.decimal("rules.markup_percent") * 100)
		return int(hundredths), math.Abs(hundredths) < math.MaxInt32 // Which NaN is not.
	})
	rules := channels.Rules{Markup: markup, MaxUnits: v.number("rules.max_units"), KeepLast: v.checked("keep_last"), SetAside: map[master.RoomID]int{}}
	rules.ShareGuests = v.checked("share_guests")
	for _, room := range view.Rooms {
		if units := v.number("aside." + room.ID.String()); units != 0 {
			rules.SetAside[room.ID] = units
		}
	}
	return s.changeConnection(v, app.ConnectionSettings{Name: new(v.text("name")), Rules: &rules})
}

func (s *server) saveCallback(v *visit) error {
	if err := v.valid("callback_url"); err != nil {
		return err
	}
	return s.changeConnection(v, app.ConnectionSettings{Callback: new(v.text("callback_url"))})
}

func (s *server) stopSending(v *visit) error {
	return s.changeConnection(v, app.ConnectionSettings{Callback: new("")})
}

func (s *server) resend(v *visit) error {
	c, err := s.app.Resend(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID), v.T("push.resent"))
}

type offeredView struct {
	connectionView

	Runs map[master.RoomID][]channels.Run
}

// offeredNights is how far ahead the page of what a connection is offered looks.
const offeredNights = 90

func (s *server) showOffered(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	state, err := s.app.FullState(v.ctx, v.who, view.ID)
	if err != nil {
		return err
	}
	runs := map[master.RoomID][]channels.Run{}
	for _, run := range state.Runs {
		if run.Dates = run.Dates.Intersect(night.Span(state.Today, offeredNights)); !run.Dates.Empty() {
			runs[run.Room] = append(runs[run.Room], run)
		}
	}
	return v.render("connection_offered", offeredView{view, runs})
}
