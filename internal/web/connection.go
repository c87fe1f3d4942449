package web

import (
	"slices"

	"nightbook/channels/feed"
	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

func (s *server) connectionRoutes(r routes) {
	const path = "/connections/{connection}"
	r.get(path, s.showConnection)
	r.post(path, s.saveConnection, s.showConnection)
	r.post(path+"/habits", s.saveHabits, s.showConnection)
	r.post(path+"/read", s.readConnection, s.showConnection)
	r.post(path+"/release", s.releaseNights, s.showConnection)
	r.post(path+"/unlink", s.stopReading, s.showConnection)
	r.get(path+"/rotate", managing(s.askToRotate))
	r.post(path+"/rotate", s.rotateConnection, s.showConnection)
	r.get(path+"/fetches", s.showFetches)
	r.get(path+"/evidence", s.downloadEvidence)
	r.get(path+"/delete", managing(s.askToDisconnect))
	r.post(path+"/delete", s.disconnect, managing(s.askToDisconnect))
}

func connectionID(v *visit) master.ConnectionID { return pathID[master.Connection](v, "connection") }

// connection returns the one that the path names, and enters its property.
func (v *visit) connection() (app.Connection, error) {
	c, err := v.server.app.Connection(v.ctx, v.who, connectionID(v))
	if err != nil {
		return c, err
	}
	_, err = v.enterProperty(c.Property)
	return c, err
}

// feedConnection is [visit.connection] for pages that only a room's connection has.
func (v *visit) feedConnection() (app.Connection, error) {
	c, err := v.connection()
	if err != nil {
		return c, err
	}
	if c.Feed == nil {
		return c, refusal.Missing("connection")
	}
	return c, nil
}

// connectionView is a connection's own pages.
type connectionView struct {
	app.Connection

	Path        string
	Of          string // The name of its room, or else of its property.
	House       master.Property
	Rooms       []master.Room // A pusher's: all of the property's.
	Unreachable string
	Notes       []alertNote
	Habits      *habitsForm
	Questions   []questionView

	GuestHorizonDays int // From its site's profile.
}

// alertNote is one of a connection's open alerts.
type alertNote struct {
	Text   string
	Nights night.Set
}

// LastNight returns the last night of a run, as forms name it.
func (connectionView) LastNight(r night.Range) night.Night { return r.To.Add(-1) }

// Nights returns a run as a set.
func (connectionView) Nights(r night.Range) night.Set { return night.SetOf(r) }

func (s *server) connectionView(v *visit) (connectionView, error) {
	c, err := v.connection()
	if err != nil {
		return connectionView{}, err
	}
	view := connectionView{Connection: c, Path: connectionPath(c.ID), Of: v.here.Name, House: *v.here, Unreachable: s.unreachable()}
	if c.Room.IsZero() {
		view.Rooms, err = v.rooms(c.Property)
		return view, err
	}
	room, err := s.app.Room(v.ctx, v.who, c.Room)
	profile, _ := s.app.Sites().Get(c.Site)
	view.Of, view.GuestHorizonDays, view.Habits = room.Name, profile.GuestHorizonDays, v.habitsForm(c, room, view.Path)
	return view, err
}

func (s *server) showConnection(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	alerts, err := s.app.Alerts(v.ctx, v.who, view.Property, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, a := range alerts {
		if a.Seller.ID == view.ID && notify.AddsToState(a.Kind) {
			view.Notes = append(view.Notes, alertNote{notify.Words(v.Printer, s.app.Sites(), a), a.Nights})
		}
	}
	if view.Questions, err = s.questionsOf(v, view.Property, view.ID, view.Path); err != nil {
		return err
	}
	if view.Feed == nil {
		return v.render("connection_push", pushView{view})
	}
	return v.render("connection", view)
}

// changeConnection applies settings, and goes back to the connection's page.
func (s *server) changeConnection(v *visit, settings app.ConnectionSettings) error {
	if err := v.valid(); err != nil {
		return err
	}
	c, err := s.app.UpdateConnection(v.ctx, v.who, connectionID(v), settings)
	if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID), v.T("did.save")+v.finalPollWarning(c))
}

