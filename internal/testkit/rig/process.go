//go:build linux

package rig

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Process is the id of a process that the rig started.
type Process int

// Signal sends the process a signal.
func (p Process) Signal(signal syscall.Signal) error {
	if p <= 0 { // These name whole groups.
		return syscall.ESRCH
	}
	return syscall.Kill(int(p), signal)
}

// read returns one of the kernel's files about the process, or nothing if it has ended.
func (p Process) read(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(text)
}

// Fields of the stat file, counted from the one after the program's name.
const parentField, firstTimeField, lastTimeField = 1, 11, 14

func (p Process) stat(field int) int {
	text := p.read("stat")
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if field >= len(fields) {
		return 0
	}
	n, _ := strconv.Atoi(fields[field])
	return n
}

// Children returns the processes that it has started.
func (p Process) Children() (children []Process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && Process(pid).stat(parentField) == int(p) {
			children = append(children, Process(pid))
		}
	}
	return children
}

// CPU returns the processor time used so far, with that of its children, living or not.
func (p Process) CPU() (used time.Duration) {
	const tick = 10 * time.Millisecond
	for _, member := range append(p.Children(), p) {
		for field := firstTimeField; field <= lastTimeField; field++ {
			used += time.Duration(member.stat(field)) * tick
		}
	}
	return used
}

// PeakMemory returns the most bytes that have been resident at once.
func (p Process) PeakMemory() int {
	_, rest, _ := strings.Cut(p.read("status"), "VmHWM:")
	var kilobytes int
	_, _ = fmt.Sscan(rest, &kilobytes) // Zero if it has ended.
	return kilobytes << 10
}

// Program returns the path of the file that it runs.
func (p Process) Program() string {
	program, _, _ := strings.Cut(p.read("cmdline"), "\x00")
	return program
}
