package importer_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
)

// checkEveryRowIsCounted is for any finished import.
func checkEveryRowIsCounted(t rapid.TB, r importer.Report) {
	t.Helper()
	for _, f := range r.Files {
		listed := slices.Clone(f.LeftOut)
		for _, passed := range f.ByReason() {
			listed = append(listed, passed.Rows...)
		}
		slices.Sort(listed)
		if f.Added+f.Updated+f.Waiting+f.Known+len(listed) != f.Read || len(slices.Compact(slices.Clone(listed))) != len(listed) {
			t.Errorf("the rows do not add up: %+v", f)
		}
		for _, problem := range r.Problems {
			if problem.File == f.File && problem.Row > 0 && !slices.Contains(f.LeftOut, problem.Row) {
				t.Errorf("row %d has a problem, and is not counted as left out: %+v", problem.Row, f)
			}
		}
	}
}

// rowsOf returns the account of a file's rows, in a line.
func rowsOf(f importer.FileRows) string {
	return fmt.Sprint(f.Sum(locale.Printer{Language: locale.English}), " ", f.ByReason())
}

func TestEachRowOfASheetHasItsReason(t *testing.T) {
	d := apitest.Start(t)
	d.Room(d.Property(), apitest.Body{"name": "Attic"})
	r := run(t, d, account.Admin, false, true, sheets(`Bookings of the season
Room,Check-in,Nights,Guest,Status
Attic,@1,2,Farah,Cancelled - refunded
Attic,@1,2,Gopal,Enquiry
Attic,@1,2,Hema,Held
Room,Check-in,Nights,Guest,Status
Attic,@-9,2,Imran,Never heard of
Cellar,@5,2,Jaya,
Attic,soon,2,Kabir,
Total,,12`))
	const rows = "8 rows: 1 new, 5 passed over, 2 left out [{cancelled 3} {past 7} {enquiry 4} {total_or_heading 6, 10}]"
	if got := rowsOf(r.Files[0]); got != rows {
		t.Error(got)
	}
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "Hema")
	var remarks bytes.Buffer
	_ = r.WriteRemarks(&remarks, locale.Printer{Language: locale.English})
	for _, line := range []string{"0.csv,4,,no,Passed over: Only an enquiry", "0.csv,5,Status,no,\"“Held”", "0.csv,8,Room,yes,", "8 rows: 1 new"} {
		if !strings.Contains(remarks.String(), line) {
			t.Errorf("no %q in\n%s", line, &remarks)
		}
	}
}

func TestAnyMixOfRowsAddsUp(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	d.Connect(d.Room(property, apitest.Body{"name": "Attic"}), "airbnb", apitest.Reserved(3, 5, "HMAAAA0003"))
	d.Room(property, apitest.Body{"name": "Garden", "units": 2})
	answers := importer.Answers{importer.AnswerKey(importer.AsksRoom, "Attic"): "Attic"} // It is too few for two rooms.
	for _, title := range []string{"Hut", "Attic, Garden", "Garden, Hut"} {
		answers[importer.AnswerKey(importer.AsksRoom, title)] = importer.NoRoom
	}
	rapid.Check(t, func(rt *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(rt, "cell") }
		var files []string
		for _, kind := range []struct{ headings, pattern string }{
			{"Room,Check-in,Check-out,Reference,Status,Group id,Advance", "ROOM,DATES,CODE,STATUS," + pick(",", "G,100")},
			{"Unit type,Check-in,Check-out,Book number,Status,Rooms,Booked by", "ROOM,DATES,CODE,STATUS," + pick("1", "2") + ",Lata"},
			{"Listing,Start date,End date,Confirmation code,Type,Amount,Paid out,Service fee", "ROOM,DATES,CODE,TYPE,900,,30"},
		} {
			text := kind.headings
			for range rapid.IntRange(0, 4).Draw(rt, "rows") {
				text += "\n" + pick(kind.pattern, kind.pattern, kind.pattern, "Total,4", kind.headings)
				text = strings.NewReplacer(
					"ROOM", pick("Attic", "Garden", "Hut", `"Attic, Garden"`, `"Garden, Hut"`), "DATES", pick("@3,@5", "@4,@7", "@-5,@-3", "@9,@8", "x,@9"),
					"CODE", pick("", "HMAAAA0003", "7000000001"), "STATUS", pick("ok", "ok", "cancelled", "inquiry", "pending"),
					"TYPE", pick("Reservation", "Reservation", "Adjustment", "Payout"),
				).Replace(text)
			}
			files = append(files, text)
		}
		im, err := d.App.PlanImport(t.Context(), account.Admin, sheets(files...), importer.Options{Answers: answers}, true)
		if err == nil {
			err = d.App.Import(t.Context(), account.Admin, im, func() bool { return true })
		}
		if err != nil {
			rt.Fatal(err)
		}
		checkEveryRowIsCounted(rt, im.Report)
	})
}
