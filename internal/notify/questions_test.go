package notify_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func (r *receiver) wantOne(text string, urgent bool) {
	r.t.Helper()
	got := r.take()
	if len(got) != 1 || !strings.Contains(string(got[0].body), text) || strings.Contains(string(got[0].body), `"urgent":true`) != urgent {
		r.t.Fatalf("want one message with %q, urgent: %t; got %+v", text, urgent, got)
	}
}

func TestAQuestionWakesTheHostOnceANightIsWithinAWeek(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	own, site := listen(t, host), host.Connect(host.Room(host.Property()), "booking")
	site.WantFeed()
	site.Sell(apitest.Closed(8, 540))
	after(d, time.Minute)
	own.wantOne("long_closure.opened", false)
	after(d, 10*time.Hour)
	site.WantFeed()
	own.want()
	after(d, time.Hour) // Past midnight.
	own.wantOne("question_due.opened", true)
	host.OK("POST /v1/alerts/"+host.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "block"})
	after(d, time.Minute)
	own.want()
}

func TestAQuestionAboutNearNightsIsUrgentAtOnce(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	own := listen(t, host)
	host.Connect(host.Room(host.Property()), "booking").Sell(apitest.Closed(3, 540))
	after(d, time.Minute)
	own.wantOne("long_closure.opened", true)
}
