package feed_test

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"nightbook/internal/testkit/apitest"
	"strings"
	"testing"
	"time"
)

func TestPollsThatMeantSomethingAreKeptFor90Days(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking", closed(2, 4), anchor)
	site.Sync()
	site.Sell(anchor)
	d.Wait(10 * time.Minute)
	site.Sync()
	d.Wait(10 * time.Minute)
	site.Sync()
	names := func() string {
		raw := d.Get(site.Path + "/evidence").Raw
		archive, err := zip.NewReader(bytes.NewReader(raw), int64(len(raw)))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, file := range archive.File {
			names = append(names, file.Name)
		}
		return strings.Join(names, " ")
	}
	if got := names(); got != "20270301T073000Z.ics 20270301T073001Z.ics 20270301T074000Z.ics" {
		t.Errorf("kept %s", got)
	}
	d.Wait(90*24*time.Hour - 15*time.Minute)
	d.RunJobs()
	if got := names(); got != "20270301T074000Z.ics" {
		t.Errorf("after 90 days kept %s", got)
	}
}

func TestAConnectionsEvidenceIsCapped(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb", reserved(2, 3, "HMAAAA1111"))
	wantPolls := func(want int, where string) {
		t.Helper()
		var got int
		if err := d.Pool.QueryRow(t.Context(), `SELECT count(*) FROM polls WHERE `+where).Scan(&got); err != nil || got != want {
			t.Errorf("%d polls have %s, %v; want %d", got, where, err, want)
		}
	}
	_, err := d.Pool.Exec(t.Context(), `INSERT INTO polls SELECT connection_id, -n, property_id, at, body FROM polls, generate_series(1, 600) n`)
	if err != nil {
		t.Fatal(err)
	}
	site.Sell(reserved(2, 3, "HMAAAA1111"), reserved(5, 6, "HMBBBB2222"))
	wantPolls(500, `true`)
	wantPolls(2, `ticket > 0`)

	noise := make([]byte, 3<<20) // It does not compress, so two fit and three do not.
	rand.Read(noise)
	if _, err := d.Pool.Exec(t.Context(), `UPDATE polls SET body = $1 WHERE ticket BETWEEN -3 AND -1`, noise); err != nil {
		t.Fatal(err)
	}
	site.Sell(reserved(2, 3, "HMAAAA1111"), reserved(5, 6, "HMBBBB2222"), reserved(8, 9, "HMCCCC3333"))
	wantPolls(2, `ticket < 0`)
	wantPolls(3, `ticket > 0`)
}
