//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// loneGroup is a group id that distributions leave unassigned. Linux lets one
// process inspect another only if both user and group match, so running under
// it shuts out other programs that use the same account.
const loneGroup = 65530

// account is who the server runs as. The zero value is the daemon's own user.
type account struct {
	name       string
	credential *syscall.Credential
}

// serverAccount picks an unprivileged account when the daemon is root, as
// which PostgreSQL refuses to run.
func serverAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	const advice = "run nightbook as an ordinary user, or set NIGHTBOOK_DATABASE_URL"
	if runtime.GOOS != "linux" {
		return account{}, errors.New("PostgreSQL does not run as root: " + advice)
	}
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return account{}, errors.New("running PostgreSQL from root needs /proc: mount it, " + advice)
	}
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		if uid, err := strconv.ParseUint(found.Uid, 10, 32); err == nil && uid != 0 {
			return account{name, &syscall.Credential{Uid: uint32(uid), Gid: loneGroup}}, nil
		}
	}
	return account{}, errors.New(`PostgreSQL does not run as root, and there is no account "postgres" or "nobody": add one, ` + advice)
}

// command prepares a program to run as the account, without the daemon's
// environment and the secrets in it.
func (a account) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...) //nolint:gosec // PostgreSQL, from where the operator installed it.
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	if libraries := os.Getenv("LD_LIBRARY_PATH"); libraries != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	// In a group of its own it misses a terminal's Ctrl-C, and serves the daemon while that drains.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: a.credential}
	dieWithParent(cmd.SysProcAttr)
	return cmd
}

// reach names a file in the cluster folder as the server sees it.
//
// Another account cannot pass through root's private folders, and they must
// stay private. So it enters by the descriptor of the cluster folder that it
// inherits, which opens that folder and nothing above it.
func (a account) reach(clusterDir, name string) string {
	if a.credential != nil {
		clusterDir = "/proc/self/fd/3"
	}
	return filepath.Join(clusterDir, name)
}

// own gives the account a tree that is new, or that root has copied. The top
// changes last, so that an interrupted walk is repeated.
func (a account) own(dir string) error {
	if a.credential == nil {
		return nil
	}
	uid, gid := int(a.credential.Uid), int(a.credential.Gid)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	top, err := root.Stat(".")
	if err != nil {
		return err
	}
	if stat, ok := top.Sys().(*syscall.Stat_t); ok && int(stat.Uid) == uid {
		return root.Lchown("socket", uid, gid) // Made again if a copy left it out.
	}
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return root.Lchown(".", uid, gid)
}
