package outbound

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyLoopbackPassesAsLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:80": true, "127.8.9.10:443": true, "[::1]:80": true, "LocalHost:80": true, "[::ffff:127.0.0.1]:80": true,
		"0.0.0.0:80": false, "[::]:80": false, ":80": false, "10.0.0.1:80": false, "192.0.2.1:443": false, "127.0.0.1": false,
		"localhost.invalid:80": false, "127.0.0.1.invalid:80": false,
	} {
		if err := checkLoopback(address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestALoopbackClientFollowsNoRedirectToAnotherName(t *testing.T) {
	var reached int
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached++
		// This name is the same server's, so a fault in the guard would reach nothing else.
		http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "0.0.0.0", 1), http.StatusFound)
	}))
	defer site.Close()
	_, err := New(Options{LoopbackOnly: true}).Get(site.URL)
	if said := Explain(err); reached != 1 || said != "network.demo_only" {
		t.Errorf("after %d requests: %s", reached, said)
	}
}
