package web

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"nightbook/internal/account"
)

// deviceCookie outlasts signing out: see [account.SignedIn].
const deviceCookie = "device"

func (s *server) loginRoutes(r routes) {
	r = r.public()
	r.get("/login", func(v *visit) error {
		if v.signedIn() {
			return v.redirect(v.next("/"), "")
		}
		return s.showLogin(v)
	})
	r.post("/login", throttled(s.login, s.showLogin), s.showLogin)
	r.post("/logout", s.logout, s.showLogin)
	r.get("/forgot", s.showForgot)
	r.post("/forgot", throttled(s.askReset, s.showForgot), s.showForgot)
}

func (v *visit) visitor() account.Visitor {
	visitor := v.server.app.Visitor(v.r)
	visitor.DeviceToken = v.cookie(deviceCookie)
	return visitor
}

// startSession signs the browser in, in place of whoever it was signed in as.
func (v *visit) startSession(in account.SignedIn) error {
	v.keepSession(in.Secret)
	v.setCookie(deviceCookie, in.DeviceToken, preferenceLife)
	return v.endSession()
}

func (v *visit) endSession() error {
	if !v.signedIn() {
		return nil
	}
	return v.server.app.EndSessions(v.ctx, v.who, v.session.ID)
}

// throttled draws a form again with how long to wait, if act was tried too often.
func throttled(act, show handler) handler {
	return func(v *visit) error {
		err := act(v)
		tooMany, ok := errors.AsType[*account.Throttled](err)
		if !ok {
			return err
		}
		wait := (tooMany.Wait + time.Minute - 1).Truncate(time.Minute)
		_ = v.mistake("", v.T("login.wait", "Span", v.Span(wait)))
		v.w.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
		err = show(v)
		v.reply.Status = http.StatusTooManyRequests
		return err
	}
}

type loginView struct {
	Next  string
	SetUp bool
	// Form is the path of a form that waits for the sign-in, if one does, and Unsent what was typed into it.
	Form, Unsent string
}

func (s *server) showLogin(v *visit) error {
	done, err := s.app.IsSetUp(v.ctx)
	if err != nil {
		return err
	}
	view := loginView{Next: v.next("/"), SetUp: done}
	if v.r.Method == http.MethodPost && v.typed.Has(unsentField) {
		view.Form, view.Unsent = v.r.URL.Path, v.typed.Get(unsentField)
	}
	return v.render("login", view)
}

func (s *server) login(v *visit) error {
	if err := s.signIn(v); err != nil {
		return err
	}
	return v.redirect(v.next("/"), "")
}

// signIn checks the sign-in form. The rest of the visit is then that person's.
func (s *server) signIn(v *visit) error {
	if err := v.valid("email", "password"); err != nil {
		return err
	}
	in, err := s.app.SignIn(v.ctx, v.visitor(), v.text("email"), v.typed.Get("password"))
	if errors.Is(err, account.ErrWrongPassword) {
		return v.mistake("", v.T("login.wrong"))
	}
	if err != nil {
		return err
	}
	if err := v.startSession(in); err != nil {
		return err
	}
	v.session, err = s.app.Session(v.ctx, in.Secret)
	if err != nil {
		return err
	}
	v.who = in.Person.Token()
	v.chooseLanguage()
	return nil
}

func (s *server) logout(v *visit) error {
	if err := v.endSession(); err != nil {
		return err
	}
	v.keepSession("")
	return v.redirect("/login", v.T("login.signed_out"))
}
