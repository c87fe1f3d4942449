//go:build linux || darwin

package private

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// process is one of PostgreSQL's programs, running on the cluster.
type process struct {
	cmd    *exec.Cmd
	output output
	exited chan struct{} // Closed once err and output are final.
	err    error
}

// spawn starts a program once nothing else is running on the cluster. The
// program outlives ctx.
func (c *cluster) spawn(ctx context.Context, input, program string, args ...string) (*process, error) {
	lock, err := c.lockCluster(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	p := &process{
		cmd:    c.account.command(context.WithoutCancel(ctx), filepath.Join(c.binDir, program), args...),
		output: output{log: c.Log},
		exited: make(chan struct{}),
	}
	p.cmd.ExtraFiles = []*os.File{lock} // Also the way in that account.reach names.
	p.cmd.Stdin = strings.NewReader(input)
	p.cmd.Stderr = &p.output
	p.cmd.WaitDelay = time.Second // Orphaned backends keep the pipe open.

	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the parent thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err != nil {
			return
		}
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// run runs a program to its end.
func (c *cluster) run(ctx context.Context, input, program string, args ...string) error {
	p, err := c.spawn(ctx, input, program, args...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.end(syscall.SIGTERM, shutdownWait)
		return ctx.Err()
	case <-p.exited:
	}
	if p.err != nil {
		return p.failure()
	}
	return nil
}

// end sends a signal and reports whether the process exited in time.
func (p *process) end(signal syscall.Signal, patience time.Duration) bool {
	_ = p.cmd.Process.Signal(signal) // Fails only if it has exited already.
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

// failure describes how an exited process ended, with its last words.
func (p *process) failure() error {
	return fmt.Errorf("%s ended (%s): %s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, strings.Join(p.output.last, "; "))
}

// output logs a program's lines and remembers the last few.
type output struct {
	log     *slog.Logger
	partial string
	last    []string
}

// sessionEnded matches what PostgreSQL calls fatal though it ends only one
// session, at a start, at a stop, or because the client left.
var sessionEnded = regexp.MustCompile(`^FATAL: (terminating .* due to administrator command|connection to client lost|` +
	`the database system is (shutting down|starting up|not yet accepting connections))`)

func isAlarming(line string) bool {
	return strings.HasPrefix(line, "PANIC:") || strings.HasPrefix(line, "FATAL:") && !sessionEnded.MatchString(line)
}

func (o *output) Write(data []byte) (int, error) {
	const keep = 5
	lines := strings.Split(o.partial+string(data), "\n")
	o.partial = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		if isAlarming(line) {
			o.log.Warn("postgres", "line", line)
		} else {
			o.log.Debug("postgres", "line", line)
		}
		o.last = append(o.last[max(0, len(o.last)-keep+1):], line)
	}
	return len(data), nil
}
