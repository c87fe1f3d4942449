package spreadsheet

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// xlsxAtLimit has [maxCells] cells: half of them strings that all differ, and half numbers.
func xlsxAtLimit() []byte {
	var rows, items strings.Builder
	for row := 1; row <= maxCells/10; row++ {
		fmt.Fprintf(&rows, `<row r="%d">`, row)
		for i := range 5 {
			fmt.Fprintf(&rows, `<c r="%c%d" t="s"><v>%d</v></c><c r="%c%[2]d"><v>%[2]d.5</v></c>`, 'A'+2*i, row, (row-1)*5+i, 'B'+2*i)
			fmt.Fprintf(&items, `<si><t>देवदार house, guest %d of %d</t></si>`, i, row)
		}
		rows.WriteString(`</row>`)
	}
	return xlsx(rows.String(), sharedStrings(items.String())...)
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// BenchmarkChild reports the processor time and peak memory of the process that parses a workbook.
func BenchmarkChild(b *testing.B) {
	files := maps.Clone(overLimit)
	delete(files, "a large file") // No child is started for it.
	files["xlsx at the limit"] = xlsxAtLimit
	files["xls at the limit"] = func() []byte { return xlsOfOneString(maxCells/10, 10, maxTextBytes/maxCells, 1) }
	files["lying header"] = func() []byte { return withHeaderField(b, 44, math.MaxInt32) }
	files["millions of styles"] = func() []byte {
		return xlsx("", "xl/styles.xml", `<styleSheet `+mainSpace+`><cellXfs>`+strings.Repeat("<xf/>", 6<<20)+`</cellXfs></styleSheet>`)
	}
	files["small"] = func() []byte { return fixture(b, "cells.xlsx") }
	for _, name := range slices.Sorted(maps.Keys(files)) {
		b.Run(name, func(b *testing.B) {
			file := files[name]()
			for b.Loop() {
				child := exec.Command(os.Args[0])
				child.Env, child.Stdin = []string{childVariable + "=1"}, bytes.NewReader(file)
				if err := child.Start(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(watchPeak(child.Process.Pid), "peak-MB")
				_ = child.Wait() // It fails if it is over its limit.
				b.ReportMetric((child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}

// watchPeak follows a process to its end. The peak that wait gives would include its parent's.
func watchPeak(pid int) (megabytes float64) {
	for range time.Tick(time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := peakResident.FindSubmatch(status)
		if match == nil {
			break
		}
		kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
		megabytes = kilobytes / 1024
	}
	return megabytes
}

func TestAWorkbookIsReadAfterTheProgramsFileHasGone(t *testing.T) {
	const name = "a-copy-that-removes-itself"
	if filepath.Base(os.Args[0]) == name {
		if err := os.Remove(os.Args[0]); err != nil {
			t.Fatal(err)
		}
		read(t, xlsx(xlsxHeadings))
		return
	}
	program := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command("cp", os.Args[0], program).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if output, err := exec.Command(program, "-test.run", t.Name()).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
