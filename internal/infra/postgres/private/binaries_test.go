//go:build linux || darwin

package private

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// installation makes a folder whose programs print a version.
func installation(t *testing.T, version string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"postgres", "initdb"} {
		script := "#!/bin/sh\necho '" + name + " (PostgreSQL) " + version + "'\n"
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700))
	}
	return dir
}

func offline() (string, error) { return "", errors.New("no network") }

func TestLocate(t *testing.T) {
	old, v16, v17 := installation(t, "14.9"), installation(t, "16.2 (Debian 16.2-1)"), installation(t, "17beta1")
	dirs := []string{t.TempDir(), old, v17, v16}
	for major, want := range map[int]string{anyMajor: v17, 16: v16} {
		if got, err := locate(t.Context(), account{}, dirs, major, offline); err != nil || got != want {
			t.Errorf("version %d: got %q, %v; want %q", major, got, err, want)
		}
	}

	got, err := locate(t.Context(), account{}, []string{old}, anyMajor, func() (string, error) { return v16, nil })
	if err != nil || got != v16 {
		t.Errorf("got %q, %v; want the download", got, err)
	}

	_, err = locate(t.Context(), account{}, []string{old}, anyMajor, offline)
	wantError(t, err, "15 or later", "install postgresql", "NIGHTBOOK_DATABASE_URL", old+" is version 14", "no network")
	_, err = locate(t.Context(), account{}, dirs, 15, offline)
	wantError(t, err, "written by PostgreSQL 15")

	must(t, os.Chmod(filepath.Join(v16, "postgres"), 0o600))
	_, err = locate(t.Context(), account{}, []string{v16}, anyMajor, offline)
	wantError(t, err, "cannot run the one in "+v16, "permission denied")
}

func TestADownloadThatTheSystemCannotLoadSaysWhatItNeeds(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has glibc")
	}
	for script, blamed := range map[string]bool{
		"#!/bin/sh\necho \"postgres: /lib64/libc.so.6: version \\`GLIBC_2.36' not found (required by postgres)\" >&2; exit 1": true,
		"#!/lib/no-such-loader.so\n":            true,
		"#!/bin/sh\necho out of memory; exit 1": false,
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "postgres"), []byte(script), 0o700))
		_, err := locate(t.Context(), account{}, nil, anyMajor, func() (string, error) { return dir, nil })
		wantError(t, err, "install postgresql", "cannot run the one in "+dir)
		if strings.Contains(err.Error(), "needs glibc 2.36") != blamed {
			t.Errorf("%q gave: %v", script, err)
		}
	}
}

// The checksums are compiled in, so a stand-in server can only be refused.
func TestDownloadShowsProgressAndRefusesTheWrongBytes(t *testing.T) {
	const size = 5_000_000
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(size))
		_, _ = io.WriteString(w, strings.Repeat("x", size))
	}))
	defer server.Close()

	for major := range releases {
		var progress strings.Builder
		_, err := downloader{cacheDir: t.TempDir(), baseURL: server.URL, progress: &progress}.fetch(t.Context(), major)
		wantError(t, err, "SHA-256 mismatch")
		if !strings.HasSuffix(progress.String(), "  2 of 5 MB\n  4 of 5 MB\n  5 of 5 MB\n") {
			t.Errorf("progress was %q", &progress)
		}
	}
}

func TestDownloadIsSharedForReadingOnly(t *testing.T) {
	cache := t.TempDir()
	tree := filepath.Join(cache, "release")
	program, library := filepath.Join(tree, "postgres"), filepath.Join(tree, "postgres.bki")
	must(t, errors.Join(os.Chmod(cache, 0o700), os.Mkdir(tree, 0o700),
		os.WriteFile(program, nil, 0o700), os.WriteFile(library, nil, 0o600)))
	must(t, shareTree(cache, tree))
	for path, want := range map[string]os.FileMode{cache: 0o755, tree: 0o755, program: 0o755, library: 0o644} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v, %v; want %v", path, info, err, want)
		}
	}
}
