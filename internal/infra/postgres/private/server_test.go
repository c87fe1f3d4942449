//go:build linux || darwin

package private

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
)

// The steps share one durable database, since creating it is the slow part.
func TestDurableServer(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a database server")
	}
	t.Parallel()
	parent := t.TempDir()
	must(t, os.Chmod(parent, 0o700))
	opts := Options{Dir: filepath.Join(parent, "it's my data, "+strings.Repeat("long ", 25)+"folder")}
	files := inspect(opts.Dir)

	t.Run("is private and durable", func(t *testing.T) {
		url := start(t, opts).URL()
		writeNote(t, url)
		wantQuery(t, url, `SELECT concat_ws('|', current_setting('listen_addresses'), current_setting('fsync'),
			current_setting('is_superuser'), lower('ÅRE'))`, "|on|off|åre")
		_, err := query(t.Context(), url+"&password=wrong", `SELECT 1`)
		wantError(t, err, "password authentication failed")
		_, err = query(t.Context(), url+"&user=postgres", `SELECT 1`)
		wantError(t, err, "no pg_hba.conf entry")
		for _, dir := range []string{parent, opts.Dir, files.home, files.path("socket")} {
			if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("%s is %v, %v", dir, info, err)
			}
		}
	})

	t.Run("refuses a second daemon", func(t *testing.T) {
		url := start(t, opts).URL()
		_, err := Start(t.Context(), opts)
		wantError(t, err, "another nightbook is using", opts.Dir)
		wantNote(t, url)
	})

	t.Run("lets a command join a daemon", func(t *testing.T) {
		url := start(t, opts).URL()
		joined, err := Attach(t.Context(), opts)
		must(t, err)
		wantNote(t, joined.URL())
		must(t, joined.Stop())
		wantNote(t, url)
	})

	t.Run("makes a daemon wait for a command, and stops quietly", func(t *testing.T) {
		var warnings strings.Builder
		command, err := Attach(t.Context(), Options{Dir: opts.Dir, Log: slog.New(slog.NewTextHandler(&warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))})
		must(t, err)
		conn, err := pgx.Connect(t.Context(), command.URL())
		must(t, err)
		defer conn.Close(t.Context())
		impatient, cancel := context.WithTimeout(t.Context(), homeLockWait+10*pollEvery)
		defer cancel()
		_, err = Start(impatient, opts)
		wantError(t, err, context.DeadlineExceeded.Error())
		if must(t, command.Stop()); warnings.Len() > 0 {
			t.Error(warnings.String())
		}
	})

	t.Run("restarts a postmaster that dies", func(t *testing.T) {
		url := start(t, opts).URL()
		conn, err := pgx.Connect(t.Context(), url)
		must(t, err)
		defer conn.Close(t.Context())
		must(t, syscall.Kill(postmasterPID(t, files), syscall.SIGKILL))
		if _, err := conn.Exec(t.Context(), `SELECT pg_sleep(30)`); !postgres.Unavailable(err) {
			t.Errorf("%v should count as unavailable", err)
		}
		eventually(t, "the server is back", func() bool {
			_, err := query(t.Context(), url, `SELECT 1`)
			return err == nil
		})
		wantNote(t, url)
	})

	t.Run("stops a server that outlived its daemon", func(t *testing.T) {
		earlier, err := openCluster(t.Context(), opts.withDefaults())
		must(t, err)
		orphan, err := earlier.startPostmaster(t.Context())
		must(t, err)
		must(t, earlier.homeLock.Close())

		wantNote(t, start(t, opts).URL())
		<-orphan.exited
		if _, err := os.Lstat(earlier.socketDir); err == nil {
			t.Error("the earlier link to the socket is still there")
		}
	})

	t.Run("ignores a reused process id", func(t *testing.T) {
		server := start(t, opts)
		stale, err := os.ReadFile(files.pidFilePath())
		must(t, err)
		must(t, server.Stop())
		_, rest, _ := strings.Cut(string(stale), "\n")
		must(t, os.WriteFile(files.pidFilePath(), []byte(strconv.Itoa(os.Getpid())+"\n"+rest), 0o600))
		wantNote(t, start(t, opts).URL())
	})

	t.Run("replaces a lost password", func(t *testing.T) {
		must(t, os.Remove(files.passwordFile()))
		wantNote(t, start(t, opts).URL())
	})

	t.Run("says why it cannot start", func(t *testing.T) {
		must(t, os.WriteFile(files.path("data", "postgresql.conf"), []byte("shared_buffers = lots\n"), 0o600))
		_, err := Start(t.Context(), opts)
		wantError(t, err, "shared_buffers")
	})

	t.Run("never writes over damaged data", func(t *testing.T) {
		must(t, os.Remove(files.path("data", "PG_VERSION")))
		_, err := Start(t.Context(), opts)
		wantError(t, err, "restore it from a backup")
	})
}

