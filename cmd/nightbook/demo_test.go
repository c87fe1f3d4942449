//go:build !race

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// Filling a demo is slow under the race detector, which sees that in package demo.
func TestTheDemoLeavesRealDataAloneAndNothingBehind(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a daemon")
	}
	const token = "the-operators-token"
	home, temporary := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{
		"TMPDIR": temporary, "NIGHTBOOK_LISTEN": "127.0.0.1:0", "NIGHTBOOK_ADMIN_TOKEN": token, "NIGHTBOOK_DATA_DIR": home,
		// Each of these would stop serve.
		"NIGHTBOOK_CONFIG": filepath.Join(home, "missing.toml"), "NIGHTBOOK_DATABASE_URL": "not a database",
		"NIGHTBOOK_SECRET_KEY": "not a key", "NIGHTBOOK_SMTP_URL": "not a server",
	} {
		t.Setenv(name, value)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, []string{"demo"}, console{nil, stdout, t.Output()})
	}()
	var base, greeting string
	for lines := bufio.NewScanner(out); lines.Scan() && !strings.Contains(lines.Text(), "Ctrl-C"); greeting += lines.Text() + "\n" {
		if address, ok := strings.CutPrefix(lines.Text(), "The nightbook demo is at "); ok {
			base = address
		}
	}
	if !strings.Contains(greeting, base+"/demo/as/host") || !strings.Contains(greeting, base+"/demo/as/support") || strings.Contains(greeting, token) {
		t.Errorf("the greeting is:\n%s", greeting)
	}
	operator := apitest.NewClient(t, base, token)
	operator.Cases(2)[0].Is("certainty", "confirmed")
	operator.As("another-token").Do("GET /v1/rescues", nil).Want(http.StatusUnauthorized)

	stop()
	if got := <-status; got != 0 {
		t.Errorf("the demo ended with status %d", got)
	}
	for _, dir := range []string{home, temporary} {
		if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
			t.Errorf("%s holds %v (%v)", dir, left, err)
		}
	}
}

func TestTheDemoListensOnLoopbackOnly(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, errOut, status := nightbook(t, "", "demo", "--listen", address); status != 1 || !strings.Contains(errOut, "loopback only") {
			t.Errorf("%s: status %d, %s", address, status, errOut)
		}
	}
}
