package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/backlog"
	"nightbook/internal/testkit/webtest"
	"nightbook/master/cause"
)

func TestTheNumbersTellACaseAndLeadToItsPrevention(t *testing.T) {
	d := soldTwice(t)
	d.host.Open("/rescues").Follow("Numbers").Want("1 is still open", "By night", "Airbnb 1 case", "Still open 1 case").WantNot("By host", "Nine in ten")
	d.host.Follow("1 is still open").Want("Deodar House")

	d.Wait(2*time.Hour + 50*time.Minute)
	d.OK("POST /v1"+d.path+"/close", body{"outcome": "outside", "sleeps": "Hotel Ridge"})
	d.OK("POST /v1"+d.path+"/ledger", body{"kind": "transport", "amount": 45000})
	d.host.Open("/rescues/numbers").Want("Half within 2 hours 50 minutes", "2 hours to 6 hours 1 case", "Missed 1 case", "Borne by the host (INR) ₹450")
	if bars := d.host.Find("#by-night rect").Length(); bars != 1 {
		t.Errorf("the chart has %d bars", bars)
	}
	d.host.Follow("starting at Deodar House").WantStatus(http.StatusOK).Want("Deodar House")
	d.neighbour.Open("/rescues/numbers").Want("No double booking").WantNot("Deodar House", "450")
	d.neighbour.Open("/rescues/numbers?account=" + d.Get("/v1/properties/"+d.property).Str("account")).WantStatus(http.StatusNotFound)
}

func TestTheNumbersTakeAnyRangeOfNights(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open("/rescues/numbers").WantField("from", apitest.Day(-30)).WantField("last", apitest.Day(30))
	b.Press("Show", "from", apitest.Day(5)).Want("No double booking")
	b.Press("Show", "from", apitest.Day(4), "last", apitest.Day(4)).Want("By night", "1 case")
	b.Press("Show", "from", apitest.Day(5)).Want("cannot be before the first").WantNot("No double booking", "Download")
	b.Press("Show", "from", "", "last", apitest.Day(200)).Want("By week")
	b.Press("Show", "from", apitest.Day(-900)).Want("By month")
	b.Press("Show", "from", "2000-01-01", "last", "2999-12-31").Want("By year")
	b.Open("/rescues/numbers.csv?from=soon").Want("Numbers").WantNot("By night")
	b.Follow("Past year").Want("No double booking").Follow("To come").Want("1 case")
}

func TestSupportNarrowsTheNumbersToAHost(t *testing.T) {
	d := backlog.Start(t, 20)
	b := webtest.SignIn(t, d.Daemon, account.Support).Open("/rescues/numbers").Follow("All").Want("Double bookings 820", "By host", "The CSV has 5 more")
	b.Follow("Host 1").Want("Double bookings 41", "By property", "House 1").WantField("from", "")
	b.Press("Show", "from", "2020-01-01").Want("Double bookings 41")
	b.Follow("Show every host").Want("Double bookings 820")
	sheet := home{Daemon: d.Daemon, host: b}.csvAt(t, b.Find("a:contains(CSV)").AttrOr("href", ""))
	if strings.Count(sheet, "\nhost,") != 20 || !strings.Contains(sheet, "site,Booking.com,booking,") {
		t.Errorf("the download is:\n%s", sheet)
	}
}

func TestAFigureLeadsToItsOwnCases(t *testing.T) {
	d := backlog.Start(t, 4)
	b := webtest.SignIn(t, d.Daemon, account.Support).Open("/rescues/numbers").Follow("Past year").Follow("Host 2")
	rows := b.Find("#by-cause li, #by-site li, #by-place li, #by-night tbody tr")
	if rows.Length() < 4 {
		t.Fatalf("there are %d figures", rows.Length())
	}
	for _, row := range rows.EachIter() {
		figure := row.Find("b, td").Text()
		b.Open(row.Find("a").AttrOr("href", "")).Want("are listed too").Press("Search")
		if listed := b.Find("#cases li").Length(); !strings.HasPrefix(figure, fmt.Sprint(listed, " case")) {
			t.Errorf("%s lists %d, for %s", b.URL, listed, figure)
		}
	}
}

func TestEveryCauseLeadsToAPageThatHostAndSupportCanOpen(t *testing.T) {
	d := soldTwice(t)
	for _, c := range cause.All() {
		// Each takes a story of its own to come about, and a stored one cannot otherwise be changed.
		if _, err := d.Pool.Exec(t.Context(), fmt.Sprintf(`SET LOCAL session_replication_role = replica; UPDATE cases SET cause = '%s'`, c)); err != nil {
			t.Fatal(err)
		}
		for _, b := range []*webtest.Browser{d.host, d.support} {
			path := b.Open("/rescues/numbers").Find("#by-cause small a").AttrOr("href", "/")
			if b.Open(path).WantStatus(http.StatusOK); strings.HasSuffix(path, "/") {
				t.Errorf("%s leads to %s", c, path)
			}
		}
	}
}
