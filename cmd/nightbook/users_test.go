package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// manageUsers is part of the test of serve, since making a database is slow. It
// begins beside the daemon, and goes on after stopping it.
func manageUsers(t *testing.T, dir, base string, stop func()) {
	users := commandsOn(t, dir, "users")
	users(0, base+"/join/", "invite", "asha@example.com", "--name", "Asha", "--account", "default")
	users(1, `no account "Deodar"`, "invite", "bhim@example.com", "--name", "Bhim", "--account", "Deodar")
	users(0, "asha@example.com  host  invited  Asha  Default", "list")
	var link struct{ Email, Link string }
	if err := json.Unmarshal([]byte(users(0, "", "reset", "ASHA@example.com", "--json")), &link); err != nil || !strings.HasPrefix(link.Link, base) {
		t.Errorf("%+v, %v", link, err)
	}
	users(1, "nobody signs in as", "remove", "sha@example.com")
	stop()
	users(0, "Removed Asha", "remove", link.Email)
}

func TestACommandMakesNoInstallation(t *testing.T) {
	t.Setenv("NIGHTBOOK_DATABASE_URL", "")
	dir := t.TempDir()
	_, errOut, status := nightbook(t, "", "users", "list", "--data-dir", dir)
	if made, _ := os.ReadDir(dir); status != 1 || !strings.Contains(errOut, "there is no database in") || len(made) != 0 {
		t.Errorf("status %d, %s, and it made %v", status, errOut, made)
	}
}
