package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/webtest"
)

func TestLanguageIsKept(t *testing.T) {
	h := newHome(t)
	h.host.Open("/more").Want("Your profile").Press("हिन्दी").Want("आपकी प्रोफ़ाइल")
	h.host.Open("/nothing").WantStatus(http.StatusNotFound).Want("यहाँ कुछ नहीं है")
	for _, elsewhere := range []string{"//example.com", "/\\example.com", "https://example.com", "/\t/example.com"} {
		h.host.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		res, err := h.host.Client.PostForm(h.Base+"/language", url.Values{"language": {"en"}, "next": {elsewhere}})
		if err != nil || res.Header.Get("Location") != "/" {
			t.Errorf("next=%q led to %q (%v)", elsewhere, res.Header.Get("Location"), err)
		}
	}
}

func TestFormsFromOtherSitesAreRefused(t *testing.T) {
	h := newHome(t)
	req, _ := http.NewRequest(http.MethodPost, h.Base+"/language", strings.NewReader("language=hi"))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Sec-Fetch-Site", "cross-site")
	res, err := h.host.Client.Do(req)
	if err != nil || res.StatusCode != http.StatusForbidden {
		t.Fatal(res.Status, err)
	}
	if policy := res.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the content policy is %q", policy)
	}
	h.host.Open("/more").Want("Your profile")
}

func TestAFormsAddressShowsItsPage(t *testing.T) {
	h := newHome(t)
	stay := "/stays/" + h.bookGuest(h.room, "Asha", 0, 2)
	h.host.Open(stay).Press("Change the stay", "check_out", day(0)).WantStatus(http.StatusUnprocessableEntity)
	h.host.Open(h.host.URL.Path).WantStatus(http.StatusOK).Want("Asha")

	webtest.New(t, h.Base).Post(stay+"/cancel", nil).Want("Sign in").WantNot("Asha")
	webtest.SignIn(t, h.Daemon, account.Host, h.property).Open(stay+"/cancel").Want("Asha", "Confirmed")
	h.WantFree(h.room, 0, "001")
}
