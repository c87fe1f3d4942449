package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightbook/channels/feed"
	"nightbook/internal/testkit/apitest"
)

// nightbook runs a command that ends by itself.
func nightbook(tb testing.TB, stdin string, args ...string) (stdout, stderr string, status int) {
	var out, errOut bytes.Buffer
	status = run(tb.Context(), args, console{strings.NewReader(stdin), &out, &errOut})
	return out.String(), errOut.String(), status
}

func writeFile(tb testing.TB, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func TestInspectReadsAFileAPipeOrALink(t *testing.T) {
	events := []apitest.Event{apitest.Blocked(-2, 1), apitest.Reserved(9, 11, "HMAAAA1111")}
	text := apitest.Calendar("airbnb", events...)
	want := `{"site":"airbnb","entries":[{"check_in":"2027-03-01","check_out":"2027-03-02","kind":"block"},` +
		`{"check_in":"2027-03-10","check_out":"2027-03-12","kind":"booking","code":"HMAAAA1111",` +
		`"link":"https://www.airbnb.com/hosting/reservations/details/HMAAAA1111"}],"warnings":[]}` + "\n"
	for _, source := range []string{writeFile(t, filepath.Join(t.TempDir(), "a.ics"), text), "-", apitest.NewSite(t, "airbnb", events...).URL} {
		if out, errOut, status := nightbook(t, text, "inspect", source, "--zone", "Asia/Kolkata", "--today", "2027-03-01", "--json"); out != want || status != 0 {
			t.Errorf("%s: status %d, %s%s", source, status, out, errOut)
		}
	}
	if out, _, _ := nightbook(t, text, "inspect", "-", "--today", "2027-03-01"); !strings.Contains(out, "2027-03-10  2027-03-12  2       booking") {
		t.Errorf("for people:\n%s", out)
	}
}

func TestInspectSaysWhyItFails(t *testing.T) {
	for cause, args := range map[string][]string{
		"web page":      {"inspect", "-"},
		"--zone":        {"inspect", "-", "--zone", "India"},
		"no such file":  {"inspect", filepath.Join(t.TempDir(), "missing.ics")},
		"no file named": {"replay", t.TempDir()},
	} {
		if out, errOut, status := nightbook(t, "<html></html>", args...); status != 1 || out != "" || !strings.Contains(errOut, cause) {
			t.Errorf("%v: status %d, %q, %q", args, status, out, errOut)
		}
	}
}

func TestAnOperatorAddsASiteWithoutRecompiling(t *testing.T) {
	profiles := writeFile(t, filepath.Join(t.TempDir(), "sites.toml"), `
[sites.hillstays]
name = "HillStays"
prodid = '^-//HillStays'
labels = [{ summary = 'CLOSED.*', kind = "booking" }]
`)
	text := strings.Replace(apitest.Calendar("", apitest.Closed(2, 3)), "PRODID:", "PRODID:-//HillStays//EN", 1)
	out, errOut, _ := nightbook(t, text, "inspect", "-", "--today", "2027-03-01", "--json", "--sites-file", profiles)
	if !strings.Contains(out, `"site":"hillstays"`) || !strings.Contains(out, `"kind":"booking"`) {
		t.Errorf("%s%s", out, errOut)
	}
}

func TestReplayPrintsALineAPoll(t *testing.T) {
	dir, kept := t.TempDir(), apitest.Closed(20, 25)
	for name, text := range map[string]string{
		"20270301T080000Z.ics": apitest.Calendar("booking", apitest.Closed(3, 4), kept),
		"20270301T080500Z.ics": "Bad gateway",
		"20270302T080000Z.ics": apitest.Calendar("booking", kept),
		"20270302T081000Z.ics": apitest.Calendar("booking", kept),
		"notes.txt":            "",
	} {
		writeFile(t, filepath.Join(dir, name), text)
	}
	out, errOut, status := nightbook(t, "", "replay", dir, "--zone", "Asia/Kolkata", "--json")
	lines := strings.Split(out, "\n")
	for i, want := range []string{
		`{"at":"2027-03-01T08:00:00Z","closed":[["2027-03-04","2027-03-05"],["2027-03-21","2027-03-26"]],"added":2,"removed":0}`,
		`{"at":"2027-03-01T08:05:00Z","closed":[["2027-03-04","2027-03-05"],["2027-03-21","2027-03-26"]],"added":0,"removed":0,"error":`,
		`{"at":"2027-03-02T08:00:00Z","closed":[["2027-03-04","2027-03-05"],["2027-03-21","2027-03-26"]],"added":0,"removed":0}`,
		`{"at":"2027-03-02T08:10:00Z","closed":[["2027-03-21","2027-03-26"]],"added":0,"removed":1,"decided":[{"nights":[{"from":"2027-03-04","to":"2027-03-05"}],` +
			`"rule":"absent","ground":"absence","why":"It was missing`,
	} {
		if len(lines) != 5 || !strings.HasPrefix(lines[i], want) {
			t.Fatalf("line %d should be\n%s\nin\n%s", i, want, out)
		}
	}
	if status != 0 || !strings.Contains(errOut, "notes.txt") {
		t.Errorf("status %d, %q", status, errOut)
	}
}

// BenchmarkReplay replays 5,000 polls, five minutes apart, of a 30-entry feed in
// which one booking changes every hour.
func BenchmarkReplay(b *testing.B) {
	dir, began := b.TempDir(), apitest.Today.Start(time.UTC)
	for poll := range 5000 {
		events := make([]apitest.Event, 30)
		for i := range events {
			events[i] = apitest.Reserved(30+5*i, 33+5*i, fmt.Sprintf("HM%08d", i))
		}
		events[poll/12%30] = apitest.Blocked(30+5*(poll/12%30), 32+5*(poll/12%30))
		name := began.Add(time.Duration(poll) * 5 * time.Minute).Format(feed.EvidenceName)
		writeFile(b, filepath.Join(dir, name), apitest.Calendar("airbnb", events...))
	}
	for b.Loop() {
		if _, errOut, status := nightbook(b, "", "replay", dir, "--zone", "Asia/Kolkata", "--json"); status != 0 {
			b.Fatal(errOut)
		}
	}
}
