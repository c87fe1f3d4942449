//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/infra/postgres"
)

// anyMajor asks for any supported version.
const anyMajor = 0

// usualPlaces are where packages put the server without adding it to PATH.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin", // Debian, Ubuntu
	"/usr/pgsql-*/bin",          // Red Hat
	"/usr/lib/postgresql*/bin",  // SUSE
	"/usr/libexec/postgresql*",  // Alpine
	"/usr/local/pgsql/bin",      // From source
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/opt/local/lib/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/Library/PostgreSQL/*/bin",
}

var (
	versionLine  = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
	missingGlibc = regexp.MustCompile(`GLIBC_[\w.]+' not found`)
)

// findBinaries returns a folder with initdb and postgres of the given major
// version, downloading one if none is installed.
func (c *cluster) findBinaries(ctx context.Context, major int) (string, error) {
	return locate(ctx, c.account, candidateDirs(), major, func() (string, error) {
		return downloader{cacheDir: c.cacheDir(), progress: c.Progress}.fetch(ctx, major)
	})
}

// candidateDirs lists PATH, then the usual places with their newest first.
func candidateDirs() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

// locate returns the first of dirs that suits, else what download gives. Its
// error says why each installation was passed over.
func locate(ctx context.Context, as account, dirs []string, major int, download func() (string, error)) (string, error) {
	var reasons strings.Builder
	for _, dir := range dirs {
		if !exists(filepath.Join(dir, "postgres")) || !exists(filepath.Join(dir, "initdb")) {
			continue
		}
		err := checkBinaries(ctx, as, dir, major)
		if err == nil {
			return dir, nil
		}
		fmt.Fprintf(&reasons, "%v; ", err)
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	advise := func(err error) error { return fmt.Errorf("%s (%s%w)", installAdvice(major), reasons.String(), err) }
	dir, err := download()
	if err != nil {
		return "", advise(err)
	}
	if err := checkBinaries(ctx, as, dir, major); err != nil {
		return "", advise(explainDownload(err))
	}
	return dir, nil
}

// explainDownload says what a download needs, if it failed for want of the C library.
// Where there is no loader for it at all, the system says that the program does not exist.
func explainDownload(err error) error {
	if err == nil || runtime.GOOS != "linux" {
		return err
	}
	if !missingGlibc.MatchString(err.Error()) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("the downloaded one needs glibc 2.36 or later, as in Debian 12 or Ubuntu 24.04, "+
		"or else musl 1.2.4, and this system has neither; %w", err)
}

// checkBinaries runs the server as its account, which also finds missing
// libraries and folders that the account cannot enter.
func checkBinaries(ctx context.Context, as account, dir string, major int) error {
	output, err := as.command(ctx, filepath.Join(dir, "postgres"), "--version").CombinedOutput()
	match := versionLine.FindSubmatch(output)
	if err == nil && match == nil {
		err = errors.New("it gave no version")
	}
	if err != nil {
		who := "this user"
		if as.name != "" {
			who = fmt.Sprintf("the account %q", as.name)
		}
		if firstLine, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n"); firstLine != "" {
			err = fmt.Errorf("%s: %w", firstLine, err) // A loader repeats itself for each library.
		}
		return fmt.Errorf("%s cannot run the one in %s: %w", who, dir, err)
	}
	found, _ := strconv.Atoi(string(match[1]))
	if found < postgres.OldestMajor || major != anyMajor && found != major {
		return fmt.Errorf("the one in %s is version %d", dir, found)
	}
	return nil
}

func installAdvice(major int) string {
	need := fmt.Sprintf("PostgreSQL %d or later is needed", postgres.OldestMajor)
	install := "`apt install postgresql` or `dnf install postgresql-server`"
	if runtime.GOOS == "darwin" {
		install = "`brew install postgresql@17`"
	}
	if major != anyMajor {
		need = fmt.Sprintf("the data was written by PostgreSQL %d and needs that version", major)
		install = fmt.Sprintf("`apt install postgresql-%d` or `dnf install postgresql%[1]d-server`", major)
		if runtime.GOOS == "darwin" {
			install = fmt.Sprintf("`brew install postgresql@%d`", major)
		}
	}
	return need + ": install it with " + install + ", or set NIGHTBOOK_DATABASE_URL"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
