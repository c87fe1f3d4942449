package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master"
)

// liveHeader marks the script's refresh of an open page. It carries that page's once key.
const liveHeader = "Nightbook-Live"

// visit is one request for a page, and the answer so far.
type visit struct {
	locale.Printer
	form

	server  *server
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	session account.Session // Zero unless somebody is signed in.
	who     account.Token
	here    *master.Property // The property that the page is about, if there is one.
	known   places
	// balances are those that the page's rows of stays show.
	balances map[master.StayID]master.Balance
	// comingFrom has, for the rows of guests who change room today, their stay in the old one.
	comingFrom map[master.StayID]master.Stay
	reply      reply
}

func (s *server) newVisit(w http.ResponseWriter, r *http.Request) (*visit, error) {
	v := &visit{server: s, w: w, r: r, ctx: r.Context(), form: form{typed: r.URL.Query()}}
	err := v.readSession()
	v.chooseLanguage() // The page that reports an error needs one too.
	if err != nil {
		return v, err
	}
	v.Now, err = s.app.Now(v.ctx)
	return v, err
}

// readSession finds who is signed in. A session that is unknown or has ended is nobody's.
func (v *visit) readSession() error {
	secret := v.cookie(sessionCookie)
	if secret == "" {
		return nil
	}
	session, err := v.server.app.Session(v.ctx, secret)
	if errors.Is(err, account.ErrUnknown) {
		return nil
	}
	if err != nil {
		return err
	}
	v.session, v.who = session, session.Person.Token()
	return nil
}

func (v *visit) chooseLanguage() {
	v.Language = locale.Choose(v.r.Header.Get("Accept-Language"), v.cookie(languageCookie), v.session.Person.Language)
}

func (v *visit) signedIn() bool { return !v.who.Person.IsZero() }

func (v *visit) isStaff() bool { return v.who.Role == account.Staff }

func (v *visit) mayManage() bool { return app.MayManage(v.who) }

// next returns the path in the field "next" if it is one of ours, and otherwise the fallback.
func (v *visit) next(fallback string) string {
	next := v.typed.Get("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		return fallback
	}
	return next
}