func postmasterPID(t *testing.T, files *cluster) int {
	t.Helper()
	state := files.readPIDFile()
	if !state.ready || !state.ours {
		t.Fatalf("no server is running: %+v", state)
	}
	return state.pid
}

func TestKilledDaemon(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := inspect(dir)
	launch := func() daemon { return startDaemon(t, testProgram(t), dir, dir, nil) }

	first := launch()
	eventually(t, "initdb is at work", func() bool { return exists(files.path("data.new", "global", "pg_control")) })
	first.kill()

	second := launch()
	writeNote(t, second.url(t))
	must(t, second.Process.Kill())

	third := launch()
	wantNote(t, third.url(t))
	third.kill()
	if runtime.GOOS == "linux" {
		eventually(t, "the server has followed its daemon", func() bool { return !exists(files.pidFilePath()) })
	}

	// A copy that root has made belongs to root.
	if os.Geteuid() == 0 {
		must(t, account{credential: &syscall.Credential{}}.own(files.path()))
	}
	wantNote(t, start(t, Options{Dir: dir, Throwaway: true}).URL())
}

func TestOrdinaryUserWithARelativeFolderPressesCtrlC(t *testing.T) {
	t.Parallel()
	workDir, err := os.MkdirTemp("/tmp", "a b+") // Short enough for the socket to need no link.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(workDir)) })
	program := testProgram(t)

	user, err := serverAccount()
	must(t, err)
	if user.credential != nil { // Root: become that user, with a program that it can run.
		data, err := os.ReadFile(program)
		must(t, err)
		program = filepath.Join(workDir, "daemon")
		syscall.ForkLock.RLock() // A child that inherited the open file would make it "busy".
		err = os.WriteFile(program, data, 0o755)
		syscall.ForkLock.RUnlock()
		must(t, err)
		must(t, os.Chown(workDir, int(user.credential.Uid), int(user.credential.Gid)))
	}

	d := startDaemon(t, program, workDir, "data", user.credential)
	writeNote(t, d.url(t))
	must(t, syscall.Kill(-d.Process.Pid, syscall.SIGINT))
	complaint, _ := d.output.ReadString('\n')
	if err := d.Wait(); err != nil {
		t.Errorf("the daemon could not drain: %v: %s", err, complaint)
	}
	if files := inspect(filepath.Join(workDir, "data")); !exists(files.path("data")) || exists(files.pidFilePath()) {
		t.Error("want the data in the relative folder, and the server stopped")
	}
}

func TestRootLeavesAnotherUsersFolderAlone(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root could take it over")
	}
	for _, owned := range []string{".", "postgres"} {
		dir := t.TempDir()
		theirs := filepath.Join(dir, owned)
		must(t, os.MkdirAll(theirs, 0o700))
		must(t, os.Chown(theirs, 12345, 12345))
		_, err := Start(t.Context(), Options{Dir: dir, Throwaway: true})
		wantError(t, err, theirs+" belongs to another user", "#12345")
		if made, _ := os.ReadDir(theirs); len(made) > 0 {
			t.Errorf("it made %v", made)
		}
	}
}
