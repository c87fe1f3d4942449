package web

import (
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/ical"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
)

// The guided set-up: choose, paste their link, see the preview, give ours, tidy up.
func (s *server) connectRoutes(r routes) {
	r.get("/properties/{property}/connect", managing(s.chooseSite))
	r.get("/rooms/{room}/connect/{site}", managing(s.showPaste(s.newLink)))
	r.post("/rooms/{room}/connect/{site}", managing(s.paste(s.newLink, s.connectSite)), managing(s.showPaste(s.newLink)))
	r.get("/connections/{connection}/link", managing(s.showPaste(s.replacedLink)))
	r.post("/connections/{connection}/link", managing(s.paste(s.replacedLink, s.replaceLink)), managing(s.showPaste(s.replacedLink)))
	r.get("/connections/{connection}/setup", managing(s.finishSetup))
}

// usualSites are offered first.
var usualSites = []string{"airbnb", "booking", "makemytrip", "agoda", "vrbo", "expedia"}

type chooseView struct {
	Property     master.Property
	Rooms, Sites []choice
	Room         string
}

func (s *server) chooseSite(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	if room := idField[master.Room](v, "room"); !room.IsZero() && v.text("site") != "" {
		return v.redirect("/rooms/"+room.String()+"/connect/"+s.chosenSite(v), "")
	}
	rooms, err := v.rooms(p.ID)
	if err != nil {
		return err
	}
	if len(rooms) == 0 {
		return v.redirect(propertyPath(p.ID)+"/connections", "")
	}
	view := chooseView{Property: p, Rooms: roomChoices(rooms), Room: v.text("room")}
	ids := slices.Clone(usualSites)
	for _, profile := range s.app.Sites().All() {
		ids = appendMissing(ids, profile.ID)
	}
	view.Sites = v.siteOptions(append(slices.DeleteFunc(ids, func(id string) bool { return id == "other" }), "other"))
	return v.render("connect_choose", view)
}

// chosenSite prefers a profile of ours to a new id, when its name was typed.
func (s *server) chosenSite(v *visit) string {
	if v.text("site") != "other" {
		return siteID(v.text("site"), "other")
	}
	for _, profile := range s.app.Sites().All() {
		if strings.EqualFold(profile.Name, v.text("name")) {
			return profile.ID
		}
	}
	return siteID(v.text("name"), "other")
}

// pasteView is the step that takes a site's link, for a new connection or in place of an old link.
type pasteView struct {
	feed.PreviewRequest

	Path, Back string
	RoomName   string
	Units      int
	ByHand     bool   // The site imports no calendar.
	Unreadable bool   // The link may be right, and its site down.
	Existing   string // The path of the room's connection to this site, if it has one already.
	Preview    *previewView
}

func (s *server) newLink(v *visit) (pasteView, error) {
	view, err := s.pasteFor(v, feed.PreviewRequest{Room: pathID[master.Room](v, "room"), Site: v.r.PathValue("site"), EndIsLastNight: v.checked("end_is_last_night")})
	if err != nil {
		return view, err
	}
	if channels.CheckSite(view.Site) != nil {
		return view, refusal.Missing("site")
	}
	view.Back, view.ByHand = propertyPath(v.here.ID)+"/connections", v.checked("by_hand")
	others, err := v.connections(channels.Filter{Room: view.Room})
	if i := slices.IndexFunc(others, func(c app.Connection) bool { return c.Site == view.Site && c.Site != "other" }); i >= 0 {
		view.Existing = connectionPath(others[i].ID)
	}
	return view, err
}

func (s *server) replacedLink(v *visit) (pasteView, error) {
	c, err := v.feedConnection()
	if err != nil {
		return pasteView{}, err
	}
	view, err := s.pasteFor(v, feed.PreviewRequest{Room: c.Room, Site: c.Site, Replaces: c.ID, EndIsLastNight: c.Feed.EndIsLastNight})
	view.Back = connectionPath(c.ID)
	return view, err
}

