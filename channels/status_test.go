package channels_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestEveryPlaceGivesTheSameAnswerAboutAConnection(t *testing.T) {
	working := func(d *apitest.Daemon, property string) *apitest.Site {
		site := d.Connect(d.Room(property), "airbnb")
		site.WantFeed()
		return site
	}
	for _, c := range []struct {
		condition       channels.Condition
		status, badge   string
		failing, paused int
		prepare         func(d *apitest.Daemon, property string) (path string)
	}{
		{channels.Working, "ok", "Working", 0, 0, func(d *apitest.Daemon, property string) string { return working(d, property).Path }},
		{channels.Late, "ok", "Our reading is late", 0, 0, func(d *apitest.Daemon, property string) string {
			site := working(d, property)
			d.Wait(time.Hour)
			return site.Path
		}},
		{channels.NotFetching, "ok", "Not fetching", 0, 0, func(d *apitest.Daemon, property string) string {
			site := working(d, property)
			d.OK("POST "+site.Path+"/rotate", nil)
			return site.Path
		}},
		{channels.PartlyRead, "failing", "Read only in part", 1, 0, func(d *apitest.Daemon, property string) string {
			site := working(d, property)
			good := apitest.Calendar("airbnb", apitest.Reserved(1, 2, "HMAAAA0000"))
			site.Answer(http.StatusOK, strings.Replace(good, "END:VCALENDAR", "BEGIN:VEVENT\r\nDTSTART:soon\r\nEND:VEVENT\r\nEND:VCALENDAR", 1))
			d.OK("POST "+site.Path+"/sync", nil)
			return site.Path
		}},
		{channels.Unreadable, "failing", "Cannot be read", 1, 0, func(d *apitest.Daemon, property string) string {
			site := working(d, property)
			site.Answer(http.StatusNotFound, "")
			d.OK("POST "+site.Path+"/sync", nil)
			return site.Path
		}},
		{channels.NotSending, "failing", "Not getting through", 1, 0, func(d *apitest.Daemon, property string) string {
			d.Room(property)
			partner := d.Partner(property, nil)
			partner.Fail(http.StatusInternalServerError)
			d.PushDue()
			return partner.Path
		}},
		{channels.Paused, "paused", "Paused", 1, 1, func(d *apitest.Daemon, property string) string {
			d.Room(property)
			partner := d.Partner(property, nil)
			partner.Fail(http.StatusGone)
			d.PushDue()
			return partner.Path
		}},
	} {
		t.Run(string(c.condition), func(t *testing.T) {
			d := apitest.Start(t)
			property := d.Property()
			path := c.prepare(d, property)
			d.Get("/v1/health/connections").Items(1)[0].Is("condition", c.condition)
			d.Get(path).Is("status", c.status)
			d.Get("/v1/connections?failing=true").Items(c.failing)
			webtest.SignIn(t, d, account.Host, property).Open("/properties/" + property + "/connections").Want(c.badge)
			backlog, err := channels.GetBacklog(t.Context(), d.Pool, d.Settings.PollEvery)
			if err != nil || backlog.Failing != c.failing || backlog.Paused != c.paused {
				t.Errorf("%d are failing and %d paused, want %d and %d: %v", backlog.Failing, backlog.Paused, c.failing, c.paused, err)
			}
		})
	}
}
