package web

import (
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/locale"
	"nightbook/master"
)

// frame is what surrounds a page's content.
type frame struct {
	// The content's template sets these, through the functions of the same names.
	Title   string
	Section string // The part of the menu, or the property's tab, that it is in.
	Layout  string // "wide", "narrow", or "bare" for one card and no menu.

	Content  template.HTML
	Notice   string
	Warning  bool // The notice is one.
	Problems []string
	Once     string
	Language locale.Language
	Person   account.Person
	Menu     menu
	Here     string          // The path to come back to.
	Live     bool            // The page can be fetched again.
	Paused   bool            // It wants the banner of a restored installation.
	Left     *master.Account // The page is about an account that has left.

	DemoRoles []account.Role // In the demo, those that its banner offers.
}

// link is an entry in a menu. Its section also names its icon.
type link struct {
	Section, Path, Label string
	Current              bool
}

// menu is a role's pages. A phone has the first few at hand, and the rest under More.
type menu struct {
	First, Rest []link
	More        bool // The page is one of the rest.
}

const linksAtHand = 4

var sections = map[account.Role][]string{
	account.Host:     {"today", "calendar", "stays", "connections", "tasks", "rescues", "properties", "alerts", "people", "tokens"},
	account.Support:  {"rescues", "health", "properties", "stays", "today"},
	account.Operator: {"today", "calendar", "rescues", "connections", "stays", "tasks", "health", "properties", "alerts", "accounts", "people", "tokens"},
}

// menu returns the reader's pages. left is what [visit.leftAccount] gave.
func (v *visit) menu(section string, left *master.Account) menu {
	names := sections[v.who.Role]
	if left != nil && v.who.Role == account.Host {
		names = sectionsAfterLeaving
	}
	if !slices.Contains(names, section) && slices.ContainsFunc(tabs, func(t tab) bool { return t.section == section }) {
		section = "properties"
	}
	var links []link
	for _, name := range names {
		links = append(links, link{name, "/" + name, v.T("nav." + name), name == section})
	}
	m := menu{First: links[:linksAtHand], Rest: links[linksAtHand:]}
	m.More = section != "" && !slices.ContainsFunc(m.First, func(l link) bool { return l.Current })
	return m
}

func (v *visit) furnish(f *frame) {
	f.Language, f.Person = v.Language, v.session.Person
	f.Notice, f.Warning = strings.CutPrefix(v.takeNotice(), warningMark)
	f.Here = v.r.URL.RequestURI()
	if v.r.Method != http.MethodGet {
		f.Here = "/"
		if token := v.r.PathValue("token"); token != "" {
			before, _, _ := strings.Cut(v.r.URL.EscapedPath(), token)
			f.Here = before + token
		} else if from, err := url.Parse(v.r.Referer()); err == nil && from.Path != "" {
			f.Here = from.RequestURI()
		}
	}
	if v.server.Demo != nil {
		f.DemoRoles = account.PersonRoles
	}
	if v.signedIn() {
		f.Left, _ = v.leftAccount() // The page for a database that is down has a frame too.
		f.Menu = v.menu(f.Section, f.Left)
		f.Paused = v.r.URL.Path != restorePath && v.server.app.Paused(v.ctx)
	} else {
		f.Layout = "bare"
	}
}

func (s *server) frameRoutes(r routes) {
	r.get("/{$}", func(v *visit) error { return v.redirect("/"+sections[v.who.Role][0], "") })
	r.get("/more", showMore)
	r.get("/calendar", s.toLastProperty("calendar"))
	r.get("/book", s.toLastProperty("book"))
	r.get("/connections", s.toLastProperty("connections"))
	missing := func(v *visit) error { return v.trouble(http.StatusNotFound, "error.missing") }
	r.public().post("/language", s.setLanguage, missing)
	r.mux.Handle("/", r.public().handler(missing))
}

func showMore(v *visit) error {
	left, err := v.leftAccount()
	if err != nil {
		return err
	}
	return v.render("more", v.menu("", left).Rest)
}

// homeZone is where times are read on a page that is about no one property: at the one
// that the reader last looked at. It is nil if they have none.
func (v *visit) homeZone() *time.Location {
	if !v.signedIn() {
		return nil
	}
	elsewhere := *v // The page does not become that property's.
	p, _ := v.server.lastProperty(&elsewhere)
	v.Zone = p.Zone
	return p.Zone
}

func (s *server) setLanguage(v *visit) error {
	language := string(locale.Choose("", v.text("language")))
	v.setCookie(languageCookie, language, preferenceLife)
	if v.signedIn() {
		if err := s.app.SetLanguage(v.ctx, v.who, language); err != nil {
			return err
		}
	}
	return v.redirect(v.next("/"), "")
}
