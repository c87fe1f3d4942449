package web

import (
	"net/http"
	"net/url"
	"time"

	"nightbook/internal/account"
)

const (
	// SessionCookie is the name of the cookie that holds a session's secret, over plain HTTP.
	SessionCookie = cookiePrefix + sessionCookie

	cookiePrefix   = "nightbook_"
	sessionCookie  = "session"
	languageCookie = "language"
	propertyCookie = "property" // The one last looked at.
	noticeCookie   = "notice"

	preferenceLife = 365 * 24 * time.Hour
)

// overTLS reports whether the browser came by HTTPS. An operator may also reach
// an installation that has a public address directly, by plain HTTP on loopback.
func (v *visit) overTLS() bool {
	direct := v.r.Header.Get("X-Forwarded-For") == "" && isLoopback(&url.URL{Host: v.r.Host})
	return v.server.secure && !direct
}

func isLoopback(u *url.URL) bool {
	host := u.Hostname()
	return host == "localhost" || host == "127.0.0.1" || host == "::1"
}

func (v *visit) cookieName(name string) string {
	if v.overTLS() {
		return "__Host-" + cookiePrefix + name // A neighbouring subdomain cannot set these.
	}
	return cookiePrefix + name
}

func (v *visit) cookie(name string) string {
	c, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(c.Value)
	return value
}

// setCookie sets a cookie, or with an empty value removes it.
func (v *visit) setCookie(name, value string, life time.Duration) {
	if value == "" {
		life = -time.Second
	}
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // Secure whenever there is TLS.
		Name: v.cookieName(name), Value: url.QueryEscape(value), Path: "/", MaxAge: int(life / time.Second),
		HttpOnly: true, Secure: v.overTLS(), SameSite: http.SameSiteLaxMode,
	})
}

// keepSession gives the browser a session's secret; an empty one signs it out.
func (v *visit) keepSession(secret string) { v.setCookie(sessionCookie, secret, account.SessionLife) }

// warningMark begins a notice that is a warning.
const warningMark = "!"

// takeNotice returns what the last action had to say, once.
func (v *visit) takeNotice() string {
	notice := v.cookie(noticeCookie)
	if notice == "" || v.r.Header.Get(liveHeader) != "" {
		return ""
	}
	v.setCookie(noticeCookie, "", 0)
	return notice
}
