package main

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// commandsOn returns a function that runs a command on a data folder, and wants that status and text.
func commandsOn(t *testing.T, dir string, command ...string) func(status int, want string, args ...string) string {
	return func(status int, want string, args ...string) string {
		t.Helper()
		out, errOut, got := nightbook(t, "", slices.Concat(command, args, []string{"--data-dir", dir, "--log-level", "warn"})...)
		if got != status || !strings.Contains(out+errOut, want) || status == 0 && errOut != "" {
			t.Errorf("%v: status %d, want %d and %q: %s%s", args, got, status, want, out, errOut)
		}
		return out
	}
}

// operate is part of the test of serve. It runs beside the daemon, whose site has
// sold a night from that day on, and returns a backup.
func operate(t *testing.T, dir string, operator apitest.Client, room string, sold int) string {
	do := commandsOn(t, dir)
	do(0, `{"items":[]}`, "rescues", "--json")
	operator.Connect(room, "airbnb", apitest.Reserved(sold, sold+1, "HMBBBB2222"))
	do(0, "airbnb, airbnb  -      Deodar House, Attic", "rescues", "--property", "deodar house")
	do(0, `"connections":2,"failing_connections":0,"paused_connections":0,"open_cases":1`, "status", "--json")
	do(0, "airbnb  ok", "sync", "--allow-networks", "127.0.0.1")
	do(1, "no such connection", "sync", "airbnb")
	do(1, `no property "Pine"`, "sync", "--property", "Pine")

	var token struct{ ID, Token string }
	if err := json.Unmarshal([]byte(do(0, "", "tokens", "create", "backstage", "--role", "support", "--json")), &token); err != nil {
		t.Fatal(err)
	}
	operator.As(token.Token).Cases(1)
	do(0, token.ID+"  support", "tokens")
	do(0, "Revoked", "tokens", "revoke", token.ID)
	operator.As(token.Token).Do("GET /v1/me", nil).Want(http.StatusUnauthorized)

	do(0, `{"check":"address.public","level":"warn"`, "doctor", "--json")
	do(1, "To mend: Put the daemon behind", "doctor", "--strict")
	file := filepath.Join(t.TempDir(), "backup.zip")
	do(1, "name a folder that exists", "backup", filepath.Join(file, "in.zip"))
	do(0, filepath.Join(dir, "secret.key"), "backup", file)
	return file
}

// restore goes on from operate, in a new data folder and with no daemon.
func restore(t *testing.T, old, file string) {
	dir := t.TempDir()
	do := commandsOn(t, dir)
	do(1, "fail  database", "doctor")
	do(1, "needs the secret key", "restore", file)
	key, err := os.ReadFile(filepath.Join(old, "secret.key"))
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "secret.key"), string(key))
	do(0, "Nothing was restored", "restore", file, "--check")
	do(0, "properties: 1, stays: 2, connections: 2", "restore", file)
	do(1, "2 of 2 connections have not been read", "resume")
	do(0, `{"resumed":true}`, "resume", "--force", "--json")
	do(0, `"state":"stopped"`, "status", "--json") // Though the backup shows jobs that ran a moment ago.
}