func (s *server) pasteFor(v *visit, t feed.PreviewRequest) (pasteView, error) {
	room, err := s.app.Room(v.ctx, v.who, t.Room)
	if err != nil {
		return pasteView{}, err
	}
	_, err = v.enterProperty(room.Property)
	t.ImportURL = v.text("import_url")
	return pasteView{PreviewRequest: t, Path: v.r.URL.Path, RoomName: room.Name, Units: room.Units, Unreadable: feed.Unreadable(v.refusal)}, err
}

func (s *server) showPaste(find func(*visit) (pasteView, error)) handler {
	return func(v *visit) error {
		view, err := find(v)
		if err != nil {
			return err
		}
		return v.render("connect", view)
	}
}

// paste shows what a link would do, and keeps it once that has been agreed to.
func (s *server) paste(find func(*visit) (pasteView, error), keep func(*visit, pasteView) error) handler {
	return func(v *visit) error {
		view, err := find(v)
		if err != nil {
			return err
		}
		if v.checked("agreed") {
			return keep(v, view)
		}
		if err := v.valid("import_url"); err != nil {
			return err
		}
		if view.Preview, err = s.preview(v, view.PreviewRequest); err != nil {
			return err
		}
		return v.render("connect_preview", view)
	}
}

func (s *server) connectSite(v *visit, view pasteView) error {
	connect, next := s.app.ConnectFeed, "/setup"
	if view.ByHand {
		connect, next = s.app.ConnectManual, ""
	}
	c, err := connect(v.ctx, v.who, view.Room, view.Site, app.ConnectionSettings{
		Feed: feed.Options{ImportURL: &view.ImportURL, EndIsLastNight: &view.EndIsLastNight},
	})
	if err != nil {
		return err
	}
	return v.redirect(connectionPath(c.ID)+next, "")
}

func (s *server) replaceLink(v *visit, view pasteView) error {
	if _, err := s.app.UpdateConnection(v.ctx, v.who, view.Replaces, app.ConnectionSettings{Feed: feed.Options{ImportURL: &view.ImportURL}}); err != nil {
		return err
	}
	return v.redirect(view.Back, v.T("did.save"))
}

// setupView is the last steps: our link, the wait for its first fetch, and what to tidy away.
type setupView struct {
	app.Connection

	RoomName    string
	Profile     ical.Site
	Unreachable string
	// Remove is the links whose work we now do, and Keep those whose work we do not yet.
	Remove, Keep []crossLink
	Copies       []feed.Copy
	Habits       *habitsForm
	Questions    []questionView
}

// crossLink is a calendar that one site may still import straight from another.
type crossLink struct{ On, From string }

func (s *server) finishSetup(v *visit) error {
	c, err := v.feedConnection()
	if err != nil {
		return err
	}
	if c.Kind == manual.Kind {
		return v.redirect(connectionPath(c.ID), "")
	}
	room, err := s.app.Room(v.ctx, v.who, c.Room)
	if err != nil {
		return err
	}
	view := setupView{Connection: c, RoomName: room.Name, Unreachable: s.unreachable()}
	view.Habits = v.habitsForm(c, room, v.r.URL.Path)
	if view.Questions, err = s.questionsOf(v, c.Property, c.ID, v.r.URL.Path); err != nil {
		return err
	}
	view.Profile, _ = s.app.Sites().Get(c.Site)
	all, err := v.connections(channels.Filter{Room: c.Room})
	if err != nil {
		return err
	}
	for _, other := range all {
		for _, way := range [][2]app.Connection{{c, other}, {other, c}} {
			if on, from := way[0], way[1]; other.ID != c.ID && on.Kind == feed.Kind {
				read := from.Health.NextPoll != nil && from.Health.LastSuccess != nil && from.Health.Failures == 0
				if link := (crossLink{v.linkName(on), v.linkName(from)}); read && on.Feed.LastFetched != nil {
					view.Remove = append(view.Remove, link)
				} else {
					view.Keep = append(view.Keep, link)
				}
			}
		}
	}
	if view.Copies, err = s.app.Copies(v.ctx, v.who, c.Room); err != nil {
		return err
	}
	return v.render("connect_finish", view)
}
