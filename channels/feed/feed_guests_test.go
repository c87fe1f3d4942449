package feed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const leela = `Phone: +91 98123 45670\nEmail: leela@example.org\nAdults: 3\nChildren: 1`

func entry(from, to int, uid, summary, note string) apitest.Event {
	compact := func(n int) string { return strings.ReplaceAll(day(n), "-", "") }
	return apitest.Event(fmt.Sprintf("BEGIN:VEVENT\r\nUID:%s\r\nDTSTART:%s\r\nDTEND:%s\r\nSUMMARY:%s\r\nDESCRIPTION:%s\r\nEND:VEVENT\r\n",
		uid, compact(from), compact(to), summary, note))
}

// managed is a guest as Hospitable writes one.
func managed(from, to int, code, note string) apitest.Event {
	return entry(from, to, code+"@reservations.hospitable.com", "Leela Menon ("+code+")", note)
}

// withDigits is a guest as Airbnb writes one, with the end of their phone.
func withDigits(from, to int, code string) apitest.Event {
	return entry(from, to, "r-"+code, "Reserved",
		`Reservation URL: https://www.airbnb.com/hosting/reservations/details/`+code+`\nPhone Number (Last 4 Digits): 5670`)
}

func sql(t *testing.T, d *apitest.Daemon, statement string) {
	t.Helper()
	if _, err := d.Pool.Exec(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

func sqlText(t *testing.T, d *apitest.Daemon, query string) (text string) {
	t.Helper()
	if err := d.Pool.QueryRow(t.Context(), query).Scan(&text); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAFeedsDetailsFollowItButNeverOverwriteAPersons(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "hospitable", managed(5, 8, "HMLEELA001", leela))
	path := "/v1/stays/" + site.Stays(1)[0].Is("kind", "booking").Is("code", "HMLEELA001").Is("guest.name", "Leela Menon").
		Is("guest.phone", "+91 98123 45670").Is("guest.email", "leela@example.org").Is("guest.party", 4).ID()

	d.OK("PATCH "+path, body{"guest": body{"name": "Leela Menon", "phone": "98000 11111", "party": 4, "email": ""}})
	site.Sell(managed(5, 8, "HMLEELA001", `Phone: +91 98123 00000\nEmail: leela@example.org\nAdults: 2`))
	d.Get(path).Is("guest.phone", "98000 11111").Is("guest.party", 2).Is("guest.email", "")

	site.Sell(managed(5, 9, "HMLEELA001", `Email: two words@example.org\nAdults: none`))
	d.Get(path).Is("check_out", day(9)).Is("guest.party", 2).Is("guest.email", "")

	other := d.Connect(room, "booking")
	if ours := string(d.Get(other.FeedURL).Raw) + d.Log(); strings.Contains(ours, "Leela") || strings.Contains(ours, "98123") {
		t.Errorf("the guest is in our feed or the log: %s", ours)
	}
}

func TestTheEndOfAPhoneIsNoNumberAndGivesWayToOne(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	stay := d.Connect(room, "airbnb", withDigits(5, 8, "HMLEELA001")).Stays(1)[0].Is("phone_ending", "5670").Is("guest.phone", "")
	d.OK("PATCH /v1/stays/"+stay.ID(), body{"guest": body{"phone": "98123 45670"}}).Is("phone_ending", "")
}

func TestANewNameWithNoCodeDoesNotInheritAPhone(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "hostaway", entry(5, 8, "w1", "Leela - by Hostaway", "Phone: 09812345670"))
	site.Sell(entry(5, 8, "w2", "Tenzin - by Hostaway", ""))
	site.Stays(1)[0].Is("guest.name", "Tenzin").Is("guest.phone", "")
}

func TestAFeedsDetailsDoNotDelayAReplacement(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "hospitable", managed(5, 8, "HMLEELA001", leela))
	site.Sell(managed(5, 8, "HMOTHER001", ""))
	site.Stays(1)[0].Is("code", "HMOTHER001").Is("guest.phone", "")
}

func TestStaysFromAnEarlierReleaseGainTheirDetailsAndThenCostNoWrite(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "hospitable", managed(5, 8, "HMLEELA001", leela))
	sql(t, d, `UPDATE stays SET guest_name = '', guest_phone = '', guest_email = '', guest_party = 0, from_feed = '{}'`)
	site.Sync()
	site.Stays(1)[0].Is("guest.phone", "+91 98123 45670")

	const versions = `SELECT concat(s.xmin, ' ', f.xmin, ' ', p.version) FROM stays s, feeds f, properties p`
	site.Sync()
	was := sqlText(t, d, versions)
	site.Sync()
	if now := sqlText(t, d, versions); now != was {
		t.Errorf("an unchanged feed moved the rows from %s to %s", was, now)
	}
}

func TestNothingOfAFeedNamesAGuestAfterErasure(t *testing.T) {
	d := withTwoRooms(t)
	serve := func(site *apitest.Site, tag string, events ...apitest.Event) {
		site.Serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", tag)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(apitest.Calendar("hospitable", events...)))
		})
		site.Sync()
	}
	guest := managed(1, 3, "HMLEELA001", leela)
	keepsThePast, dies := d.Connect(d.a, "hospitable"), d.Connect(d.b, "hospitable")
	serve(keepsThePast, `"1"`, guest)
	serve(dies, `"1"`, guest)
	dies.Answer(http.StatusNotFound, "")
	d.Book(d.a, 300, 302)
	d.Wait(170 * 24 * time.Hour)
	serve(keepsThePast, `"2"`, guest, entry(300, 302, "t@reservations.hospitable.com", "Tenzin (HMTENZIN01)", ""))
	d.Cases(1) // Which holds back the pruning of saved polls.

	d.Wait(15 * 24 * time.Hour)
	d.RunJobs()
	keepsThePast.Sync()
	kept := sqlText(t, d.Daemon, `SELECT concat(
		(SELECT string_agg(s::text, ' ') FROM stays s), (SELECT string_agg(encode(body, 'escape'), ' ') FROM polls),
		(SELECT string_agg(concat(memory, encode(body, 'escape')), ' ') FROM feeds))`)
	if strings.Contains(kept, "Menon") || strings.Contains(kept, "98123") || strings.Contains(kept, "leela@") || !strings.Contains(kept, "SUMMARY:Tenzin") {
		t.Errorf("kept %s", kept)
	}
}

func TestAnOpenCaseKeepsItsSavedPollsLessTheGuestsWhoAreErased(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 300, 302)
	d.Connect(room, "hospitable", managed(1, 3, "HMLEELA001", leela), entry(300, 302, "t@reservations.hospitable.com", "Tenzin (HMTENZIN01)", ""))
	d.Cases(1)
	d.Wait(185 * 24 * time.Hour)
	d.RunJobs()
	first := sqlText(t, d, `SELECT coalesce(string_agg(encode(body, 'escape'), ' '), '') FROM polls WHERE at < nightbook_now() - interval '184 days'`)
	if strings.Contains(first, "Menon") || strings.Contains(first, "98123") || !strings.Contains(first, "SUMMARY:Tenzin") {
		t.Errorf("the poll that opened the case is now %q", first)
	}
}

func TestAGuestWhoExtendsOnTheDayOfCheckOutKeepsTheirDetails(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", withDigits(0, 2, "HMLEELA001"))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"guest": body{"name": "Leela"}})
	d.Wait(49 * time.Hour)
	site.Sync()
	site.Sell(reserved(0, 3, "HMLEELA001"))
	site.Stays(1)[0].Is("check_out", day(3)).Is("guest.name", "Leela").Is("phone_ending", "5670")
}
