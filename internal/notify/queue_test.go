package notify_test

import (
	"mime"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

const testSubject = "A test from nightbook"

func tryOut(c apitest.Client, destination body) apitest.Reply {
	created := c.Create("/v1/destinations", destination)
	c.OK("POST /v1/destinations/"+created.ID()+"/test", nil).Is("waiting", 1)
	return created
}

func TestAWebhookIsSignedRetriedAndPruned(t *testing.T) {
	d := apitest.Start(t)
	r := newReceiver(t)
	r.answer(http.StatusServiceUnavailable)
	verifier, err := webhooks.NewWebhook(tryOut(d.Client, body{"kind": "webhook", "url": r.url}).Str("secret"))
	if err != nil {
		t.Fatal(err)
	}
	d.RunJobs()
	after(d, 5*time.Second) // Too soon to try again.
	d.Get("/v1/destinations").Items(1)[0].Is("failures", 1).Has("last_error", "HTTP 503").Is("secret", "")
	r.answer(http.StatusOK)
	after(d, 5*time.Second)
	after(d, 25*time.Hour)
	got := r.take()
	if len(got) != 2 || got[0].header.Get("Webhook-Id") != got[1].header.Get("Webhook-Id") {
		t.Fatalf("want two attempts with one id, got %v", got)
	}
	if err := verifier.Verify(got[1].body, got[1].header); err != nil {
		t.Error(err)
	}
	var kept int
	if err := d.Pool.QueryRow(t.Context(), `SELECT count(*) FROM deliveries`).Scan(&kept); err != nil || kept != 0 {
		t.Errorf("%d messages are kept: %v", kept, err)
	}
}

func TestNtfyGetsTextAsTextAndItsSecretsStayHidden(t *testing.T) {
	d := apitest.Start(t)
	r := newReceiver(t)
	r.answer(http.StatusForbidden)
	d.Create("/v1/destinations", body{"kind": "ntfy", "url": r.url, "token": "tk_s3cret"})
	clash(d.Client, "छत =?utf-8?q?x?=")
	d.RunJobs()
	got := r.take()[0]
	title, _ := new(mime.WordDecoder).DecodeHeader(got.header.Get("Title"))
	if title != "Double booking: Deodar House, छत = ?utf-8?q?x?=" || got.header.Get("Authorization") != "Bearer tk_s3cret" ||
		got.header.Get("Priority") != "urgent" || !strings.Contains(string(got.body), "1\u00a0Mar, 1:30\u00a0pm IST") {
		t.Errorf("got %q, %v, %s", title, got.header, got.body)
	}
	var stored string
	err := d.Pool.QueryRow(t.Context(), `SELECT d::text || encode(target || credential, 'escape') FROM destinations d`).Scan(&stored)
	if visible := stored + d.Log() + string(d.Get("/v1/destinations").Raw); err != nil || strings.Contains(visible, "s3cret") {
		t.Errorf("a secret is in the clear (%v): %s", err, visible)
	}
}

func TestAHungDestinationDelaysNoOther(t *testing.T) {
	d := apitest.Start(t)
	reached := make(chan struct{})
	healthy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { close(reached) }))
	defer healthy.Close()
	id := d.Create("/v1/destinations", body{"kind": "webhook", "url": healthy.URL}).ID()
	hung := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		d.Do("POST /v1/destinations/"+id+"/test", nil)
		select {
		case <-reached:
		case <-time.After(10 * time.Second):
			t.Error("a message waited for another destination")
		}
	}))
	defer hung.Close()
	tryOut(d.Client, body{"kind": "webhook", "url": hung.URL})
	d.RunJobs()
}

func TestADeadDaemonsLeaseRunsOut(t *testing.T) {
	d := apitest.Start(t)
	r := newReceiver(t)
	tryOut(d.Client, body{"kind": "webhook", "url": r.url})
	if _, err := d.Pool.Exec(t.Context(), `UPDATE destinations SET lease = 1, leased_until = nightbook_now() + '1m'`); err != nil {
		t.Fatal(err)
	}
	d.RunJobs()
	r.want()
	after(d, time.Minute)
	r.want(testSubject)
}

func TestARefusedMessageIsGivenUp(t *testing.T) {
	d := apitest.Start(t)
	r := newReceiver(t)
	r.answer(http.StatusBadRequest)
	tryOut(d.Client, body{"kind": "webhook", "url": r.url})
	for range 5 {
		after(d, 5*time.Minute)
	}
	r.want(testSubject, testSubject, testSubject)
}

func TestAWebhookThatIsGoneIsStoppedUntilATest(t *testing.T) {
	d := apitest.Start(t)
	r := newReceiver(t)
	r.answer(http.StatusGone)
	id := tryOut(d.Client, body{"kind": "webhook", "url": r.url, "bookings": true}).ID()
	d.RunJobs()
	r.want(testSubject)
	clash(d.Client, "Attic")
	for range 3 {
		after(d, 2*time.Hour)
	}
	r.want()
	d.Get("/v1/destinations").Items(1)[0].Is("waiting", 0).Has("stopped", "2027-03-01").Has("last_error", "HTTP 410")

	r.answer(http.StatusOK)
	webtest.SignIn(t, d, account.Operator).Open("/alerts").Want("Stopped 6 hours ago").WantNot("keep trying").Press("Send a test")
	after(d, time.Minute)
	r.want(testSubject, "Double booking: Deodar House, Attic", "Double booking overdue: Deodar House, Attic")
	d.OK("DELETE /v1/destinations/"+id, nil).Is("stopped", "")
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.AllowNetworks = nil })
	r := newReceiver(t)
	id := tryOut(d.Client, body{"kind": "webhook", "url": r.url}).ID()
	d.RunJobs()
	r.want()
	d.OK("DELETE /v1/destinations/"+id, nil).Has("last_error", "private network")
	d.Get("/v1/destinations").Items(0)
}

func TestBadDestinationsAreExplained(t *testing.T) {
	d := apitest.Start(t)
	url := newReceiver(t).url
	for want, destination := range map[string]body{
		"smtp_url":         {"kind": "email", "address": "host@example.com"},
		"one mail address": {"kind": "email", "address": "host@example.com\r\nBcc: other@example.com"},
		"whole address":    {"kind": "webhook", "url": "hooks"},
		"topic":            {"kind": "ntfy", "url": strings.TrimSuffix(url, "s3cret-topic")},
		"no spaces":        {"kind": "ntfy", "url": url, "token": "a\nb"},
		"only for ntfy":    {"kind": "webhook", "url": url, "token": "t"},
	} {
		if reply := d.Do("POST /v1/destinations", destination).Want(422); !strings.Contains(string(reply.Raw), want) {
			t.Errorf("want %q in %s", want, reply.Raw)
		}
	}
	d.Do("POST /v1/destinations", body{"kind": "webhook", "url": url, "account": "nobody"}).Want(404)
	installations := d.Create("/v1/destinations", body{"kind": "webhook", "url": url}).ID()
	d.Host().Do("DELETE /v1/destinations/"+installations, nil).Want(404)
}
