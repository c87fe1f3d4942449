package daemon_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/daemon"
	"nightbook/internal/doctor"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

const hindiName = "मीरा शर्मा, café"

func TestNoInstallationBeginsInADatabaseThatIsNotUTF8(t *testing.T) {
	d := apitest.Start(t)
	path := save(t, d)
	for want, url := range map[string]string{
		"encoding is LATIN1":        pgtest.EmptyIn(t, "LATIN1"),
		"encoding is SQL_ASCII":     pgtest.EmptyIn(t, "SQL_ASCII"),
		"client_encoding is LATIN1": pgtest.Empty(t) + "&client_encoding=LATIN1",
	} {
		s := d.Settings
		s.DatabaseURL = url
		_, served := daemon.Open(t.Context(), s, quiet)
		for _, err := range []error{served, restoreInto(t, s, url+apart, path)} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "createdb") {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		pool := must(postgres.Open(t.Context(), url))
		if !must(postgres.Unused(t.Context(), pool)) {
			t.Errorf("%s, and the database was written to", want)
		}
		pool.Close()
	}
}

func TestAnInstallationInAnotherEncodingGetsItsTextOutWhole(t *testing.T) {
	first := apitest.Start(t)
	for _, encoding := range []string{"LATIN1", "WIN1252", "SQL_ASCII"} {
		db := pgtest.FilledIn(t, encoding, func(url string) {
			pool := must(postgres.Open(t.Context(), url))
			defer pool.Close()
			must(0, postgres.Migrate(t.Context(), pool))
		})
		d := first.Successor(db)
		property := d.Property()
		d.Create("/v1/bookings", apitest.Dates(2, 4, body{"room": d.Room(property), "guest": body{"name": hindiName}}))
		must(d.Pool.Exec(t.Context(), `UPDATE properties SET town = 'Pondich' || chr(233) || 'ry'`)) // As another program would write it.

		s := d.Settings
		s.DatabaseURL = d.URL
		must(0, must(daemon.Open(t.Context(), s, quiet)).Close())
		report := doctor.Examine(t.Context(), whole(t, d), http.DefaultClient)
		if !slices.ContainsFunc(report, func(f doctor.Finding) bool {
			return f.Check == "database.encoding" && f.Level == doctor.Fail && strings.Contains(f.Detail, encoding)
		}) {
			t.Errorf("in %s, doctor found %v", encoding, report)
		}

		moved := restored(t, d, save(t, d))
		moved.Get("/v1/bookings").Items(1)[0].Is("guest.name", hindiName)
		moved.Get("/v1/properties/"+property).Is("town", "Pondichéry")
	}
}

// The first release wrote both backups, of the same booking.
func TestAnOlderBackupRestoresItsTextWhateverItsDatabasesEncoding(t *testing.T) {
	d := apitest.Start(t, fixedKey)
	for _, path := range []string{"testdata/from-latin1.zip", "testdata/from-utf8.zip"} {
		restored(t, d, path).Get("/v1/bookings").Items(1)[0].Is("guest.name", hindiName)
	}
}
