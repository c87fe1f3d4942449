package web

import (
	"errors"
	"net/http"
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master"
)

// linkRoutes are the pages of the setup link, invitations and resets. The token
// says which kind it is; the path only tells the person who receives it.
func (s *server) linkRoutes(r routes) {
	r = r.public()
	r.get("/setup", s.showDeadLink)
	for _, path := range []string{account.SetupPath, account.JoinPath, account.ResetPath} {
		r.get(path+"{token}", s.showLink)
		r.post(path+"{token}", throttled(s.useLink, s.showLink), s.showLink)
	}
}

type linkView struct {
	Path   string
	Person account.Person // Zero when setting up.
}

// readLink returns whose link it is, and speaks their language unless this browser has chosen one.
func (s *server) readLink(v *visit) (account.Person, error) {
	p, err := s.app.ReadLink(v.ctx, v.r.PathValue("token"))
	v.Language = locale.Choose("", v.cookie(languageCookie), p.Language, string(v.Language))
	return p, err
}

func (s *server) showLink(v *visit) error {
	p, err := s.readLink(v)
	if errors.Is(err, account.ErrDeadLink) {
		return s.showDeadLink(v)
	}
	if err != nil {
		return err
	}
	return v.render("login_link", linkView{v.r.URL.Path, p})
}

// showDeadLink says how to get a link that works.
func (s *server) showDeadLink(v *visit) error {
	done, err := s.app.IsSetUp(v.ctx)
	if err != nil {
		return err
	}
	v.problems = nil
	switch path := v.r.URL.Path; {
	case !done && path == "/setup":
		return v.render("login_setup", false)
	case !done && strings.HasPrefix(path, account.SetupPath):
		return v.renderAs(http.StatusGone, "login_setup", true)
	case path == "/setup", strings.HasPrefix(path, account.SetupPath):
		return v.redirect("/", "")
	}
	return v.renderAs(http.StatusGone, "login_dead", s.app.CanMail())
}

func (s *server) useLink(v *visit) error {
	was, err := s.readLink(v)
	if err != nil {
		return err
	}
	first := account.Person{Name: v.text("name"), Email: v.text("email")}
	in, err := s.app.UseLink(v.ctx, v.visitor(), v.r.PathValue("token"), v.typed.Get("password"), first)
	if err != nil {
		return err
	}
	if err := v.startSession(in); err != nil {
		return err
	}
	if v.cookie(languageCookie) != "" {
		if err := s.app.SetLanguage(v.ctx, in.Person.Token(), string(v.Language)); err != nil {
			return err
		}
	}
	if was.Joined {
		return v.redirect("/", v.T("me.password_changed"))
	}
	return v.redirect(s.firstPage(v, in.Person.Token()), v.T("link.welcome", "Name", in.Person.Name))
}

// firstPage is where somebody who has just joined begins: at adding a property, if there is none and they may.
func (s *server) firstPage(v *visit, who account.Token) string {
	some, err := s.app.Properties(v.ctx, who, master.Page[master.Property]{Limit: 1})
	if err != nil || len(some) > 0 || !app.MayManage(who) {
		return "/"
	}
	return "/properties/new"
}
