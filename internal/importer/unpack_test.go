package importer

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/locale"
)

func TestEverySheetOfAWorkbookIsReadOrReported(t *testing.T) {
	for _, name := range []string{"homestay.xlsx", "homestay.xls"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		p, err := readFiles(Options{}, File{name, data})
		if err != nil {
			t.Fatal(err)
		}
		house := p.Properties[0]
		b := house.Bookings[0]
		got := fmt.Sprintln(house.Name, house.Rooms[0].Name, len(house.Bookings), b.Row, b.Dates.From, b.Dates.To, b.Guest.Name, b.Guest.Phone, b.Reference)
		if got != "Deodar House अटारी 1 3 2027-04-03 2027-04-05 मीरा नेगी 919812345670 5000000000\n" {
			t.Errorf("%s: %s", name, got)
		}
		says := func(remarks []Remark, sheet, words string) bool {
			return slices.ContainsFunc(remarks, func(r Remark) bool {
				return r.File == name+" ["+sheet+"]" && strings.Contains(r.Wording[locale.English], words)
			})
		}
		if len(p.Report.Problems) != 1 || !says(p.Report.Problems, "May", "column") || !says(p.Report.Notes, "Expenses", "not read") {
			t.Errorf("%s: %v, %v", name, p.Report.Problems, p.Report.Notes)
		}
	}
}

func TestAWorkbookWithNoUsableSheetIsRefusedByItsLikeliest(t *testing.T) {
	const page = "<table><tr><td>Menu</table><table><tr><td>Room<td>Check-in<td>Guest</table>"
	_, err := readFiles(Options{}, File{"f.xls", []byte(page)})
	if file, ok := errors.AsType[*Unreadable](err); !ok || file.File != "f.xls [2]" {
		t.Error(err)
	}
}
