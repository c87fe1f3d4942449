package spreadsheet

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func known(heading string) bool { return heading == "room" || heading == "price" }

func readAlone(file []byte, known func(string) bool) ([]Sheet, error) {
	return (&Reader{Known: known}).Read(context.Background(), file)
}

func read(t *testing.T, file []byte) []Sheet {
	t.Helper()
	sheets, err := readAlone(file, known)
	if err != nil {
		t.Fatal(err)
	}
	return sheets
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("room\tprice\r\nCafé\t4,200\r\n")
	for name, file := range map[string]string{
		"BOM":          "\ufeffroom,price\nCafé,\"4,200\"",
		"UTF-16":       wide,
		"Windows-1252": "room;price\r\nCaf\xe9;4,200\r\n;\r\n\r\n",
		"sep line":     "sep=|\rroom|price\rCafé|4,200\r",
		"untidy":       "room, price\n Cafe\u0301\u00a0, \"4,200\"\n",
	} {
		sheets, err := readAlone([]byte(file), known)
		if got := fmt.Sprint(sheets, err); got != "[{ {1 [room price]} [{2 [Café 4,200]}]}] <nil>" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestRowsAreNumberedAsInASpreadsheet(t *testing.T) {
	rows := read(t, []byte("Our rooms, 2027\n\nroom,price\n\"two\nlines\",1\n\n5\" bed,2\n"))[0].Rows
	if len(rows) != 2 || rows[0].Number != 4 || rows[1].Number != 6 {
		t.Error(rows)
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for file, want := range map[string]string{
		"\x89PNG\x00\x01":                        "not a spreadsheet",
		"room,price\n\"a,1\nb,2\n":               "line 2",
		"room,price\n5\" bed,1\n\"a,1\nb,2\nc,3": "line 3",
	} {
		if _, err := readAlone([]byte(file), known); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestTextIsNeverAFormulaAndComesBackWhole(t *testing.T) {
	formula := regexp.MustCompile(`(^|;)[\s"]*[-=+@]`)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringMatching(`[-=+@'0;,a][-=+@'0;,a" \n]{0,6}a`).Draw(t, "words")
		var file bytes.Buffer
		_ = Write(&file, [][]string{{"room"}, {Text(words)}})
		sheets, err := readAlone(file.Bytes(), known)
		if formula.MatchString(Text(words)) || err != nil || sheets[0].Rows[0].Cells[0] != words {
			t.Fatalf("%q came back as %v, %v", Text(words), sheets, err)
		}
	})
}
