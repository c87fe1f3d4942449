//go:build linux

package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"
)

const (
	adminToken = "the-rigs-operator" // It guards throwaway data on loopback.
	// nowhere stands for the addresses that nothing should reach.
	nowhere = "http://127.0.0.1:1"
)

// Daemon is a running nightbook serve. Its embedded client is an operator's.
type Daemon struct {
	Process
	Client

	log    string
	exited chan struct{}
}

var serving = regexp.MustCompile(`msg=serving address=(\S+)`)

// Start runs a daemon with those flags, and returns once it serves.
func (r *Rig) Start(ctx context.Context, flags ...string) (*Daemon, error) {
	return r.StartCapped(ctx, 0, flags...)
}

// StartCapped is Start for a daemon to which the kernel refuses more than that many bytes.
func (r *Rig) StartCapped(ctx context.Context, memory int, flags ...string) (*Daemon, error) {
	log, err := os.CreateTemp(r.dir, "daemon-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	script := `exec "$0" serve "$@"`
	if memory > 0 { // Threads' stacks count in full, used or not.
		script = fmt.Sprintf("ulimit -s 1024 && ulimit -d %d && %s", memory>>10, script)
	}
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", script, r.program}, flags...)...) //nolint:gosec // Our own program.
	cmd.Env = r.environment()
	cmd.Stderr, cmd.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	d := &Daemon{Process: Process(cmd.Process.Pid), log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Being killed is part of its work.
		close(d.exited)
	}()
	err = Eventually(ctx, time.Minute, func() error {
		if found := serving.FindStringSubmatch(d.Log()); found != nil {
			d.Client = Client{Address: found[1], Token: adminToken}
		} else if d.Running() {
			return errors.New("it is still starting")
		}
		return nil
	})
	if d.Address == "" {
		d.End(syscall.SIGKILL)
		return nil, errors.Join(fmt.Errorf("the daemon did not start:\n%s", d.Log()), err)
	}
	return d, nil
}

func (r *Rig) environment() []string {
	return []string{
		"NIGHTBOOK_DATA_DIR=" + r.dir, "NIGHTBOOK_DATABASE_URL=" + r.URL, "NIGHTBOOK_ADMIN_TOKEN=" + adminToken, "NIGHTBOOK_LISTEN=127.0.0.1:0",
		"NIGHTBOOK_PUBLIC_URL=" + nowhere, "NIGHTBOOK_CHANNEX_URL=" + nowhere, "NIGHTBOOK_ALLOW_NETWORKS=127.0.0.1",
	}
}

// Run runs one of the program's commands to its end, and returns what it printed and the processor time that it used.
func (r *Rig) Run(ctx context.Context, args ...string) ([]byte, time.Duration, error) {
	cmd := exec.CommandContext(ctx, r.program, args...) //nolint:gosec // Our own program.
	cmd.Env = r.environment()
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, 0, fmt.Errorf("%s: %w\n%s%s", args[0], err, output, failed.Stderr)
	}
	if err != nil {
		return nil, 0, err
	}
	return output, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// Running reports whether the process has yet to end.
func (d *Daemon) Running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

// End sends the signal, and waits for the process to end.
func (d *Daemon) End(signal syscall.Signal) {
	if d.Running() && d.Signal(signal) == nil {
		<-d.exited
	}
}

// Log returns all that the daemon has logged.
func (d *Daemon) Log() string {
	text, _ := os.ReadFile(d.log)
	return string(text)
}
