package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/master/night"
)

// startServe runs the serve command with its private database, and returns an
// operator's client and a function that stops it.
func startServe(t testing.TB, dir string, args ...string) (apitest.Client, func()) {
	t.Helper()
	client, _, stop := startServeGreeting(t, dir, args...)
	return client, stop
}

func startServeGreeting(t testing.TB, dir string, args ...string) (client apitest.Client, greeting string, stop func()) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a daemon")
	}
	const token = "the-operators-token"
	ctx, cancel := context.WithCancel(t.Context())
	out, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", dir, "--admin-token", token}, args...), console{nil, stdout, t.Output()})
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		if got := <-status; got != 0 {
			t.Errorf("serve ended with status %d", got)
		}
	})
	t.Cleanup(stop)
	written := make([]byte, 4096)
	n, _ := out.Read(written) // The greeting is one write.
	greeting = string(written[:n])
	go io.Copy(io.Discard, out) //nolint:errcheck // It ends with the daemon.
	base, _, _ := strings.Cut(strings.TrimPrefix(greeting, "nightbook is at "), "\n")
	client = apitest.NewClient(t, base, token)
	client.Get("/readyz")
	return client, greeting, stop
}

func TestServeFromAnEmptyFolderToARestart(t *testing.T) {
	for _, name := range []string{"NIGHTBOOK_ADMIN_TOKEN", "NIGHTBOOK_DATABASE_URL", "NIGHTBOOK_SECRET_KEY", "NIGHTBOOK_CONFIG"} {
		t.Setenv(name, "")
	}
	dir := t.TempDir()
	operator, stop := startServe(t, dir, "--allow-networks", "127.0.0.0/8", "--poll-every", "1s")
	room := operator.Room(operator.Property())

	// This daemon runs on the real clock. A second request shows that the first poll was applied.
	soon := night.At(time.Now(), time.UTC).Sub(apitest.Today) + 10
	airbnb, polls := apitest.NewSite(t, "airbnb"), make(chan struct{}, 100)
	airbnb.Serve(func(w http.ResponseWriter, _ *http.Request) {
		polls <- struct{}{}
		_, _ = io.WriteString(w, apitest.Calendar("airbnb", apitest.Reserved(soon, soon+2, "HMAAAA1111")))
	})
	operator.Attach(room, airbnb)
	<-polls
	<-polls
	operator.WantFree(room, soon, "001")
	link := operator.Get(airbnb.Path).Str("feed_url")
	backup := operate(t, dir, operator, room, soon)
	moveInAndOut(t, dir, operator.Base)
	manageUsers(t, dir, operator.Base, stop)
	restore(t, dir, backup)

	again, greeting, stop := startServeGreeting(t, dir, "--public-url", operator.Base)
	if !strings.Contains(greeting, operator.Base+"/setup/") {
		t.Errorf("nobody has set up, yet it said: %s", greeting)
	}
	again.WantFree(room, soon, "001")
	again.Get(airbnb.Path).Is("feed_url", link)
	stop()

	_, errOut, status := nightbook(t, "", "serve", "--listen", "127.0.0.1:0", "--data-dir", dir, "--secret-key", strings.Repeat("ab", 32))
	if status != 1 || !strings.Contains(errOut, "another secret key than the secret_key setting") {
		t.Errorf("with another key: status %d, %s", status, errOut)
	}
}
