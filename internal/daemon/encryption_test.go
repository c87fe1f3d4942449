package daemon_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"nightbook/internal/daemon"
	"nightbook/internal/doctor"
	"nightbook/internal/infra/backup"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestOnlyTheSecretKeyShowsABackupsGuests(t *testing.T) {
	dir := t.TempDir()
	d := apitest.Start(t, fixedKey, func(s *settings.Settings) { s.BackupDir = dir })
	d.Create("/v1/bookings", apitest.Dates(2, 4, body{"room": d.Room(d.Property()), "guest": body{"name": "Meera Rawat"}}))
	d.RunJobs()
	scheduled := must(filepath.Glob(dir + "/*.zip"))[0]
	for _, path := range []string{scheduled, save(t, d)} {
		archive := must(zip.OpenReader(path))
		defer archive.Close()
		for _, entry := range archive.File {
			content := string(must(fs.ReadFile(archive, entry.Name)))
			if strings.Contains(content, "Meera") || entry.Name != "manifest.json" && !strings.HasPrefix(content, "age-encryption.org/v1\n") {
				t.Errorf("%s is in clear", entry.Name)
			}
		}
		// As the manual has it done without nightbook.
		passphrase := must(age.NewScryptIdentity(strings.Repeat("5e", 32)))
		compressed := must(age.Decrypt(must(archive.Open("tables/stays.tsv.gz.age")), passphrase))
		if rows := must(io.ReadAll(must(gzip.NewReader(compressed)))); !bytes.Contains(rows, []byte("Meera Rawat")) {
			t.Errorf("the stays are %q", rows)
		}
	}
	restored(t, d, scheduled).Get("/v1/bookings").Items(1)[0].Is("guest.name", "Meera Rawat")
}

func TestAChangedByteOrACutAnywhereInABackupIsFound(t *testing.T) {
	d := apitest.Start(t)
	d.Book(d.Room(d.Property()), 2, 4)
	path := save(t, d)
	intact := must(os.ReadFile(path))
	check := func(content []byte) error {
		must(0, os.WriteFile(path, content, 0o600))
		file, err := backup.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return daemon.CheckBackup(d.Settings, file)
	}
	must(0, check(intact))
	const stride, tail = 53, 100 // Every byte of the tail, which has the signature.
	for i := range intact {
		if i%stride != 0 && i < len(intact)-tail {
			continue
		}
		changed := slices.Clone(intact)
		changed[i] ^= 1
		for harm, content := range map[string][]byte{"changed": changed, "cut": intact[:i]} {
			if err := check(content); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Fatalf("%s at byte %d of %d: %v", harm, i, len(intact), err)
			}
		}
	}
}

func TestBackupsInClearArePointedOutAndStillChecked(t *testing.T) {
	dir := t.TempDir()
	d := apitest.Start(t, fixedKey, func(s *settings.Settings) { s.BackupDir = dir })
	d.RunJobs()
	warned := func() bool {
		report := doctor.Examine(t.Context(), whole(t, d), http.DefaultClient)
		return slices.ContainsFunc(report, func(f doctor.Finding) bool { return f.Check == "backups.unencrypted" })
	}
	if warned() {
		t.Error("an encrypted backup was taken for one in clear")
	}
	released, path := must(os.ReadFile("testdata/schema-13.zip")), filepath.Join(dir, "before-the-upgrade.zip")
	released[bytes.Index(released, []byte("tables/nights.tsv"))+500] ^= 1
	must(0, os.WriteFile(path, released, 0o600))
	if !warned() {
		t.Error("a backup in clear went unmentioned")
	}
	if err := restoreInto(t, d.Settings, pgtest.Empty(t)+apart, path); err == nil || !strings.Contains(err.Error(), "damaged (tables/nights") {
		t.Errorf("restoring it damaged gave %v", err)
	}
}
