package web_test

import (
	"net/http"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestDisconnectingAsksAboutANewSaleAndSaysWhatIsLeftToDo(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb")
	h.Book(h.room, 10, 12)
	h.host.Open(strings.TrimPrefix(site.Path, "/v1") + "/delete")
	site.Show(apitest.Reserved(2, 4, "HMAAAA1111"))
	h.host.Press("Disconnect").Want("It has 1 stay to come")
	site.Answer(http.StatusNotFound, "")
	if page := h.host.Press("Disconnect", "stays", "keep"); !strings.Contains(page.Text(), "We could not read Airbnb one last time") {
		t.Error("no notice:", page.Words())
	}
	h.host.Open("/today").Want("Check Airbnb for its latest bookings", "Close nights on Airbnb")
	h.WantFree(h.room, 2, "001")
}
