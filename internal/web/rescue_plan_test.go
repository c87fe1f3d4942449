package web_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/webtest"
)

func TestPlansAndDeadlines(t *testing.T) {
	h := newHome(t)
	path := "/properties/" + h.property + "/plan"
	operator := webtest.SignIn(t, h.Daemon, account.Operator).Open("/rescues").Follow("Plan and deadlines")
	operator.Press("Save the plan", "host_percent", "0").WantField("host_percent", "0")
	operator.Press("Save the deadlines", "within_day_minutes", "2000000000").WantStatus(http.StatusUnprocessableEntity)
	operator.Press("Save the deadlines", "within_day_minutes", "45").Want("Saved")

	b := h.host.Open(path).Want("standard plan", "45 minutes").Press("Save", "mover", "direct", "host_percent", "60").WantField("mover", "direct")
	b.Press("Save", "host_percent", "10").Want("Only an operator can lower").WantField("host_percent", "10")
	b.WantNot("Go back to the standard plan").Post(path+"/inherit", nil).Want("Only an operator can lower")
	webtest.SignIn(t, h.Daemon, account.Support).Open(path).Want("The guest who booked directly", "The host pays 60%").WantNot("Save")
	operator.Open(path).Press("Go back to the standard plan").WantField("host_percent", "0")

	b.Open("/rescues/settings").WantStatus(http.StatusForbidden)
	b.Post("/rescues/settings/plan", url.Values{"mover": {"later"}, "host_percent": {"100"}}).WantStatus(http.StatusForbidden)
	elsewhere := "/properties/" + h.Host().Property() + "/plan"
	b.Open(elsewhere).WantStatus(http.StatusNotFound).Open(elsewhere + "/statement").WantStatus(http.StatusNotFound)
}

func TestAHostWhoGoesBackToTheStandardPlanKeepsTheirShare(t *testing.T) {
	h := newHome(t)
	h.OK("PUT /v1/properties/"+h.property+"/rescue-plan", body{"mover": "direct", "host_percent": 50})
	b := h.host.Open("/properties/" + h.property + "/plan").Want("Your share stays at 50%").Press("Go back to the standard plan")
	b.WantField("mover", "later").WantField("host_percent", "50").WantNot("Go back to the standard plan")
}

func TestStatement(t *testing.T) {
	d := soldTwice(t)
	d.host.Open(d.path).Press("Record the cost", "amount", "800", "note", "=taxi").Open("/properties/" + d.property + "/plan")
	for typed, listed := range map[[2]string]bool{{"from", ""}: true, {"from", day(0)}: true, {"last", day(0)}: true, {"last", day(-1)}: false} {
		_, action, values := d.host.Form("Download", typed[:]...)
		res, err := d.host.Client.Get(d.Base + action + "?" + values.Encode())
		if err != nil {
			t.Fatal(err)
		}
		csv, _ := io.ReadAll(res.Body)
		res.Body.Close()
		if !strings.Contains(res.Header.Get("Content-Disposition"), "statement.csv") || strings.Contains(string(csv), "800.00,800.00,0.00,'=taxi") != listed {
			t.Errorf("with %v the statement is %s", typed, csv)
		}
	}
	d.host.Press("Download", "from", day(3), "last", day(1)).Want("before the first")
}
