package daemon_test

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/doctor"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/internal/testkit/webtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var quiet = daemon.Options{Log: slog.New(slog.DiscardHandler), LoopbackOnly: true}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func boxOf(d *apitest.Daemon) *secret.Box { return secret.New(d.Settings.SecretKey) }

func save(t *testing.T, d *apitest.Daemon) string {
	path := filepath.Join(t.TempDir(), "backup.zip")
	must(installation.BackUp(t.Context(), d.Pool, boxOf(d), path))
	return path
}

func restoreInto(t *testing.T, s settings.Settings, url, path string) error {
	file, err := backup.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s.DatabaseURL, s.DataDir = url, t.TempDir()
	return daemon.Restore(t.Context(), s, quiet, file)
}

// apart keeps the test's own connections from being taken for a daemon's.
const apart = "&application_name=restoring"

func restored(t *testing.T, d *apitest.Daemon, path string) *apitest.Daemon {
	return d.Successor(pgtest.Filled(t, func(url string) {
		if err := restoreInto(t, d.Settings, url+apart, path); err != nil {
			t.Fatal(err)
		}
	}))
}

func TestARestoreWaitsThenServesTheSameFeedsAndIsHeardByPartners(t *testing.T) {
	old := apitest.Start(t)
	property := old.Property()
	room := old.Room(property)
	airbnb, agoda := old.Connect(room, "airbnb", apitest.Reserved(2, 4, "HMAAAA1111")), old.Connect(room, "agoda")
	partner, alerts := old.Partner(property, nil), apitest.NewReceiver(t)
	alerts.Trust(old.Create("/v1/destinations", body{"kind": "webhook", "url": alerts.URL}).Str("secret"))
	old.Book(room, 6, 8)
	hold := old.Create("/v1/rooms/"+room+"/holds", apitest.Dates(30, 31)).ID()
	old.Pass(4*time.Second, 2*time.Second)
	old.RunJobs()
	feed, served := strings.TrimPrefix(airbnb.FeedURL, old.Base), string(old.Get(airbnb.FeedURL).Raw)
	path := save(t, old)

	// What the backup has missed: sales on a site, one of them double, and many versions that the partner has seen.
	airbnb.Show(apitest.Reserved(2, 4, "HMAAAA1111"), apitest.Reserved(7, 8, "HMCCCC3333"), apitest.Reserved(10, 12, "HMBBBB2222"))
	for range 10 {
		old.Cancel(old.Book(room, 10, 12))
	}
	old.Book(room, 20, 21)
	old.Pass(4*time.Second, 2*time.Second)
	partner.Take()
	alerts.Take()
	agoda.Answer(http.StatusBadGateway, "")

	d := restored(t, old, path)
	twin := d.Twin()
	d.Get("/v1/restore").Is("paused", true).Is("unread", 2).Is("partners", 1)
	d.Pass(4*time.Second, 2*time.Second)
	d.RunJobs()
	d.Cases(1)
	twin.Do("GET "+feed, nil).Want(http.StatusServiceUnavailable)
	for route, sale := range map[string][]body{
		"POST /v1/bookings":                  {apitest.Dates(40, 41, body{"room": room}), {"hold": hold}},
		"POST /v1/rooms/" + room + "/holds":  {apitest.Dates(40, 41)},
		"POST /v1/holds/" + hold + "/extend": {nil},
	} {
		for _, request := range sale {
			d.Do(route, request).Want(http.StatusServiceUnavailable).Has("type", "paused")
		}
	}
	if sent := slices.Concat(partner.Take(), alerts.Take()); len(sent) > 0 {
		t.Errorf("while paused, it sent %v", sent)
	}
	d.As(partner.Token).Do("GET "+partner.Path+"/state", nil).Want(http.StatusServiceUnavailable)
	d.As(partner.Token).OK("PUT "+partner.Path+"/bookings/again", apitest.Dates(2, 3, body{"version": 1, "status": "cancelled"}))

	d.Do("POST /v1/restore/resume", nil).Want(http.StatusConflict).Has("detail", "1 of 2 connections")
	webtest.SignIn(t, d, account.Host, property).Open("/me").Want("Selling is paused").WantNot("Check and resume")
	page := webtest.SignIn(t, d, account.Operator).Open("/me").Follow("Check and resume").Want("1 of 2 read", "Agoda · Deodar House")
	page.Press("Resume selling").WantStatus(http.StatusUnprocessableEntity).Want("have not been read")
	agoda.Show()
	d.OK("POST "+agoda.Path+"/sync", nil)
	page.Open("/restore").Want("2 of 2 read").Press("Resume selling").Want("Everything is running").WantNot("paused")

	if got := string(twin.Get(feed).Raw); got != served {
		t.Errorf("the feed was\n%s\nand is now\n%s", served, got)
	}
	d.PushDue()
	d.RunJobs()
	if sold, forgotten := partner.Holds(room, 10), partner.Holds(room, 20); sold.Available != 0 || forgotten.Available != 1 {
		t.Errorf("the partner holds %+v and %+v", sold, forgotten)
	}
	if len(alerts.Take("case.opened")) != 1 {
		t.Error("the double booking was not announced")
	}
	twin.Book(room, 40, 41)

	// Restoring the same backup again goes past those versions too.
	d.PushDue()
	again := restored(t, old, path)
	again.OK("POST /v1/restore/resume", body{"force": true}).Is("paused", false)
	if again.PushDue(); partner.Holds(room, 40).Available != 1 {
		t.Error("the partner ignored the second restore")
	}
}

