//go:build linux || darwin

package private

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// Ends the sessions, then writes a checkpoint.
	fastShutdown = syscall.SIGINT
	// Skips the checkpoint; the next start recovers from the log.
	immediateShutdown = syscall.SIGQUIT
)

// serverArgs are the settings that postgresql.conf cannot change.
func (c *cluster) serverArgs(dataName string) []string {
	settings := []string{
		"listen_addresses=",
		"port=" + port,
		"unix_socket_directories=" + serverSocketDir,
		"unix_socket_permissions=0700",
		// Failed statements are the daemon's to report, and may quote guests' details.
		"log_min_messages=log",
		"log_min_error_statement=panic",
		"log_line_prefix=",
	}
	if c.Throwaway {
		settings = append(settings, "fsync=off", "synchronous_commit=off", "full_page_writes=off", "max_connections=400")
	}
	args := []string{"-D", c.account.reach(c.path(), dataName)}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// startPostmaster returns once the server accepts connections. Recovery after
// a crash takes as long as it takes, so only ctx limits the wait.
func (c *cluster) startPostmaster(ctx context.Context) (*process, error) {
	p, err := c.spawn(ctx, "", "postgres", c.serverArgs("data")...)
	if err != nil {
		return nil, err
	}
	for {
		select {
		case <-p.exited:
			return nil, p.failure()
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), c.stopPostmaster(p))
		case <-time.After(pollEvery):
		}
		if state := c.readPIDFile(); state.ready && state.pid == p.cmd.Process.Pid {
			return p, nil
		}
	}
}

func (c *cluster) stopPostmaster(p *process) error {
	signal := fastShutdown
	if c.Throwaway {
		signal = immediateShutdown
	}
	if p.end(signal, shutdownWait) {
		return nil
	}
	if !p.end(immediateShutdown, 10*time.Second) {
		p.end(syscall.SIGKILL, 10*time.Second)
	}
	return fmt.Errorf("the private database was cut off after %s; it will recover at the next start", shutdownWait)
}

// pidFile is what a postmaster says of itself in postmaster.pid.
type pidFile struct {
	pid   int
	ours  bool // Started by a daemon, not by hand.
	ready bool
}

func (c *cluster) pidFilePath() string { return c.path("data", "postmaster.pid") }

// readPIDFile returns the zero value for a missing or half-written file.
func (c *cluster) readPIDFile() pidFile {
	const pidLine, socketDirLine, statusLine = 0, 4, 7
	text, _ := os.ReadFile(c.pidFilePath())
	lines := strings.Split(string(text), "\n")
	pid, err := strconv.Atoi(lines[pidLine])
	if err != nil || pid <= 0 || len(lines) <= statusLine {
		return pidFile{}
	}
	return pidFile{
		pid:   pid,
		ours:  lines[socketDirLine] == serverSocketDir,
		ready: strings.TrimSpace(lines[statusLine]) == "ready",
	}
}
