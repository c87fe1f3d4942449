package spreadsheet

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"nightbook/master/refusal"
)

// A workbook is parsed by a second copy of the program. A goroutine can be neither stopped nor
// kept to a share of memory, and a few bytes can make a parser loop or ask for gigabytes.
const (
	childVariable = "NIGHTBOOK_PARSE_WORKBOOK"

	maxChildMemory = 256 << 20
	maxChildTime   = 20 * time.Second

	exitPanicked  = 2 // The runtime's.
	exitOverLimit = 3
)

// oneChild makes [maxChildMemory] the limit for all uploads together.
var oneChild = semaphore.NewWeighted(1)

// reply is what the child writes.
type reply struct {
	Sheets  []Sheet
	Refusal refusal.Message
}

// Taking over here, and not in main, serves every program that reads workbooks, tests included.
func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	debug.SetMemoryLimit(maxChildMemory * 3 / 4) // So that garbage is not what reaches the limit.
	go func() {
		awaitLimit(maxChildMemory, time.After(maxChildTime))
		os.Exit(exitOverLimit)
	}()
	if err := gob.NewEncoder(os.Stdout).Encode(parse(os.Stdin)); err != nil {
		os.Exit(1)
	}
	syscall.Exit(0) // Under the race detector, os.Exit would first sleep for a second.
}

// awaitLimit returns once the heap is over that many bytes, or the time is up.
func awaitLimit(heapBytes uint64, timeUp <-chan time.Time) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-timeUp:
			return
		case <-tick:
		}
		if metrics.Read(heap); heap[0].Value.Uint64() > heapBytes {
			return
		}
	}
}

func parse(file io.Reader) reply {
	var book workbook
	data, err := io.ReadAll(file)
	if err == nil {
		err = formatOf(data)(data, &book)
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return reply{Refusal: refused.Message}
	}
	if err != nil {
		return reply{Refusal: errDamaged.Message}
	}
	return reply{Sheets: book.filledSheets()}
}

// thisProgram returns a path to the running program. That of Linux outlasts an upgrade of its file.
func thisProgram() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// readInChild returns a workbook's sheets, with their headings still among the rows.
func readInChild(ctx context.Context, data []byte) ([]Sheet, error) {
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	program, err := thisProgram()
	if err != nil {
		return nil, fmt.Errorf("parse a workbook: %w", err)
	}
	child := exec.CommandContext(ctx, program) //nolint:gosec // It is this program.
	child.Env, child.Stdin = []string{childVariable + "=1"}, bytes.NewReader(data)
	if err := oneChild.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	output, err := child.Output()
	oneChild.Release(1)
	switch code := child.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case code == exitOverLimit:
		return nil, errTooLarge
	case code == exitPanicked:
		return nil, errDamaged
	case err != nil:
		return nil, fmt.Errorf("parse a workbook: %w", err)
	}
	var r reply
	if err := gob.NewDecoder(bytes.NewReader(output)).Decode(&r); err != nil {
		return nil, fmt.Errorf("parse a workbook: %w", err)
	}
	if !r.Refusal.IsZero() {
		return nil, &refusal.Error{Code: refusal.Invalid, Message: r.Refusal}
	}
	return r.Sheets, nil
}
