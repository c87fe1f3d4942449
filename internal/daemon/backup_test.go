package daemon_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/doctor"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestABackupShowsOneMoment(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	// The backup takes its snapshot and waits for this lock, while a booking is committed.
	tx := must(d.Pool.Begin(t.Context()))
	defer tx.Rollback(t.Context())
	must(tx.Exec(t.Context(), `LOCK walks`))
	saved := make(chan backup.Manifest)
	go func() {
		saved <- must(backup.Save(t.Context(), d.Pool, boxOf(d), filepath.Join(t.TempDir(), "backup.zip")))
	}()
	for waiting := false; !waiting; {
		must(0, tx.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))`).Scan(&waiting))
	}
	d.Book(room, 2, 4)
	must(0, tx.Rollback(t.Context()))
	if m := <-saved; m.Rows("rooms") != 1 || m.Rows("stays") != 0 {
		t.Errorf("it has %d rooms and %d stays", m.Rows("rooms"), m.Rows("stays"))
	}
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, strings.TrimPrefix(entry.Name(), "nightbook-"))
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder has %v", names)
	}
}

func TestScheduledBackupsRunOnceAndKeepTheNewest(t *testing.T) {
	dir := t.TempDir()
	d := apitest.Start(t, func(s *settings.Settings) { s.BackupDir, s.BackupKeep = dir, 2 })
	twin := d.Twin()
	const byHand, cutOff = "20200101T000000Z.zip", "scheduled-20270303T120000Z.zip"
	must(backup.Save(t.Context(), d.Pool, boxOf(d), filepath.Join(dir, "nightbook-"+byHand)))
	for _, name := range []string{cutOff, "scheduled-20200101T000000Z.zip.1.unfinished"} {
		must(0, os.WriteFile(filepath.Join(dir, "nightbook-"+name), nil, 0o600))
	}
	for range 4 {
		d.RunJobs()
		d.Wait(time.Hour)
		twin.RunJobs()
		d.Wait(23 * time.Hour)
	}
	wantFiles(t, dir, byHand, "scheduled-20270303T073000Z.zip", cutOff, "scheduled-20270304T073000Z.zip")
}

func TestTheBackupsOfALostDatabaseAreKeptAndPointedOut(t *testing.T) {
	lost, folder := apitest.Start(t), backup.Folder{Path: t.TempDir(), Keep: 1}
	lost.Property()
	must(folder.Add(t.Context(), lost.Pool, boxOf(lost)))
	const old = "scheduled-20270301T073000Z.zip"

	lost.Settings.BackupDir, lost.Settings.BackupKeep = folder.Path, folder.Keep
	key := lost.Settings.SecretKey
	lost.Settings.SecretKey = secret.NewKey() // It went with the database.
	fresh := lost.Successor(pgtest.New(t))
	lost.Settings.SecretKey = key
	var greeting strings.Builder
	if must(0, whole(t, fresh).Greet(t.Context(), fresh.Base, &greeting)); !strings.Contains(greeting.String(), old) {
		t.Errorf("it said: %s", &greeting)
	}
	fresh.Property()
	for range 2 {
		fresh.Wait(24 * time.Hour)
		fresh.RunJobs()
	}
	wantFiles(t, folder.Path, old, "scheduled-20270303T073000Z.zip")
	if report := doctor.Examine(t.Context(), whole(t, fresh), http.DefaultClient); !slices.ContainsFunc(report, func(f doctor.Finding) bool {
		return f.Check == "backups.stray" && strings.Contains(f.Detail, old)
	}) {
		t.Errorf("doctor found %v", report)
	}

	// Once it is restored, its backups are its own again.
	back := restored(t, lost, filepath.Join(folder.Path, "nightbook-"+old))
	back.Wait(time.Hour)
	must(folder.Add(t.Context(), back.Pool, boxOf(back)))
	wantFiles(t, folder.Path, "scheduled-20270301T083000Z.zip", "scheduled-20270303T073000Z.zip")
}
