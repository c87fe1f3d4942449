package web

import (
	"net/http"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// propertiesToday is how many properties Today covers. With more, as on a
// platform, it covers only the one last looked at.
const propertiesToday = 25

// alertsToday leaves room for other alerts behind a long spreadsheet's questions.
const alertsToday = 500

type todayView struct {
	Properties []master.Property
	Narrowed   bool
	Here       string // The page's path.
	// Step is what a newcomer should do next: 1 add a property, 2 a room, 3 connect a site. It is 0 after that.
	Step                                     int
	Cases                                    []master.Case
	Questions                                []questionView
	Alerts                                   []alertView
	Refunds                                  []refundView
	Positions                                []rescue.Position // A host's own.
	Cleaning                                 []frontdesk.Board[frontdesk.Party]
	Failing                                  []channels.HealthReport
	Exposure                                 exposureSummary
	Arriving, Leaving, Staying, ArrivingNext []master.Stay
	comingFrom                               map[master.StayID]master.Stay // See [visit.comingFrom].
}

// Several reports whether rows must name their property.
func (t todayView) Several() bool { return len(t.Properties) > 1 }

func (s *server) todayRoutes(r routes) {
	r.forStaff().get("/today", s.today)
	s.questionRoutes(r)
	r.post("/today/{alert}/dismiss", func(v *visit) error {
		if _, err := s.app.DismissAlert(v.ctx, v.who, pathID[master.Alert](v, "alert")); err != nil {
			return err
		}
		return v.redirect(v.next("/today"), v.T("today.dismissed"))
	}, s.today)
}

func (s *server) today(v *visit) (err error) {
	if v.isStaff() {
		return s.staffToday(v)
	}
	if v.who.Role == account.Support && v.r.Method == http.MethodGet && v.text("property") == "" {
		return s.showTeam(v)
	}
	view := todayView{Here: "/today"}
	var scope master.Scope
	if err := s.chooseTodaysProperties(v, &view); err != nil {
		return err
	}
	if len(view.Properties) == 0 {
		return v.render("today", todayView{Step: 1})
	}
	if view.Narrowed {
		scope.Property = view.Properties[0].ID
	}
	rooms, err := s.app.RoomsWithin(v.ctx, v.who, scope.Property)
	if err != nil {
		return err
	}
	v.Zone = view.Properties[0].Zone
	v.known.add(view.Properties, rooms)
	if view.Step, err = s.nextStep(v, scope, view.Properties[0].ID); err != nil {
		return err
	}
	if view.Left() {
		view.Step = 0
	}
	if view.Cases, err = s.app.Cases(v.ctx, v.who, master.CaseFilter{Scope: scope, Open: true}, master.Page[master.Case]{Limit: pageSize}); err != nil {
		return err
	}
	// A case that waits only on a question is shown as that question.
	view.Cases = slices.DeleteFunc(view.Cases, func(c master.Case) bool { return c.AskingSameGuest && !c.Review.IsZero() })
	alerts, err := s.app.Alerts(v.ctx, v.who, scope.Property, false, master.Page[master.Alert]{Limit: alertsToday})
	if err != nil {
		return err
	}
	view.Alerts = s.alertViews(v, alerts)
	if view.Questions, err = s.questions(v, alerts, view.Here); err != nil {
		return err
	}
	if view.Failing, err = s.failingLinks(v, scope.Property, view.Alerts); err != nil {
		return err
	}
	if view.Exposure, err = v.exposureSummary(scope.Property); err != nil {
		return err
	}
	if view.Cleaning, err = s.cleaningToday(v, scope.Property); err != nil {
		return err
	}
	// Two days either way hold yesterday and tomorrow in every zone.
	stays, err := s.app.Stays(v.ctx, v.who, master.StayFilter{
		Scope: scope, States: []master.State{master.Confirmed}, Dates: night.Span(v.Today().Add(-2), 5),
	}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	for _, stay := range stays {
		if i := slices.IndexFunc(view.Properties, func(p master.Property) bool { return p.ID == stay.Property }); i >= 0 {
			view.addGuest(stay, view.Properties[i], v.Now, stays)
		}
	}
	v.comingFrom = view.comingFrom
	if err := s.addTodaysMoney(v, &view, scope.Property); err != nil {
		return err
	}
	return v.render("today", view)
}

// chooseTodaysProperties covers them all, unless there are too many or the reader is support, who asks about one.
func (s *server) chooseTodaysProperties(v *visit, view *todayView) (err error) {
	view.Properties, err = s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: propertiesToday + 1})
	support := v.who.Role == account.Support
	if err != nil || len(view.Properties) == 0 || len(view.Properties) <= propertiesToday && !support {
		return err
	}
	var one master.Property
	if id, named := parseID[master.Property](v.text("property")); named {
		one, err = v.enterProperty(id)
	} else {
		one, err = s.lastProperty(v)
	}
	view.Properties, view.Narrowed = []master.Property{one}, true
	if support {
		view.Here += "?property=" + one.ID.String()
	}
	return err
}

// addGuest puts a guest in the list that they belong to, if any. One who changes room is staying on.
func (t *todayView) addGuest(stay master.Stay, p master.Property, now time.Time, all []master.Stay) {
	today, here := p.Today(now), stay.NightsHere()
	lastNight, tonight := here.Contains(today.Add(-1)), here.Contains(today)
	earlier, changesRoom := stay.ComesFrom(all)
	switch {
	case stay.Kind == master.Block, stay.Nights.Empty() && stay.LeftOn == 0:
	case changesRoom && stay.Dates.From > today, stay.Dates.To == today && stay.MovesOn(all): // Their other stay is listed.
	case stay.CheckedOut != nil && p.Today(*stay.CheckedOut) < today:
	case stay.CheckedOut != nil && tonight:
		t.Leaving = append(t.Leaving, stay)
	case changesRoom && stay.Dates.From == today:
		t.Staying = append(t.Staying, stay)
		remember(&t.comingFrom, stay.ID, earlier)
	case tonight && !lastNight:
		t.Arriving = append(t.Arriving, stay)
	case tonight:
		t.Staying = append(t.Staying, stay)
	case lastNight:
		t.Leaving = append(t.Leaving, stay)
	case here.Contains(today.Add(1)):
		t.ArrivingNext = append(t.ArrivingNext, stay)
	}
}

func (s *server) nextStep(v *visit, scope master.Scope, first master.PropertyID) (int, error) {
	connected, err := s.app.Connections(v.ctx, v.who, channels.Filter{Scope: scope}, master.Page[master.Connection]{Limit: 1})
	if err != nil || len(connected) > 0 {
		return 0, err
	}
	rooms, err := v.rooms(first)
	if len(rooms) == 0 {
		return 2, err
	}
	return 3, err
}
