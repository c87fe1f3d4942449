package web

import (
	"fmt"
	"slices"

	"nightbook/internal/explain"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

type nightView struct {
	place

	Path          string
	State         master.NightState
	Next, Tonight night.Night
	Calendar      string
	Reasons       []reasonView
	Shown         []explain.Shown
	NoCase        ground.Rule
	History       []master.HistoryLine
}

// reasonView is one reason why a night is closed, with the way to see it and the way to override it.
type reasonView struct {
	Icon, Text     string
	Link, LinkText string
	// Override names the action, which is given Target.
	Override string
	Target   fmt.Stringer
}

func nightPath(room master.RoomID, n night.Night) string {
	return fmt.Sprintf("/rooms/%s/nights/%s", room, n)
}

func (s *server) nightRoutes(r routes) {
	const path = "/rooms/{room}/nights/{date}"
	r.get(path, s.nightPage)
	override := func(name string, act func(*visit, night.Night) error) {
		r.post(path+"/"+name, func(v *visit) error {
			at, n, err := v.roomNight()
			if err != nil {
				return err
			}
			if err := act(v, n); err != nil {
				return err
			}
			return v.redirect(nightPath(at.Room.ID, n), v.T("night.did_"+name))
		}, s.nightPage)
	}
	override("open", func(v *visit, n night.Night) error {
		edit := master.NightsEdit{Dates: night.Span(n, 1), NightValues: master.NightValues{Closed: new(false)}}
		return errorOf(s.app.EditNights(v.ctx, v.who, idField[master.Room](v, "target"), edit))
	})
	override("unblock", func(v *visit, n night.Night) error {
		return errorOf(s.app.Unblock(v.ctx, v.who, idField[master.Stay](v, "target"), night.Span(n, 1)))
	})
	override("release", func(v *visit, n night.Night) error {
		return errorOf(s.app.ReleaseNow(v.ctx, v.who, idField[master.Connection](v, "target"), night.Span(n, 1)))
	})
	override("site_only", func(v *visit, n night.Night) error {
		return errorOf(s.app.AnswerStay(v.ctx, v.who, idField[master.Stay](v, "target"), ground.SiteOnly, night.Span(n, 1)))
	})
	override("unecho", func(v *visit, n night.Night) error {
		return s.app.UndoEcho(v.ctx, v.who, idField[master.Connection](v, "target"), n)
	})
	override("unallot", func(v *visit, n night.Night) error {
		return s.app.Unallot(v.ctx, v.who, idField[master.Room](v, "target"), night.Span(n, 1))
	})
}

func errorOf[T any](_ T, err error) error { return err }

func (v *visit) roomNight() (place, night.Night, error) {
	n, ok := parseNight(v.r.PathValue("date"))
	if !ok {
		return place{}, 0, refusal.Missing("night")
	}
	at, err := v.room()
	return at, n, err
}

func (s *server) nightPage(v *visit) error {
	at, n, err := v.roomNight()
	if err != nil {
		return err
	}
	why, err := s.app.Explain(v.ctx, v.who, at.Room.ID, n)
	if err != nil {
		return err
	}
	view := nightView{
		place: at, Path: nightPath(at.Room.ID, n), State: why.State, Shown: why.Shown, Next: n.Add(1), Tonight: at.Property.Tonight(v.Now), Calendar: calendarPath(at.Property.ID, n),
		NoCase:  why.NoCase,
		History: slices.DeleteFunc(why.History, func(l master.HistoryLine) bool { return l.Action == master.ActionClashed }), // The case has a line too.
	}
	for _, reason := range why.Reasons {
		shown, err := s.reason(v, reason, n)
		if err != nil {
			return err
		}
		needsManager := shown.Override == "open" || shown.Override == "unallot"
		if n < view.Tonight || at.Property.Retired || needsManager && !v.mayManage() {
			shown.Override = ""
		}
		view.Reasons = append(view.Reasons, shown)
	}
	return v.render("night", view)
}

func (s *server) reason(v *visit, r master.ClosureReason, n night.Night) (reasonView, error) {
	if r.Cause == master.CauseStay {
		return s.stayReason(v, r, n)
	}
	if r.Cause == master.CausePreparation {
		text := v.T("night.preparation", "Room", r.Room.Name, "Who", v.look(r.Stay).Title, "Dates", v.Stay(r.Stay.StayedDates()))
		return reasonView{Icon: "prepare", Text: text, Link: stayPath(r.Stay.ID), LinkText: v.T("night.see_stay"), Target: r.Stay.ID}, nil
	}
	key := "night." + string(r.Cause)
	switch {
	case r.Allotment.LastUnits > 0:
		key = "night.last_units"
	case r.Allotment.Waiting.Contains(n):
		key = "night.handing_over"
	case r.Cause == master.CauseAllotted && r.Seller.ID.IsZero():
		key = "night.allotted_direct"
	}
	view := reasonView{Icon: "lock", Text: v.T(key, "Room", r.Room.Name, "Site", v.site(r.Seller.Site), "Days", master.HorizonDays)}
	if !r.Seller.ID.IsZero() {
		view.Link, view.LinkText = connectionPath(r.Seller.ID), v.T("night.see_connection")
	}
	switch r.Cause {
	case master.CauseClosed:
		view.Override, view.Target = "open", r.Room.ID
	case master.CauseEcho:
		view.Icon, view.Override, view.Target = "refresh", "release", r.Seller.ID
	case master.CauseAllotted:
		view.Override, view.Target = "unallot", r.Room.ID
	case master.CauseNotice:
		view.Icon = "today"
	case master.CausePast, master.CauseHorizon:
		view.Icon = "calendar"
	}
	return view, nil
}

func (s *server) stayReason(v *visit, r master.ClosureReason, n night.Night) (reasonView, error) {
	stay, look := r.Stay, v.look(r.Stay)
	status, err := s.feedStatus(v, stay)
	if err != nil {
		return reasonView{}, err
	}
	view := reasonView{Icon: "stays", Link: stayPath(stay.ID), LinkText: v.T("night.see_stay"), Target: stay.ID}
	key := "night.booked"
	switch {
	case stay.State == master.Held:
		key = "night.held"
	case stay.Refunded.Contains(n):
		key = "night.refunded"
	case stay.Walked.Contains(n):
		key = "night.walked"
	case status != nil && status.Waiting.Contains(n):
		key, view.Override, view.Target = "night.waiting", "release", stay.Connection
	case stay.Kind == master.Block && stay.Connection.IsZero():
		key, view.Override = "night.blocked", "unblock"
	case stay.Kind != master.Booking && status != nil:
		key, view.Override = "night.closed_there", "site_only"
	}
	if look.Icon != "" {
		view.Icon = look.Icon
	}
	view.Text = v.T(key, "Room", r.Room.Name, "Who", look.Title, "What", look.What, "Site", v.site(stay.Source), "Dates", v.Stay(stay.Dates))
	return view, nil
}

// feedStatus returns how a stay's feed stands, or nil if the stay is from none.
func (s *server) feedStatus(v *visit, stay master.Stay) (*reconcile.Status, error) {
	if stay.Connection.IsZero() {
		return nil, nil
	}
	c, err := s.app.Connection(v.ctx, v.who, stay.Connection)
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil, nil
	}
	if err != nil || c.Feed == nil {
		return nil, err
	}
	return &c.Feed.Status, nil
}
