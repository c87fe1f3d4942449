package explain_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestNewDatesOfAStayInACaseByHandAreALine(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	stay := d.Book(room, 0, 3)
	path := "/v1/rescues/" + d.Create("/v1/rescues", body{"stay": stay, "reason": "No water"}).ID()
	d.Wait(24 * time.Hour)
	d.Book(room, 20, 21) // A night that has passed is no new date.
	d.OK("PATCH /v1/stays/"+stay, apitest.Dates(0, 5))
	d.Book(room, 22, 23)
	d.OK("PATCH /v1/stays/"+stay, apitest.Dates(0, 3))
	wantActions(t, d, path, "first_seen opened opened_by_hand stay_redated stay_redated")
	lines(d, path, "stay_redated")[0].Has("text", "other dates").Has("detail", apitest.Day(0))
}

func TestNewDatesOfAStayThatStillClashesAreALine(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	d.Book(room, 9, 14)
	site.Sell(apitest.Reserved(9, 10, "HMAAAA1111"))
	site.Sell(apitest.Reserved(9, 12, "HMAAAA1111"))
	if got := lines(d, onlyCase(d), "stay_redated"); len(got) != 1 {
		t.Errorf("the lines are %v", got)
	}
}
