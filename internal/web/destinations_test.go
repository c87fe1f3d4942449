package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestAlertSettings(t *testing.T) {
	h := newHome(t)
	var status atomic.Int32
	status.Store(http.StatusForbidden)
	heard := make(chan string, 10)
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		heard <- string(text) + r.Header.Get("Click")
		w.WriteHeader(int(status.Load()))
	}))
	t.Cleanup(ntfy.Close)
	wantHeard := func(words, page string) {
		t.Helper()
		h.Wait(2 * time.Second)
		h.RunJobs()
		if len(heard) == 0 {
			t.Fatal("nothing was sent")
		}
		if got := <-heard; !strings.Contains(got, words) || !strings.HasSuffix(got, h.Base+page+"\n"+h.Base+page) {
			t.Errorf("got %q, want %q and a link to %s", got, words, page)
		}
	}

	b := h.host.Open("/alerts").Want("Nobody is told yet", "gives it a mail server").Press("हिन्दी").Follow("ntfy")
	b.Press("जोड़ें", "url", ntfy.URL).WantStatus(422).Press("जोड़ें", "url", ntfy.URL+"/s3cret").Press("English").Want("Nothing has been sent yet", "Hindi").WantNot("s3cret")
	b.Press("Send a test").Want("Sending…")
	wantHeard("सूचनाएँ आपको यहीं मिलेंगी", "/alerts")
	status.Store(http.StatusOK)
	b.Open("/alerts").Want("Not delivered", "HTTP 403").Press("Send a test")
	wantHeard("सूचनाएँ", "/alerts")
	b.Open("/alerts").Want("Delivered just now")

	h.Book(h.room, 0, 2)
	h.Connect(h.room, "airbnb", apitest.Reserved(1, 3, "HMAAAA1111"))
	wantHeard("मेहमान ज़्यादा हैं", "/rescues/"+h.Cases(1)[0].ID())

	_, remove, form := b.Form("Stop sending here")
	webtest.SignIn(t, h.Daemon, account.Host, h.Host().Property()).Post(remove, form).Want("no such").WantNot("127.0.0.1")
	h.browser(t, account.Support).Open("/alerts").Want("Nobody is told yet").WantNot("127.0.0.1")
	b.Post(remove, form).Want("Nobody is told yet")
	b.Open("/destinations/new?kind=email").Press("Add").Want("no mail server")

	operator := h.browser(t, account.Operator).Open("/alerts").Follow("Webhook").Press("Add", "url", ntfy.URL, "account", "")
	if !strings.HasPrefix(copyable(operator, 0), "whsec_") {
		t.Error("no secret is shown")
	}
	operator.Follow("I have copied it").Want("Support, for all properties")
}
