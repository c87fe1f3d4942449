package web

import (
	"errors"
	"slices"

	"nightbook/internal/account"
	"nightbook/internal/locale"
)

func (s *server) meRoutes(r routes) {
	r.get("/me", s.showMe)
	r.post("/me", s.saveMe, s.showMe)
	r.post("/me/password", throttled(s.changePassword, s.showMe), s.showMe)
	r.post("/me/devices", s.signOutDevices, s.showMe)
}

type meView struct {
	Person account.Person // With the language that the page is in.
	This   account.Session
	Others []account.Session
}

func (s *server) showMe(v *visit) error {
	others, err := s.otherSessions(v)
	if err != nil {
		return err
	}
	view := meView{v.session.Person, v.session, others}
	view.Person.Language = string(v.Language)
	return v.render("me", view)
}

func (s *server) otherSessions(v *visit) ([]account.Session, error) {
	all, err := s.app.Sessions(v.ctx, v.who)
	return slices.DeleteFunc(all, func(other account.Session) bool { return other.ID == v.session.ID }), err
}

func (s *server) saveMe(v *visit) error {
	language := v.text("language")
	if err := s.app.SetProfile(v.ctx, v.who, v.text("name"), language); err != nil {
		return err
	}
	v.setCookie(languageCookie, language, preferenceLife)
	v.Language = locale.Choose("", language)
	return v.redirect("/me", v.T("did.save"))
}

func (s *server) changePassword(v *visit) error {
	in, err := s.app.ChangePassword(v.ctx, v.visitor(), v.session.Person, v.typed.Get("current"), v.typed.Get("password"))
	if errors.Is(err, account.ErrWrongPassword) {
		return v.mistake("current", v.T("me.wrong"))
	}
	if err != nil {
		return err
	}
	if err := v.startSession(in); err != nil {
		return err
	}
	return v.redirect("/me", v.T("me.password_changed"))
}

// signOutDevices ends the session that is named, or with none named all the others.
func (s *server) signOutDevices(v *visit) error {
	named := idField[account.Session](v, "session")
	others, err := s.otherSessions(v)
	if err != nil {
		return err
	}
	if err := v.valid(); err != nil {
		return err
	}
	var ids []account.SessionID
	for _, other := range others {
		if named.IsZero() || named == other.ID {
			ids = append(ids, other.ID)
		}
	}
	if err := s.app.EndSessions(v.ctx, v.who, ids...); err != nil {
		return err
	}
	return v.redirect("/me", v.T("me.signed_out"))
}
