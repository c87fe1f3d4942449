//go:build linux || darwin

package private

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const daemonDirVariable = "PRIVATE_TEST_DAEMON_DIR"

// TestMain doubles as a daemon, for tests that need a process to signal.
func TestMain(m *testing.M) {
	dir := os.Getenv(daemonDirVariable)
	if dir == "" {
		m.Run()
		return
	}
	if err := beDaemon(dir); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// beDaemon prints the URL, and after an interrupt uses the database once more.
func beDaemon(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server, err := Start(ctx, Options{Dir: dir, Throwaway: true})
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	<-ctx.Done()
	if _, err := conn.Exec(context.Background(), `SELECT pg_sleep(0.2)`); err != nil {
		return err
	}
	return server.Stop()
}

type daemon struct {
	*exec.Cmd
	output *bufio.Reader
}

// startDaemon runs it in a process group of its own, as a shell would.
func startDaemon(t *testing.T, program, workDir, dataDir string, as *syscall.Credential) daemon {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a database server")
	}
	cmd := exec.Command(program)
	cmd.Dir = workDir
	cmd.Env = append(os.Environ(), daemonDirVariable+"="+dataDir, "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: as}
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	d := daemon{cmd, bufio.NewReader(output)}
	t.Cleanup(d.kill)
	return d
}

func (d daemon) url(t *testing.T) string {
	t.Helper()
	line, _ := d.output.ReadString('\n')
	if !strings.HasPrefix(line, "postgres://") {
		t.Fatalf("the daemon said %q", line)
	}
	return strings.TrimSpace(line)
}

func (d daemon) kill() {
	_ = d.Process.Kill()
	_ = d.Wait()
}

func testProgram(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

func start(t *testing.T, opts Options) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a database server")
	}
	server, err := Start(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

// query runs statements on a new connection and returns the last value, if any.
func query(ctx context.Context, url, sql string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func wantQuery(t *testing.T, url, sql, want string) {
	t.Helper()
	if got, err := query(t.Context(), url, sql); err != nil || got != want {
		t.Fatalf("%s: got %q, %v; want %q", sql, got, err, want)
	}
}

func writeNote(t *testing.T, url string) {
	t.Helper()
	wantQuery(t, url, `SET synchronous_commit = on; CREATE TABLE notes AS SELECT 'kept' AS note`, "")
}

func wantNote(t *testing.T, url string) {
	t.Helper()
	wantQuery(t, url, `SELECT note FROM notes`, "kept")
}

// inspect gives read access to a data folder without locking it.
func inspect(dir string) *cluster { return &cluster{home: filepath.Join(dir, "postgres")} }

// eventually waits on other processes, whose time a test cannot control.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