func TestARestoreFindsWhatChannexHadHandedOverAlready(t *testing.T) {
	old, fake := apitest.StartWithChannex(t)
	property := old.Property()
	room := old.Room(property)
	hub := old.ConnectHub(fake, channextest.Property{}, property, room, 1)
	old.Pass(70*time.Second, 35*time.Second)
	path := save(t, old)
	fake.Revise(hub.Booking("A1", 2, 4))
	if old.Pass(70*time.Second, 35*time.Second); fake.Unacknowledged() != 0 {
		t.Fatal("the booking is still in the feed")
	}
	d := restored(t, old, path)
	d.PollDue()
	d.Get("/v1/restore").Is("unread", 0)
	d.WantFree(room, 1, "1001")
}

func TestABadRestoreIsRefusedAndLeavesNothing(t *testing.T) {
	d := apitest.Start(t)
	d.Book(d.Room(d.Property()), 2, 4)
	path, url := save(t, d), pgtest.Empty(t)
	whole := must(os.ReadFile(path))
	refused := func(cause string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	flipped := slices.Clone(whole)
	flipped[strings.Index(string(whole), "tables/nights.tsv")+300] ^= 1
	for cause, content := range map[string][]byte{"cut off": whole[:len(whole)-1], "not a nightbook backup": nil, "is damaged": flipped} {
		bad := filepath.Join(t.TempDir(), "bad.zip")
		must(0, os.WriteFile(bad, content, 0o600))
		refused(cause, restoreInto(t, d.Settings, url+apart, bad))
	}
	for cause, key := range map[string]secret.Key{"another secret key": secret.NewKey(), "needs the secret key": {}} {
		refused(cause, restoreInto(t, settings.Settings{SecretKey: key}, url+apart, path))
	}
	refused("not empty", restoreInto(t, d.Settings, d.URL+apart, path))
	_, err := backup.Save(t.Context(), d.Pool, boxOf(d), path)
	refused("already exists", err)
	must(d.Pool.Exec(t.Context(), `INSERT INTO `+postgres.VersionTable+` (version_id, is_applied) VALUES (1000, true)`))
	_, err = backup.Open(save(t, d))
	refused("newer nightbook", err)

	// This one is found out last, when all the rows are in.
	refused("stop every daemon", restoreInto(t, d.Settings, url, path))
	pool := must(postgres.Open(t.Context(), url))
	defer pool.Close()
	refused("never run on this database", postgres.CheckSchema(t.Context(), pool))
}

func TestALostKeyIsNotReplaced(t *testing.T) {
	d := apitest.Start(t)
	s := settings.Settings{DatabaseURL: d.URL, DataDir: t.TempDir()}
	_, err := daemon.Open(t.Context(), s, quiet)
	wantFindings(t, doctor.Unopened(err), doctor.Fail, "database.key")
	if made := must(os.ReadDir(s.DataDir)); len(made) > 0 || !strings.Contains(err.Error(), "there is none") {
		t.Errorf("it made %v, and said: %v", made, err)
	}
}

func TestAfterARestoreAPollerIsGivenEveryStayAgain(t *testing.T) {
	old, room := apitest.StartWithRoom(t)
	past := old.Create("/v1/rooms/"+room+"/past-stays", apitest.Dates(-9, -8)).ID()
	old.Book(room, 2, 3)
	old.Get("/v1/stays?updated_since=2027-01-01T00:00:00Z").Items(2)
	path := save(t, old)
	old.Create("/v1/stays/"+past+"/payments", body{"amount": 500, "method": "cash"})
	since := "/v1/stays?updated_since=" + old.Get("/v1/stays?updated_since=2027-01-01T00:00:00Z").Items(2)[1].Is("id", past).Str("updated")

	restored(t, old, path).Get(since).Items(2)
}
