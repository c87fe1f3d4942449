package web_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// joins has somebody invited, and returns their browser and the path of their page.
func (h home) joins(t *testing.T, inviter *webtest.Browser, name string, more ...string) (*webtest.Browser, string) {
	t.Helper()
	link := shownOnce(inviter.Open("/people/new").Press("Make the invitation", append(more, "name", name, "email", name+"@example.com")...))
	b := webtest.New(t, h.Base).Open(link).Press("Save and sign in", "password", password)
	return b, "/people/" + h.Get("/v1/people?search=" + name + "@").Items(1)[0].ID()
}

func (h home) token(b *webtest.Browser, name string, more ...string) apitest.Client {
	return h.As(shownOnce(b.Open("/tokens/new").Press("Make a token", append(more, "name", name)...)))
}

func TestOnlyAHandoverOrAnOperatorReplacesTheOwner(t *testing.T) {
	h := newHome(t)
	owner := "/people/" + h.Get("/v1/people").Items(1)[0].Is("owner", true).ID()
	bhim, bhimsPage := h.joins(t, h.host, "bhim")
	bhim.Open(owner).Want("owns this account").WantNot("Remove", "Hand over", "new invitation")
	for _, path := range []string{owner + "/remove", owner + "/link", bhimsPage + "/make-owner"} {
		bhim.Post(path, nil).Want("owner")
	}
	for _, script := range []apitest.Client{h.token(bhim, "His"), h.token(h.host, "Hers")} {
		script.Do("DELETE /v1"+owner, nil).Want(http.StatusForbidden)
		script.Do("POST /v1"+owner+"/link", nil).Want(http.StatusForbidden)
		script.Do("POST /v1"+bhimsPage+"/make-owner", nil).Want(http.StatusForbidden)
	}
	bhim.Open("/leave").Want("Only The host").WantNot("Show what to block").Post(bhim.URL.Path, map[string][]string{"leaving": {"true"}})
	h.host.Open("/leave").Want("Show what to block")
	h.Get("/v1"+owner).Is("owner", true)

	h.host.Open(bhimsPage).Press("Make bhim the owner").Want("bhim now owns").WantNot("Remove bhim")
	bhim.Open(owner).Press("Remove The host").Want("has been removed")

	_, chand := h.joins(t, bhim, "chand")
	operator := webtest.SignIn(t, h.Daemon, account.Operator)
	operator.Open(bhimsPage).Want("will have no owner").Press("Remove bhim")
	operator.Open("/accounts/" + h.Get("/v1"+chand).Is("owner", false).Str("account")).Want("has no owner")
	h.OK("POST /v1"+chand+"/make-owner", nil).Is("owner", true)
	h.OK("PATCH /v1"+chand, body{"role": "support"}).Is("owner", false)
	operator.Open(operator.URL.Path).WantNot("chand")
}

func TestAHouseholdsHelperDoesNotOwnItsAccount(t *testing.T) {
	h := home{Daemon: apitest.Start(t)}
	link, _ := h.App.SetupLink(t.Context())
	asha := webtest.New(t, h.Base).Open(link.URL).Press("Set up and continue", "name", "Asha", "email", "asha@example.com", "password", password)
	bhim, page := h.joins(t, asha, "bhim")
	h.Get("/v1"+page).Is("owner", false)
	bhim.Open("/accounts").Want("Asha, an operator, owns this account")
}

func TestAllThatAPersonMadeEndsWithThem(t *testing.T) {
	h := newHome(t)
	bhim, page := h.joins(t, h.host, "bhim")
	website, first := h.token(h.host, "Our website"), h.token(bhim, "Script")
	me := first.Get("/v1/me").Is("made_by.name", "bhim")
	second := h.As(first.Create("/v1/accounts/"+me.Str("account")+"/tokens", body{"name": "Its child"}).Str("token"))
	second.OK("DELETE /v1/tokens/"+me.ID(), nil)
	invitation := second.Create("/v1/people", body{"name": "Bhim again", "email": "again@example.com", "role": "host"}).Str("link")
	hook, partner := apitest.NewReceiver(t), second.Partner(h.property, nil)
	hook.Trust(second.Create("/v1/destinations", body{"kind": "webhook", "url": hook.URL, "bookings": true}).Str("secret"))

	h.host.Open("/tokens").Want("Made by The host", "Made by bhim, with the token “Script”")
	h.host.Open("/alerts").Want("Made by bhim, with the token “Its child”")
	h.host.Open(page).Want("The token “Its child”", "Alerts to 127.0.0.1", "The invitation of Bhim again", "could be sold twice").
		WantNot("Our website").Press("Remove bhim")

	second.Do("GET /v1/stays", nil).Want(http.StatusUnauthorized)
	partner.Put("a", 1, "confirmed", h.room, 2, 3).Want(http.StatusUnauthorized)
	webtest.New(t, h.Base).Open(invitation).WantStatus(http.StatusGone)
	website.Get("/v1/people").Items(1)
	website.Book(h.room, 2, 4)
	h.RunJobs()
	if got := hook.Take(); len(got) > 0 {
		t.Errorf("his webhook still gets %v", got)
	}
	h.host.Open("/today").Want("cannot send us its bookings")
	website.OK("POST "+partner.Path+"/rotate", nil)
	h.host.Open("/today").WantNot("cannot send us its bookings")
}

func TestADemotedOperatorsTokensEnd(t *testing.T) {
	h := newHome(t)
	chand, page := h.joins(t, webtest.SignIn(t, h.Daemon, account.Operator), "chand", "role", "operator")
	script := h.token(chand, "Script", "role", "operator")
	script.Create("/v1/destinations", body{"kind": "webhook", "url": apitest.NewReceiver(t).URL})
	h.OK("PATCH /v1"+page, body{"role": "host", "account": h.Get("/v1/properties/" + h.property).Str("account")})
	script.Do("GET /v1/me", nil).Want(http.StatusUnauthorized)
	h.Get("/v1/destinations").Items(0)
}

func TestAnAppsPushesEndWithItsLastToken(t *testing.T) {
	h := newHome(t)
	old, fresh := h.Create("/v1/tokens", body{"role": "seller", "name": "hills"}), h.Create("/v1/tokens", body{"role": "seller", "name": "hills"})
	hook := apitest.NewReceiver(t)
	hook.Trust(h.As(old.Str("token")).Create("/v1/subscriptions", body{"callback_url": hook.URL}).Str("secret"))
	h.Create("/v1/subscriptions", body{"app": "tokenless", "callback_url": apitest.NewReceiver(t).URL})
	for i, token := range []string{old.ID(), fresh.ID()} {
		h.OK("DELETE /v1/tokens/"+token, nil)
		h.Book(h.room, i, i+1)
		h.RunJobs()
		h.Pass(10*time.Second, 2*time.Second)
		if pushed := len(hook.Take()) > 0; pushed != (i == 0) {
			t.Errorf("with %d tokens revoked, pushed is %t", i+1, pushed)
		}
	}
	webtest.SignIn(t, h.Daemon, account.Operator).Open("/subscriptions").Want("tokenless", "has no token").WantNot("hills")
}
