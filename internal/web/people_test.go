package web_test

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
	"nightbook/internal/web"
)

const password = "tea on the roof"

func shownOnce(b *webtest.Browser) string { return b.Find(".copyable input").AttrOr("value", "") }

func TestFromTheSetupLinkToASecondHost(t *testing.T) {
	d := apitest.Start(t)
	first := webtest.New(t, d.Base).Open("/").Follow("How to set it up").Want("prints a setup link")
	link, _ := d.App.SetupLink(t.Context())
	res, err := first.Client.Get(link.URL)
	if err != nil || res.Header.Get("Referrer-Policy") != "strict-origin" {
		t.Fatal(res.Header, err)
	}
	first.Open(link.URL).Press("Set up and continue", "name", "Asha <b>", "email", "asha@example.com", "password", "9876543210").
		Want("too easy to guess").WantField("name", "Asha <b>").WantField("password", "").Press("हिन्दी").Want("nightbook शुरू करें").Press("English").
		Press("Set up and continue", "name", "Asha <b>", "email", "asha@example.com", "password", password).Want("Welcome, Asha <b>")
	if first.URL.Path != "/properties/new" {
		t.Errorf("setting up led to %s", first.URL.Path)
	}
	webtest.New(t, d.Base).Open(link.URL).Want("Sign in").WantNot("no operator")

	first.Open("/accounts").Press("Add an account", "name", "Deodar").Follow("Invite someone").
		Press("Make the invitation", "name", "Bhim", "email", "asha@example.com", "language", "hi").Want("already has this email")
	_, action, values := first.Form("Make the invitation", "email", "bhim@example.com")
	invitation := shownOnce(first.Post(action, values).Want("Send this link to Bhim", "7 days", "only on this computer"))
	if again := shownOnce(first.Post(action, values)); again != invitation {
		t.Errorf("a second tap showed %q after %q", again, invitation)
	}
	bhim := webtest.New(t, d.Base).Open(invitation).Press("सहेजें और साइन इन करें", "password", password).Want("स्वागत है, Bhim")
	webtest.New(t, d.Base).Open(invitation).WantStatus(http.StatusGone).Want("no longer works")
	bhim.Open("/me").Press("सहेजें", "language", "en").Want("Saved").Open("/people").Want("Bhim").WantNot("Asha")
	first.Open("/accounts?search=deo").Want("Deodar", "1 host").WantNot("Asha")

	reset := shownOnce(first.Open("/people?search=deodar").Follow("Bhim").Press("Make a reset link"))
	first.Open("/people").Follow("Bhim").Press("Save", "role", "support").Want("Support · bhim@example.com")
	bhim.Open(reset).WantStatus(http.StatusGone)
	for _, page := range []string{"/people", "/people/new", "/accounts", "/tokens", "/tokens/new"} {
		bhim.Open(page).WantStatus(http.StatusForbidden)
	}
	first.Press("Remove Bhim").Want("Bhim has been removed")
	bhim.Open("/me").Want("Sign in")
	for _, secret := range []string{link.URL, invitation, reset, password} {
		if strings.Contains(d.Log(), path.Base(secret)) {
			t.Errorf("%s is in the log", secret)
		}
	}
}

func TestSigningInAndOut(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.SMTPURL, s.MailFrom = "smtp://127.0.0.1:1", "a@example.com" })
	invitation := d.Create("/v1/people", body{"name": "Asha", "email": "asha@example.com", "role": "support"}).Str("link")
	phone := webtest.New(t, d.Base).Open(invitation).Press("Save and sign in", "password", password)
	signIn := func(b *webtest.Browser, password string) *webtest.Browser {
		return b.Open("/me").Press("Sign in", "email", "asha@example.com", "password", password)
	}
	laptop := signIn(webtest.New(t, d.Base), password).Want("Your profile", "Last used")
	laptop.Press("Sign out: A browser").WantNot("Last used")

	stranger := webtest.New(t, d.Base)
	signIn(stranger, strings.Repeat("x", 20_000)).WantStatus(http.StatusRequestEntityTooLarge)
	for range 8 {
		signIn(stranger, strings.Repeat("too long to be worth hashing ", 20)).Want("do not match").WantField("email", "asha@example.com")
	}
	signIn(stranger, password).WantStatus(http.StatusTooManyRequests).Want("Wait 5 minutes")
	signIn(phone, password).Press("Change password", "current", "a guess", "password", "snow on the pass").Want("not your current password").
		Press("Change password", "current", password, "password", "snow on the pass").Want("Your password is changed")
	laptop.Open("/me").Want("Sign in")

	stolen := phone.Client.Jar.Cookies(phone.URL)
	phone.Press("Sign out").Want("You are signed out")
	stranger.Client.Jar.SetCookies(stranger.URL, stolen)
	stranger.Open("/me").Want("Sign in")

	ask := func(email string) string {
		return strings.ReplaceAll(phone.Open("/login").Follow("Forgot").Press("Email me a link", "email", email).Want("Check your email").Words(), email, "")
	}
	if hers, nobodys := ask("asha@example.com"), ask("nobody@example.com"); hers != nobodys {
		t.Errorf("the answers differ:\n%s\n%s", hers, nobodys)
	}
}

