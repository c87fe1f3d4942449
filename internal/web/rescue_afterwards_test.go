package web_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestTodayKeepsAReasonApartFromWhoHasTheCase(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Offer Loft").Open("/today").Want("has the case")
	if got := p.host.Find(`p:contains("Burst")`).Text(); got != "Burst <b>pipe</b>" {
		t.Errorf("the reason reads %q", got)
	}
}

func TestARefundedGuestsLinkSaysSo(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Offer Loft")
	link := p.guestLink()
	p.OK("POST /v1"+p.path+"/close", body{"outcome": "refunded", "amount": 1260000})
	guest := webtest.New(t, p.Base).Open(link).Want("refund", "₹12,600").WantNot("new offer")
	apitest.NewClient(t, "", "").Get(link).Is("refund.amount", 1260000).Is("refund.nights.0", apitest.Day(0))
	p.OK("POST /v1"+p.path+"/undo", nil)
	guest.Open(link).WantNot("refund")
}

func TestAMovedGuestsFirstStayLeadsToItsCase(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Record how it ended", "sleeps", "Hotel Pine")
	p.host.Open(p.stay).Follow("See the case").Want("Where the guest sleeps: Hotel Pine")
}