func (s *server) saveConnection(v *visit) error {
	echoing := read(v, "echoes", "form.choice", func(text string) (reconcile.Echoing, bool) {
		if text == "auto" {
			return reconcile.EchoingUnknown, true
		}
		return reconcile.Echoing(text), slices.Contains([]reconcile.Echoing{reconcile.Echoes, reconcile.NeverEchoes}, reconcile.Echoing(text))
	})
	return s.changeConnection(v, app.ConnectionSettings{Name: new(v.text("name")), Feed: feed.Options{
		IgnoreBlocks: new(v.checked("ignore_blocks")), EndIsLastNight: new(v.checked("end_is_last_night")), Echoing: &echoing,
	}})
}

func (s *server) stopReading(v *visit) error {
	return s.changeConnection(v, app.ConnectionSettings{Feed: feed.Options{ImportURL: new("")}})
}

func (s *server) readConnection(v *visit) error {
	synced, err := s.app.Sync(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	if !synced.Failure.IsZero() {
		return v.mistake("", v.T("link.read_failed", "Cause", v.Message(synced.Failure)))
	}
	return v.redirect(connectionPath(connectionID(v)), v.T("link.was_read"))
}

func (s *server) releaseNights(v *visit) error {
	within := v.nights()
	if err := v.valid(); err != nil {
		return err
	}
	if v.typed.Has("from") && within.Empty() { // No range would mean every night.
		return v.mistake("last", v.T("form.date"))
	}
	c, err := s.app.ReleaseNow(v.ctx, v.who, connectionID(v), within)
	if err != nil {
		return err
	}
	return v.redirect(v.next(connectionPath(c.ID)), v.T("link.released"))
}

type fetchesView struct {
	connectionView

	Fetches []feed.Fetch
	More    string
	printer locale.Printer
}

// Runs names every run of the nights, since a dispute may turn on any of them.
func (f fetchesView) Runs(nights night.Set) (names []string) {
	for _, run := range nights.Runs() {
		names = append(names, f.printer.Nights(night.SetOf(run)))
	}
	return names
}

func (s *server) showFetches(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	fetches, err := s.app.Fetches(v.ctx, v.who, view.ID, listPage[feed.Fetch](v))
	if err != nil {
		return err
	}
	shown, more := paged(v, fetches, func(f feed.Fetch) master.ID[feed.Fetch] { return f.ID })
	return v.render("connection_fetches", fetchesView{view, shown, more, v.Printer})
}

func (s *server) downloadEvidence(v *visit) error {
	write, err := s.app.Evidence(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	return v.download("polls-"+connectionID(v).String()+".zip", "application/zip", write)
}

type disconnectView struct {
	connectionView

	Stays []master.Stay // Those to come.
}

func (s *server) askToDisconnect(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	stays, err := s.app.Stays(v.ctx, v.who, master.StayFilter{
		Scope: master.Scope{Property: view.Property}, Connection: view.ID, States: []master.State{master.Confirmed}, Merged: true,
	}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	stays = slices.DeleteFunc(stays, func(s master.Stay) bool { return s.Nights.From(v.Today()).Empty() })
	slices.SortFunc(stays, func(a, b master.Stay) int { return a.Dates.From.Sub(b.Dates.From) })
	return v.render("connection_delete", disconnectView{view, stays})
}

func (s *server) disconnect(v *visit) error {
	parting := read(v, "stays", "form.choice", func(text string) (master.StaysOnDisconnect, bool) {
		return master.StaysOnDisconnect(text), slices.Contains([]master.StaysOnDisconnect{master.KeepStays, master.CancelStays}, master.StaysOnDisconnect(text))
	})
	if err := v.valid(); err != nil {
		return err
	}
	c, err := s.app.DeleteConnection(v.ctx, v.who, connectionID(v), parting)
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(c.Property)+"/connections", v.T("link.deleted", "Site", v.linkName(c))+v.finalPollWarning(c))
}

// finalPollWarning is what a notice adds if a site could not be read one last time.
func (v *visit) finalPollWarning(c app.Connection) string {
	if len(c.Unread) == 0 {
		return ""
	}
	return " " + v.T("part.unread", "Sites", v.listSites(c.Unread))
}
