package notify_test

import (
	"bytes"
	"errors"
	"io"
	"mime/quotedprintable"
	"net/mail"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
)

func TestInvitationsAndResetsArriveByMail(t *testing.T) {
	server := newMailServer(t)
	d, ctx := apitest.Start(t, server.settings("p%40ss")), t.Context()
	receive := func(words, path string) (token string) {
		t.Helper()
		if d.RunJobs(); len(server.inbox) != 1 {
			t.Fatalf("%d mails came", len(server.inbox))
		}
		m, err := mail.ReadMessage(bytes.NewReader(<-server.inbox))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(quotedprintable.NewReader(m.Body))
		link := regexp.MustCompile(d.Base + path + `(\w+)`).FindSubmatch(text)
		if link == nil || !bytes.Contains(text, []byte(words)) || m.Header.Get("To") != "<asha@example.com>" {
			t.Fatalf("%v\n%s", m.Header, text)
		}
		return string(link[1])
	}
	d.Create("/v1/people", body{"name": "Asha", "email": "asha@example.com", "role": "support"}).Is("mailed", true)
	if _, err := d.App.UseLink(ctx, account.Visitor{}, receive("invited", "/join/"), "tea on the roof", account.Person{}); err != nil {
		t.Fatal(err)
	}

	for _, email := range []string{"asha@example.com", "nobody@example.com"} {
		for i := range 4 {
			err := d.App.AskReset(ctx, account.Visitor{}, email, "hi")
			if _, throttled := errors.AsType[*account.Throttled](err); throttled != (i == 3) || !throttled && err != nil {
				t.Errorf("%s, try %d: %v", email, i, err)
			}
		}
	}
	server.down.Store(true)
	d.Wait(2 * time.Second)
	d.RunJobs()
	server.down.Store(false)
	d.Wait(time.Minute)
	token := receive("नया पासवर्ड", "/reset/")
	if p, err := d.App.ReadLink(ctx, token); p.Name != "Asha" || strings.Contains(d.Log(), token) {
		t.Errorf("the link is %v's, %v; or it was logged", p, err)
	}
	d.Wait(time.Hour)
	d.RunJobs()
	if _, err := d.App.ReadLink(ctx, token); !errors.Is(err, account.ErrDeadLink) || len(server.inbox) != 0 {
		t.Errorf("an hour later: %v, and %d more mails", err, len(server.inbox))
	}

	host := d.Host()
	for i := range 11 {
		host.Create("/v1/people", body{"name": "x", "email": string(rune('a'+i)) + "@example.com", "role": "host"}).Is("mailed", i < 10)
	}
}
