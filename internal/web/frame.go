package web

import (
	"html/template"
	"net/http"
	"net/url"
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
	Asking   bool // The only problem is a new total to confirm, which is nobody's mistake.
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

func (v *visit) fillFrame(f *frame) {
	f.Language, f.Person = v.Language, v.session.Person
	f.Notice, f.Warning = strings.CutPrefix(v.takeNotice(), warningMark)
	f.Asking = v.newQuote != nil && len(v.problems) == 1
	f.Here = v.returnPath()
	if v.server.Demo != nil {
		f.DemoRoles = account.PersonRoles
	}
	if !v.signedIn() {
		f.Layout = "bare"
		return
	}
	f.Left, _ = v.leftAccount() // The page for a database that is down has a frame too.
	f.Menu = v.menu(f.Section, f.Left)
	f.Paused = v.r.URL.Path != restorePath && v.server.app.Paused(v.ctx)
}

// returnPath is where to come back to after a change of language.
func (v *visit) returnPath() string {
	if v.r.Method == http.MethodGet {
		return v.r.URL.RequestURI()
	}
	if token := v.r.PathValue("token"); token != "" {
		before, _, _ := strings.Cut(v.r.URL.EscapedPath(), token)
		return before + token
	}
	from, err := url.Parse(v.r.Referer())
	if err != nil || from.Path == "" {
		return "/"
	}
	return from.RequestURI()
}

func (s *server) frameRoutes(r routes) {
	r.forStaff().get("/{$}", func(v *visit) error { return v.redirect("/"+sections[v.who.Role][0], "") })
	r.forStaff().get("/more", showMore)
	r.get("/calendar", s.toLastProperty("calendar"))
	r.get("/book", s.toLastProperty("book"))
	r.get("/connections", s.toLastProperty("connections"))
	missing := func(v *visit) error { return v.showError(http.StatusNotFound, "error.missing") }
	r.public().post("/language", s.setLanguage, missing)
	r.mux.Handle("/", r.public().handler(missing))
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
