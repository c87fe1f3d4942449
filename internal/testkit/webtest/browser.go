// Package webtest uses the pages as a person would: by their links, labels and buttons.
package webtest

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/web"
	"nightbook/master"
)

// Browser is a browser without script. It audits each page that it loads.
type Browser struct {
	*goquery.Document

	t      testing.TB
	Client *http.Client
	URL    *url.URL // Of the page that it shows.
	Status int
}

// New returns a browser that nobody has signed in to.
func New(t testing.TB, base string) *Browser {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	u, err := url.Parse(base)
	if err != nil {
		t.Fatal(err)
	}
	return &Browser{t: t, Client: &http.Client{Jar: jar}, URL: u}
}

// Session adds a person and returns the cookie that signs them in. A host or
// staff belongs to the account of the property that is named.
func Session(t testing.TB, d *apitest.Daemon, role account.Role, property ...string) *http.Cookie {
	t.Helper()
	p := account.Person{Name: "The " + string(role), Email: master.NewID[account.Person]().String() + "@example.com", Role: role}
	if role.InAccount() {
		if err := p.Account.UnmarshalText([]byte(d.Get("/v1/properties/" + property[0]).Str("account"))); err != nil {
			t.Fatal(err)
		}
	}
	p, err := d.App.AddPerson(t.Context(), account.Admin, p)
	if err != nil {
		t.Fatal(err)
	}
	secret, err := d.App.StartSession(t.Context(), p.ID)
	if err != nil {
		t.Fatal(err)
	}
	return &http.Cookie{Name: web.SessionCookie, Value: secret} //nolint:gosec // It is sent, not set.
}

// SignIn returns a browser with a new [Session].
func SignIn(t testing.TB, d *apitest.Daemon, role account.Role, property ...string) *Browser {
	t.Helper()
	b := New(t, d.Base)
	b.Client.Jar.SetCookies(b.URL, []*http.Cookie{Session(t, d, role, property...)})
	return b
}

// Open goes to a path.
func (b *Browser) Open(path string) *Browser {
	b.t.Helper()
	return b.load(http.MethodGet, path, nil)
}

// Post sends a form that need not be on the page.
func (b *Browser) Post(path string, values url.Values) *Browser {
	b.t.Helper()
	return b.load(http.MethodPost, path, values)
}

func (b *Browser) load(method, path string, values url.Values) *Browser {
	b.t.Helper()
	to, err := b.URL.Parse(path)
	if err != nil {
		b.t.Fatal(err)
	}
	req, _ := http.NewRequestWithContext(b.t.Context(), method, to.String(), strings.NewReader(values.Encode()))
	req.Header.Set("Accept", "text/html")
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := b.Client.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer res.Body.Close()
	if b.Document, err = goquery.NewDocumentFromReader(res.Body); err != nil {
		b.t.Fatal(err)
	}
	b.URL, b.Status = res.Request.URL, res.StatusCode
	if b.Status == http.StatusInternalServerError {
		b.fatal("the page failed")
	}
	for _, fault := range audit(b.Document) {
		b.t.Errorf("%s: %s", b.URL.Path, fault)
	}
	return b
}

// words returns an element's text with its spaces made plain.
func words(s *goquery.Selection) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s.Text(), "\u2060", "")), " ")
}

// Words returns the text of the page's content.
func (b *Browser) Words() string { return words(b.Find("main")) }

func (b *Browser) fatal(format string, args ...any) {
	b.t.Helper()
	b.t.Fatalf("%s (%d): %s\n%s", b.URL.Path, b.Status, fmt.Sprintf(format, args...), b.Words())
}

// Want checks that the page says each of the things.
func (b *Browser) Want(texts ...string) *Browser {
	b.t.Helper()
	for _, text := range texts {
		if !strings.Contains(b.Words(), text) {
			b.fatal("it does not say %q", text)
		}
	}
	return b
}

// WantNot checks that the page says none of the things.
func (b *Browser) WantNot(texts ...string) *Browser {
	b.t.Helper()
	for _, text := range texts {
		if strings.Contains(b.Words(), text) {
			b.fatal("it says %q", text)
		}
	}
	return b
}

// WantStatus checks the status of the last answer.
func (b *Browser) WantStatus(status int) *Browser {
	b.t.Helper()
	if b.Status != status {
		b.fatal("want status %d", status)
	}
	return b
}

// named returns the first element that is called text, or else the first whose name contains it.
func (b *Browser) named(selector, text string) *goquery.Selection {
	b.t.Helper()
	for _, matches := range []func(name, text string) bool{strings.EqualFold, strings.Contains} {
		for _, scope := range []string{"main", "body"} {
			for _, s := range b.Find(scope).Find(selector).EachIter() {
				if matches(s.AttrOr("aria-label", words(s)), text) {
					return s
				}
			}
		}
	}
	b.fatal("there is no %s called %q", selector, text)
	return nil
}

// Follow follows the link with that text.
func (b *Browser) Follow(text string) *Browser {
	b.t.Helper()
	return b.Open(b.named("a", text).AttrOr("href", ""))
}
