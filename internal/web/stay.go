package web

import (
	"slices"

	"nightbook/channels/manual"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// linesShown is how much history a page shows.
const linesShown = 30

type stayView struct {
	master.Stay

	At       place
	Money    moneyView
	Together stayRooms
	Calendar string
	Rooms    []choice
	Cases    []master.Case
	History  []master.HistoryLine
	Waivers  waivers
	Rescue   app.RescueConstraints
	Tonight  night.Night
	Price    stayPrice
	Desk     stayDesk
	// Departing says that the reader has asked for the form of an early departure.
	Departing bool
	// MayOpenCase says that a case could be opened for it by hand.
	MayOpenCase bool

	Coming   bool            // It is live, and has nights still to come.
	Answers  []ground.Answer // What can be said of it, if it is from a feed.
	Waiting  night.Set       // It has left its feed on these nights.
	SiteOnly night.Set
	Merged   []master.Stay // Those that it stands for.
	Others   []choice      // Those that might be the same guest.
}

// Ours reports whether the stay's dates are changed, and it is cancelled, here and not on a site.
func (s stayView) Ours() bool { return s.Connection.IsZero() || manual.Recorded(s.Stay) }

// Changeable reports whether the reader can cancel the stay here, or change its dates.
func (s stayView) Changeable() bool { return s.Ours() && s.Rescue.Refusal == nil }

// Movable reports whether there is a night left for which the stay could be given another room.
func (s stayView) Movable() bool {
	return s.StayedDates().To > s.Tonight && !s.NoShow && !s.WalkedAway() && !s.TooLongForAGuest() && (s.Ours() || s.Kind != master.Block && !s.Nights.Empty())
}

// Unblockable returns the nights still to come of a block that was made here.
func (s stayView) Unblockable() night.Range {
	if s.Kind != master.Block || !s.Connection.IsZero() {
		return night.Range{}
	}
	return s.Nights.From(s.Tonight).Bounds()
}

// Last returns the stay's last night.
func (s stayView) Last() night.Night { return s.Dates.To.Add(-1) }

// stay returns the stay that the path names as {stay}, and enters its property.
func (v *visit) stay() (master.Stay, error) {
	stay, err := v.server.app.Stay(v.ctx, v.who, pathID[master.Stay](v, "stay"))
	if err != nil {
		return stay, err
	}
	_, err = v.enterProperty(stay.Property)
	return stay, err
}

func (s *server) stayPage(v *visit) error {
	stay, err := v.stay()
	if err != nil {
		return err
	}
	view := stayView{
		Stay: stay, Calendar: calendarPath(stay.Property, stay.Dates.From), Waivers: v.waivers(), Departing: v.checked("departing"),
		Coming: stay.Live() && max(stay.Dates.To, stay.Nights.Bounds().To) >= v.Today(),
	}
	if view.At, err = v.place(stay.Property, stay.Room); err != nil {
		return err
	}
	view.Tonight = view.At.Property.Tonight(v.Now)
	if view.Rescue, err = s.app.RescueConstraints(v.ctx, v.who, stay.ID); err != nil {
		return err
	}
	if view.Price, err = s.stayPrice(v, view); err != nil {
		return err
	}
	if view.Desk, err = s.stayDesk(v, stay); err != nil {
		return err
	}
	view.History, err = s.app.History(v.ctx, v.who, master.HistoryFilter{Property: stay.Property, Stay: stay.ID}, master.Page[master.HistoryLine]{Limit: linesShown})
	if err != nil {
		return err
	}
	if err := s.addMoney(v, &view); err != nil {
		return err
	}
	for i := range view.History {
		view.History[i].Stay = master.StayID{} // No link to this same page.
	}
	if stay.State == master.Cancelled && !stay.Connection.IsZero() {
		view.Merged, err = s.app.Stays(v.ctx, v.who, master.StayFilter{
			Scope: master.Scope{Property: stay.Property}, Dates: stay.Dates, States: []master.State{master.Cancelled},
		}, master.Page[master.Stay]{})
		if err != nil {
			return err
		}
		view.Merged = slices.DeleteFunc(view.Merged, func(other master.Stay) bool { return !other.Superseded || other.MergedInto != stay.ID })
	}
	if view.Coming {
		if err := s.addCasesAndNeighbours(v, &view); err != nil {
			return err
		}
	}
	if err := s.addGroup(v, &view); err != nil {
		return err
	}
	return v.render("stay", view)
}

// addCasesAndNeighbours adds what bears on a stay that is still to come.
func (s *server) addCasesAndNeighbours(v *visit, view *stayView) error {
	stay, scope := view.Stay, master.Scope{Property: view.Property}
	status, err := s.feedStatus(v, stay)
	if err != nil {
		return err
	}
	if view.Answers, err = s.app.StayAnswers(v.ctx, v.who, stay); err != nil {
		return err
	}
	if status != nil {
		view.Waiting, view.SiteOnly = status.Waiting.Intersect(stay.Nights), status.SiteOnly.Within(stay.Dates)
	}
	cases, err := s.app.Cases(v.ctx, v.who, master.CaseFilter{Scope: scope, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	view.Cases = slices.DeleteFunc(cases, func(c master.Case) bool { return c.Ended || !slices.Contains(c.Stays, stay.ID) })
	view.MayOpenCase = stay.CheckMayNeedRoom(view.At.Property.FirstUnslept(v.Now)) == nil &&
		!slices.ContainsFunc(view.Cases, func(c master.Case) bool { return c.ByHand })
	rooms, err := v.rooms(stay.Property)
	if err != nil {
		return err
	}
	view.Rooms = roomChoices(rooms)
	near, err := s.app.Stays(v.ctx, v.who, master.StayFilter{Scope: scope, Dates: stay.Dates, States: []master.State{master.Confirmed, master.Cancelled}, Merged: true},
		master.Page[master.Stay]{})
	for _, other := range near {
		in := slices.IndexFunc(rooms, func(r master.Room) bool { return r.ID == other.Room && r.SharesBeds(view.At.Room) })
		switch {
		case !other.Live() && !other.Superseded:
		case other.MergedInto == stay.ID:
			view.Merged = append(view.Merged, other)
		case in >= 0 && other.MergedInto.IsZero() && stay.MergedInto.IsZero() && other.Connection != stay.Connection:
			look := v.look(other)
			view.Others = append(view.Others, choice{other.ID.String(), look.Title, look.What + " · " + rooms[in].Name + " · " + v.Stay(other.Dates)})
		}
	}
	return err
}
