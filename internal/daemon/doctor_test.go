package daemon_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/doctor"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// whole serves a test's daemon at a second address, with the settings as the test has left them.
func whole(t *testing.T, d *apitest.Daemon) *daemon.Daemon {
	server := httptest.NewUnstartedServer(nil)
	w := new(*d.Daemon)
	w.Settings = d.Settings
	w.Settings.PublicURL = "http://" + server.Listener.Addr().String()
	server.Config.Handler = w.Handler()
	server.Start()
	t.Cleanup(server.Close)
	return w
}

func wantFindings(t *testing.T, report doctor.Report, level doctor.Level, want string) {
	t.Helper()
	var checks []string
	for _, f := range report {
		if f.Level == level {
			checks = append(checks, f.Check)
		}
		if f.Level != doctor.OK && f.Mend == "" {
			t.Errorf("%s does not say how to mend it", f.Check)
		}
	}
	if got := strings.Join(checks, " "); got != want {
		t.Fatalf("found %q, want %q, in %v", got, want, report)
	}
}

func TestEachBrokenInvariantIsFoundAndMended(t *testing.T) {
	d := apitest.Start(t)
	w, alerts := whole(t, d), apitest.NewReceiver(t)
	alerts.Trust(d.Create("/v1/destinations", body{"kind": "webhook", "url": alerts.URL}).Str("secret"))
	room := d.Room(d.Property())
	d.Book(room, 2, 4)
	d.Create("/v1/rooms/"+room+"/blocks", apitest.Dates(5, 6))
	d.Create("/v1/rooms/"+room+"/holds", apitest.Dates(6, 7))
	d.Connect(room, "airbnb", apitest.Reserved(3, 4, "HMAAAA1111"))
	d.RunJobs()
	examine := func(want string) {
		t.Helper()
		wantFindings(t, doctor.Examine(t.Context(), w, http.DefaultClient), doctor.Fail, want)
	}
	mend := func() {
		t.Helper()
		mended := must(d.App.RepairCalendars(t.Context(), account.Admin))
		if stillBroken := must(d.Daemon.Status(t.Context())).Broken; mended != 1 || stillBroken {
			t.Fatalf("mended %d; the alert is open: %t", mended, stillBroken)
		}
	}
	examine("")
	for damage, check := range map[string]string{
		`UPDATE nights SET booked = 0 WHERE overflow = 0`:                "counts",
		`UPDATE nights SET held = 0`:                                     "counts",
		`UPDATE nights SET blocked = 0`:                                  "counts",
		`UPDATE cases SET closed_at = nightbook_now()`:                   "cases",
		`UPDATE nights SET version = 1000 WHERE held > 0`:                "versions",
		`DELETE FROM nights WHERE night IN ('2027-03-03', '2027-03-09')`: "rows",
	} {
		must(d.Pool.Exec(t.Context(), damage))
		examine("calendar." + check)
		mend()
	}
	d.WantFree(room, 1, "100100101")
	d.Cases(1)

	must(d.Pool.Exec(t.Context(), `UPDATE nights SET blocked = 0`))
	d.Wait(24 * time.Hour)
	for range 2 { // One job raises it, and an earlier one announces it.
		d.Wait(2 * time.Second)
		d.RunJobs()
	}
	if heard := alerts.Take("calendar_broken.opened"); len(heard) != 1 || !strings.Contains(heard[0].Str("data.text"), "Deodar House") {
		t.Errorf("the operator heard %v", heard)
	}
	operator := webtest.SignIn(t, d, account.Operator).Open("/today").Want("found a fault").Open("/health").Want("do not add up at Deodar House")
	mend()
	operator.Open("/health").WantNot("add up")

	must(d.Pool.Exec(t.Context(), `
		ALTER TABLE nights DROP CONSTRAINT never_sold_twice; ALTER TABLE properties DISABLE TRIGGER follow_version;
		UPDATE jobs SET failures = 1 WHERE name = 'prune'`))
	d.Wait(time.Minute)
	examine("database.constraint database.trigger work.daemon work.job")
	must(d.Pool.Exec(t.Context(), `UPDATE connections SET failures = 1`))
	wantFindings(t, doctor.Examine(t.Context(), w, http.DefaultClient), doctor.Warn, "database.durability work.connections backups address.public")
}

func TestDoctorFollowsThePublicAddress(t *testing.T) {
	d := apitest.Start(t)
	w := whole(t, d)
	d.RunJobs()
	stranger, gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})), httptest.NewServer(nil)
	defer stranger.Close()
	gone.Close()
	for address, want := range map[string]string{
		w.Settings.PublicURL + "/lost": "address.reach", gone.URL: "address.reach", stranger.URL: "address.identity",
	} {
		w.Settings.PublicURL = address
		wantFindings(t, doctor.Examine(t.Context(), w, http.DefaultClient), doctor.Fail, want)
	}
}

func TestDoctorWarnsOfUnwiseSettings(t *testing.T) {
	s := settings.Defaults()
	s.DataDir = t.TempDir()
	wantFindings(t, doctor.CheckSettings(s), doctor.OK, "settings")
	key := filepath.Join(s.DataDir, "secret.key")
	must(0, os.WriteFile(key, nil, 0o600))
	must(0, os.Chmod(key, 0o644))
	s.AdminToken, s.PollEvery, s.MassReleaseAfter = "admin", time.Hour, time.Minute
	s.AllowNetworks, s.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}, []netip.Prefix{netip.MustParsePrefix("::/0")}
	wantFindings(t, doctor.CheckSettings(s), doctor.Warn, "settings.token settings.networks settings.proxies settings.polls settings.release settings.files")
}
