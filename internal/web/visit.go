package web

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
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
	reply   reply
}

// reply is an answer that has not been sent yet.
type reply struct {
	Status int
	Page   []byte
	To     string
	Notice string
}

func (s *server) arrive(w http.ResponseWriter, r *http.Request) (*visit, error) {
	v := &visit{server: s, w: w, r: r, ctx: r.Context(), form: form{typed: r.URL.Query()}}
	var err error
	if secret := v.cookie(sessionCookie); secret != "" {
		if v.session, err = s.app.Session(v.ctx, secret); err == nil {
			v.who = v.session.Person.Token()
		} else if errors.Is(err, account.ErrUnknown) {
			err = nil
		}
	}
	v.chooseLanguage()
	if err == nil {
		v.Now, err = s.app.Now(v.ctx)
	}
	return v, err
}

func (v *visit) chooseLanguage() {
	v.Language = locale.Choose(v.r.Header.Get("Accept-Language"), v.cookie(languageCookie), v.session.Person.Language)
}

func (v *visit) signedIn() bool { return !v.who.Person.IsZero() }

func (v *visit) mayManage() bool { return app.MayManage(v.who) }

// redirect sends the visitor on to one of our paths, where they are told the notice, if any.
func (v *visit) redirect(to, notice string) error {
	v.reply = reply{Status: http.StatusSeeOther, To: to, Notice: notice}
	return nil
}

// next returns the path in the field "next" if it is one of ours, and otherwise the fallback.
func (v *visit) next(fallback string) string {
	next := v.typed.Get("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		return fallback
	}
	return next
}

// download answers with a file.
func (v *visit) download(name, contentType string, write func(io.Writer) error) error {
	var file strings.Builder
	if err := write(&file); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	v.reply = reply{Status: http.StatusOK, Page: []byte(file.String())}
	return nil
}

// troubleView is a page that says only what went wrong.
type troubleView struct {
	Title, Text string
	Retry       bool
}

func (v *visit) trouble(status int, key string) error {
	return v.renderAs(status, "trouble", troubleView{v.T(key), v.T(key + "_text"), status >= http.StatusInternalServerError})
}

// detourError is a page that has nothing to show until something is done at another, whose path it holds.
type detourError string

func (d detourError) Error() string { return "first go to " + string(d) }

// fail is the one place where errors become pages.
func (v *visit) fail(err error) {
	if to, ok := errors.AsType[detourError](err); ok {
		_ = v.redirect(string(to), "")
		return
	}
	v.problems, v.here = nil, nil
	switch refused, ok := errors.AsType[*refusal.Error](err); {
	case ok && refused.Code == refusal.NotFound, errors.Is(err, errForm):
		err = v.trouble(http.StatusNotFound, "error.missing")
	case ok && refused.Code == refusal.Forbidden:
		err = v.trouble(http.StatusForbidden, "error.forbidden")
	case ok:
		err = v.renderAs(http.StatusConflict, "trouble", troubleView{Title: v.T("error.refused"), Text: v.Refusal(refused)})
	case v.ctx.Err() != nil, postgres.Unavailable(err):
		err = v.trouble(http.StatusServiceUnavailable, "error.down")
	default:
		v.server.Log.Error("a page failed", "route", v.r.Pattern, "error", err)
		err = v.trouble(http.StatusInternalServerError, "error.internal")
	}
	if err != nil {
		v.server.Log.Error("the error page failed", "error", err)
		v.reply = reply{Status: http.StatusInternalServerError}
	}
}

func (v *visit) send() {
	header := v.w.Header()
	if v.reply.To != "" {
		if v.reply.Notice != "" {
			v.setCookie(noticeCookie, v.reply.Notice, time.Minute)
		}
		header.Set("Location", v.reply.To)
	} else if header.Get("Content-Type") == "" {
		header.Set("Content-Type", "text/html; charset=utf-8")
	}
	if v.reply.Status == http.StatusOK && v.r.Header.Get(liveHeader) != "" {
		sum := sha256.Sum256(v.reply.Page)
		header.Set("ETag", `"`+base64.RawURLEncoding.EncodeToString(sum[:12])+`"`)
		if v.r.Header.Get("If-None-Match") == header.Get("ETag") {
			v.reply = reply{Status: http.StatusNotModified}
		}
	}
	v.w.WriteHeader(v.reply.Status)
	_, _ = v.w.Write(v.reply.Page) //nolint:gosec // Escaped as it was rendered.
}
