//go:build linux || darwin

package private

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const downloadTimeout = 20 * time.Minute

// releases are the builds whose checksums are compiled in.
var releases = map[int]embedded.PostgresVersion{
	anyMajor: embedded.V18,
	15:       embedded.V15,
	16:       embedded.V16,
	17:       embedded.V17,
	18:       embedded.V18,
}

// downloader fetches PostgreSQL once, and finds it in its cache after that.
type downloader struct {
	cacheDir string
	baseURL  string // Empty for the publisher's.
	progress io.Writer
}

// cacheDir is somewhere that the server's account can run programs from.
func (c *cluster) cacheDir() string {
	if c.account.credential != nil {
		return "/var/cache/nightbook"
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "nightbook")
	}
	return filepath.Join(c.home, "downloads")
}

// fetch returns the folder of the programs.
func (d downloader) fetch(ctx context.Context, major int) (string, error) {
	release, ok := releases[major]
	if !ok {
		return "", fmt.Errorf("there is no download of version %d", major)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	provider := embedded.DownloadProvider{
		CacheDir: d.cacheDir,
		BaseURL:  d.baseURL,
		Client:   &http.Client{Transport: meteredTransport{d.progress}},
	}
	installed, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", fmt.Errorf("the download failed: %w", err)
	}
	// The lease only guards against pruning, and nothing prunes this cache.
	if err := installed.Release(); err != nil {
		return "", err
	}
	if err := shareTree(d.cacheDir, filepath.Dir(installed.Dir)); err != nil {
		return "", err
	}
	return filepath.Join(installed.Dir, "bin"), nil
}

// shareTree lets the server's account read and run a download, which is
// unpacked for its owner alone.
func shareTree(cacheDir, tree string) error {
	share := func(path string) error {
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return err
		}
		owner := info.Mode().Perm() & 0o500
		return os.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
	}
	if err := share(cacheDir); err != nil {
		return err
	}
	return filepath.WalkDir(tree, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return share(path)
	})
}

// meteredTransport reports how much of each download has arrived.
type meteredTransport struct{ progress io.Writer }

func (t meteredTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusOK {
		fmt.Fprintln(t.progress, "No suitable PostgreSQL is installed. Downloading one, this time only.")
		resp.Body = &meter{ReadCloser: resp.Body, progress: t.progress, total: resp.ContentLength}
	}
	return resp, err
}

// meter prints a line for every few megabytes, which suits logs as well as terminals.
type meter struct {
	io.ReadCloser
	progress    io.Writer
	read, total int64
}

func (m *meter) Read(p []byte) (int, error) {
	const megabyte, step = 1e6, 2e6
	n, err := m.ReadCloser.Read(p)
	before := m.read
	m.read += int64(n)
	switch {
	case before/step == m.read/step && (n == 0 || m.read != m.total):
	case m.total > 0:
		fmt.Fprintf(m.progress, "  %.0f of %.0f MB\n", float64(m.read)/megabyte, float64(m.total)/megabyte)
	default:
		fmt.Fprintf(m.progress, "  %.0f MB\n", float64(m.read)/megabyte)
	}
	return n, err
}
