package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestTodayIsNeverCalmWhileALinkIsFailing(t *testing.T) {
	const calm, stopped = "Nothing needs you", "Sales through booking apps have stopped"
	broken := apitest.Event(strings.Replace(string(apitest.Blocked(8, 9)), "DATE:2027", "DATE:x", 1))
	for row, spoil := range map[string]func(*apitest.Site){
		"Airbnb: Cannot be read":    func(s *apitest.Site) { s.Answer(http.StatusNotFound, "") },
		"Airbnb: Read only in part": func(s *apitest.Site) { s.Show(broken) },
	} {
		t.Run(row, func(t *testing.T) {
			h := newHome(t)
			site := h.Connect(h.room, "airbnb")
			spoil(site)
			h.Pass(5*time.Minute, 5*time.Minute)
			h.host.Open("/today").Want(row).WantNot(calm, stopped)
			h.Pass(25*time.Minute, 5*time.Minute)
			h.RunJobs()
			h.host.Open("/today").Want(stopped).WantNot(calm, row).Press("Dismiss").Want(row, stopped).WantNot(calm).Follow("See the connection")
			site.Sell()
			h.host.Open("/today").Want(calm)
		})
	}
}

func TestAHostIsWarnedOfNightsThatAirbnbCannotShow(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb")
	h.host.Open(strings.TrimPrefix(site.Path, "/v1")).Want("Airbnb shows its guests only 365 days ahead")
	h.host.Post("/properties/"+h.property+"/book", map[string][]string{"room": {h.room}, "check_in": {day(400)}, "check_out": {day(401)}})
	if !strings.Contains(h.host.Text(), "We cannot see guests that far ahead on Airbnb") {
		t.Error("no warning:", h.host.Words())
	}
	h.WantFree(h.room, 400, "0")
}