func TestAHostManagesOnlyTheirOwnPeopleAndTokens(t *testing.T) {
	h := newHome(t)
	operator := webtest.SignIn(t, h.Daemon, account.Operator)
	other := h.Host().Create("/v1/people", body{"name": "Bhim", "email": "bhim@example.com", "role": "host"})
	h.host.Open("/people/" + other.ID()).WantStatus(http.StatusNotFound).Open("/accounts/" + other.Str("account")).WantStatus(http.StatusNotFound)
	h.host.Post("/people/"+other.ID()+"/link", nil).WantStatus(http.StatusNotFound).Post("/people/"+other.ID()+"/remove", nil).WantStatus(http.StatusNotFound)
	h.host.Post("/people/new", url.Values{"name": {"Chand"}, "email": {"chand@example.com"}, "role": {"operator"}})
	h.Get("/v1/people?search=chand").Items(1)[0].Is("role", "host")
	h.Wait(time.Hour)
	h.host.Open("/people").Follow("Chand").Press("Make a new invitation").Want("Send this link to Chand")
	h.host.Open("/accounts").Press("Save", "name", "Deodar").Want("Deodar", "Chand")

	script := h.As(shownOnce(h.host.Open("/tokens").Follow("Make a token").Press("Make a token", "name", "Our website")))
	script.Get("/v1/me").Is("role", "host")
	operator.Open("/tokens").Want("Our website", "Host · Deodar").Follow("Make a token").Press("Make a token", "name", "App").Want("Choose one")
	h.As(shownOnce(operator.Press("Make a token", "role", "seller"))).Get("/v1/me").Is("role", "seller")
	operator.Post("/tokens/new", url.Values{"name": {"x"}, "role": {"partner"}}).WantStatus(http.StatusUnprocessableEntity)
	h.host.Open("/tokens").WantNot("App").Press("Revoke: Our website").Want("No tokens yet")
	script.Do("GET /v1/me", nil).Want(http.StatusUnauthorized)
}

func TestLinksEndWithTheAccessOfWhoeverMadeThem(t *testing.T) {
	h := newHome(t)
	invite := func(b *webtest.Browser, name string, more ...string) string {
		return shownOnce(b.Open("/people/new").Press("Make the invitation", append(more, "name", name, "email", name+"@example.com")...))
	}
	operator, stranger := webtest.SignIn(t, h.Daemon, account.Operator), webtest.New(t, h.Base)
	open, taken := invite(h.host, "bhim"), invite(h.host, "chand")
	webtest.New(t, h.Base).Open(taken).Press("Save and sign in", "password", password)
	invite(h.host, "dev")
	renewed := shownOnce(operator.Open("/people").Follow("dev").Press("Make a new invitation"))
	operator.Open("/people").Follow("The host").Press("Remove The host").Want("chand", "dev").WantNot("bhim")
	stranger.Open(open).WantStatus(http.StatusGone).Open(renewed).WantStatus(http.StatusOK)

	reset := shownOnce(operator.Follow("chand").Press("Make a reset link"))
	h.OK("PATCH /v1/people/"+h.Get("/v1/people?search=operator").Items(1)[0].ID(), body{"role": "support"})
	stranger.Open(reset).WantStatus(http.StatusGone).Open(renewed).WantStatus(http.StatusGone)
	h.Get("/v1/people?search=chand").Items(1)
}

func TestAFormOutlivesItsSession(t *testing.T) {
	h := newHome(t)
	link := shownOnce(h.host.Open("/people/new").Press("Make the invitation", "name", "Asha", "email", "asha@example.com"))
	b := webtest.New(t, h.Base).Open(link).Press("Save and sign in", "password", password)
	signIn := []string{"email", "asha@example.com", "password", password}
	note := strings.Repeat("देर से आएँगे & ", 60) + "<b>"
	b.Open("/properties/" + h.property + "/book?room=" + h.room + "&check_in=" + day(3) + "&check_out=" + day(5))
	b.Client.Jar.SetCookies(b.URL, []*http.Cookie{{Name: web.SessionCookie, Value: "ended", Path: "/"}})
	b.Press("Confirm booking", "guest.name", "Meera", "note", note).Want("what you typed is kept").
		Press("Sign in", "email", "asha@example.com", "password", strings.Repeat("wrong", 100)).Want("do not match").WantField("email", "asha@example.com").
		Press("Sign in", signIn...).Want("has not been saved yet").WantField("guest.name", "Meera").WantField("note", note)
	h.Get("/v1/stays").Items(0)
	b.Press("Confirm booking")
	h.Get("/v1/stays").Items(1)[0].Is("guest.name", "Meera").Is("check_out", day(5))

	kept := webtest.New(t, h.Base).Post("/me/password", url.Values{"current": {"old secret"}, "password": {"new secret"}}).Find("[name=unsent]")
	if typed, _ := kept.Attr("value"); kept.Length() != 1 || typed != "" {
		t.Errorf("the page keeps %q", typed)
	}
}
