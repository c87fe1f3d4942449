package spreadsheet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func sharedStrings(items string) []string {
	return []string{"xl/sharedStrings.xml", `<sst ` + mainSpace + `>` + items + `</sst>`}
}

// xlsOfOneString returns a workbook whose cells all have one string, and whose table claims that many.
func xlsOfOneString(rows, columns, length int, claimed uint32) []byte {
	var cells []byte
	for i := range rows * columns {
		cells = append(cells, biff(recordLabelSst, []uint16{uint16(i / columns), uint16(i % columns), 0}, uint32(0))...)
	}
	return xls(biff(recordSST, []uint32{claimed, claimed}, uint16(length), uint8(0), bytes.Repeat([]byte("a"), length)), cells)
}

// withHeaderField returns an .xls file with a field of its compound file's header overwritten.
func withHeaderField(t testing.TB, offset int, value uint32) []byte {
	file := fixture(t, "cells.xls")
	binary.LittleEndian.PutUint32(file[offset:], value)
	return file
}

// overLimit makes workbooks that are refused as too large.
var overLimit = map[string]func() []byte{
	"a large file":      func() []byte { return append([]byte("PK\x03\x04"), make([]byte, maxFileBytes)...) },
	"a zip bomb":        func() []byte { return xlsx(strings.Repeat(" ", maxUnpackedBytes)) },
	"the last cell":     func() []byte { return xlsx(`<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>`) },
	"the last xls cell": func() []byte { return xls(nil, biff(recordNumber, []uint16{65535, 65535, 0}, 1.0)) },
	"gaps": func() []byte {
		return xlsx(strings.Repeat(`<row><c r="IV1"><v>1</v></c></row>`, maxCells/maxColumns+1))
	},
	"a repeated xls one": func() []byte { return xlsOfOneString(50, 200, 8000, 1) },
	"a repeated string": func() []byte {
		row := `<row>` + strings.Repeat(`<c t="s"><v>0</v></c>`, 200) + `</row>`
		return xlsx(strings.Repeat(row, 5000), sharedStrings(`<si><t>`+strings.Repeat("a", 32_000)+`</t></si>`)...)
	},
	// Only the child's limit stops this one, inside excelize.
	"one row of a long string": func() []byte {
		return xlsx(`<row>`+strings.Repeat(`<c t="s"><v>0</v></c>`, 16_000)+`</row>`, sharedStrings(`<si><t>`+strings.Repeat("a", 1<<20)+`</t></si>`)...)
	},
	"many tables": func() []byte { return []byte(strings.Repeat("<table></table>", maxSheets+1)) },
}

func TestAWorkbookOverALimitIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("makes large files")
	}
	for name, file := range overLimit {
		if _, err := readAlone(file(), known); err == nil || err.Error() != errTooLarge.Error() {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAWorkbookAtTheLimitIsRead(t *testing.T) {
	sheets, err := readAlone(xlsOfOneString(maxCells/250, 250, 1, 1), func(string) bool { return true })
	if err != nil || len(sheets[0].Rows) != maxCells/250-1 {
		t.Error(err)
	}
}

func TestCountsThatLieAreNotBelieved(t *testing.T) {
	if _, err := readAlone(xlsOfOneString(2, 2, 1, math.MaxUint32), known); err != nil {
		t.Error(err)
	}
	want := read(t, fixture(t, "cells.xls"))
	for offset := 28; offset < 80; offset += 4 {
		for _, lie := range []uint32{0, 1, math.MaxInt32} {
			got, err := readAlone(withHeaderField(t, offset, lie), known)
			refused := slices.ContainsFunc([]error{errDamaged, errTooLarge, errNotASheet}, func(e error) bool { return fmt.Sprint(err) == e.Error() })
			if !refused && fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%#x at %d: %v, %v", lie, offset, got, err)
			}
		}
	}
}

func TestAParserThatPanicsCostsOnlyItsFile(t *testing.T) {
	// The child has no format for these bytes, and calls nil.
	if _, err := readInChild(t.Context(), []byte("room,price")); !errors.Is(err, errDamaged) {
		t.Error(err)
	}
}

// A small heap must not keep a parser that loops alive.
func TestTheChildsTimeRunsOut(*testing.T) {
	timeUp := make(chan time.Time)
	close(timeUp)
	awaitLimit(math.MaxUint64, timeUp)
}

func TestAnUploadsFilesShareItsLimits(t *testing.T) {
	half := map[string][]byte{
		"rows":  []byte("room,price\n" + strings.Repeat("a\n", maxUploadRows/2)),
		"cells": []byte("room,price\n" + strings.Repeat("a"+strings.Repeat(",", 999)+"\n", maxUploadCells/2000)),
		"text":  []byte("room,price\n" + strings.Repeat(strings.Repeat("a", 1<<16)+"\n", maxUploadTextBytes>>17)),
		"xls":   xlsOfOneString(maxUploadRows/2+1, 1, 1, 1),
	}
	for name, file := range half {
		r := Reader{Known: known, Bounded: true}
		_, first := r.Read(t.Context(), file)
		if _, second := r.Read(t.Context(), file); first != nil || !errors.Is(second, errUploadTooLarge) {
			t.Errorf("%s: %v, then %v", name, first, second)
		}
	}
}

func TestBlankRowsAndASecondAttemptCostAnUploadNothing(t *testing.T) {
	file := "room,price\n" + strings.Repeat("a\n,\n,\n", maxUploadRows-2) + `The 6" bed,1`
	if _, err := (&Reader{Known: known, Bounded: true}).Read(t.Context(), []byte(file)); err != nil {
		t.Error(err)
	}
}

func TestAnEndlessRowIsRefusedAndNotCut(t *testing.T) {
	if _, err := readAlone([]byte("room,price\na"+strings.Repeat(",", 2*maxRowBytes)+"\nb,1"), known); !errors.Is(err, errNotASheet) {
		t.Error(err)
	}
}

func TestACallerWhoHasGoneWaitsForNoChild(t *testing.T) {
	if err := oneChild.Acquire(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	defer oneChild.Release(1)
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := (&Reader{Known: known}).Read(ctx, xlsx(xlsxHeadings)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
