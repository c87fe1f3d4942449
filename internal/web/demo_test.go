package web_test

import (
	"net/http"
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestARealInstallationHasNoDemoPages(t *testing.T) {
	b := webtest.New(t, apitest.Start(t).Base)
	for _, path := range []string{"/demo", "/demo/as/operator"} {
		if b.Open(path).WantStatus(http.StatusNotFound).Find(".demo-banner").Length() > 0 {
			t.Errorf("%s has the demo's banner", path)
		}
	}
}
