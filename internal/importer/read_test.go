package importer

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/configs"
	"nightbook/ical"
	"nightbook/internal/locale"
	"nightbook/master/terms"
)

var (
	sites, _    = ical.ParseSites(configs.Sites)
	layouts, _  = ParseLayouts(sites, configs.Layouts)
	newYearsEve = time.Date(2026, 12, 31, 6, 0, 0, 0, time.UTC)
)

func plan(t *testing.T, file string, order DateOrder) *Plan {
	t.Helper()
	return planWith(t, Options{Dates: order}, file)
}

// planWith reads files named 1.csv, 2.csv and so on, without matching any listing.
func planWith(t *testing.T, opts Options, texts ...string) *Plan {
	t.Helper()
	var files []File
	for i, text := range texts {
		files = append(files, File{fmt.Sprint(i+1, ".csv"), []byte(text)})
	}
	p, err := readFiles(opts, files...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func readFiles(opts Options, files ...File) (*Plan, error) {
	p := newPlan(sites, layouts, newYearsEve, opts)
	return p, p.read(context.Background(), files)
}

// asked returns the open questions, each with its rows and answers.
func asked(p *Plan) string {
	var all []string
	for _, q := range p.questions.List {
		text := fmt.Sprintf("%s [%s]", q.Key(), q.Rows)
		for _, c := range q.Choices {
			text += " " + c.Value
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestAmounts(t *testing.T) {
	for cell, want := range map[string]terms.Money{
		"₹4,200": 420000, "Rs. 4200/-": 420000, "4 200 INR": 420000, "?4,200": 420000, "४२००": 420000, "1,20,000.50": 12000050,
		"4.200,50": 420050, "42,5": 4250, "4.200": 0, "$50": 0, "-5": 0, "4.2k": 0, "3000-4000": 0,
	} {
		if got, err := (Amount{"price", cell}).In("INR"); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: %d, %v", cell, got, err)
		}
	}
}

func TestDatesAndPhones(t *testing.T) {
	for cells, want := range map[string]string{
		"2027-03-14 00:00:00;9876543210.0":            "9876543210",
		"14-Mar-27;'+91 98765 43210":                  "+91 98765 43210",
		`Sunday, March 14th, 2027;"=""09876543210"""`: "09876543210",
		"46460;9.19876543211E+11":                     "919876543211",
		"14.3.2027 2:00 PM;9.19877E+11":               "",
		"3/14/27;-98674":                              "",
	} {
		p := plan(t, "Room;CHECK IN;Mobile;Nights\nAttic;"+cells+";2", "")
		b := p.Properties[0].Bookings[0]
		if noted := strings.Contains(fmt.Sprint(p.Report.Notes), "digits are lost"); b.Dates.From.String() != "2027-03-14" || b.Guest.Phone != want || noted != (want == "") {
			t.Errorf("%s: %v, %q, noted %v", cells, b.Dates, b.Guest.Phone, noted)
		}
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	const file = "room,check-in,nights\nA,03/04/2027,1\n"
	for _, doubtful := range []string{file, file + "A,13/04/2027,1\nA,04/13/2027,1"} {
		if got := asked(plan(t, doubtful, "")); got != "dates 1.csv [2] day-first month-first" {
			t.Error(got)
		}
	}
	for want, p := range map[string]*Plan{"2027-03-04": plan(t, file, MonthFirst), "2027-04-03": plan(t, file+"A,13/04/2027,1", "")} {
		if got := p.Properties[0].Bookings[0].Dates.From.String(); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestASheetOfRoomsAsPeopleKeepIt(t *testing.T) {
	p := plan(t, `Our rooms
Homestay,Room,Rate (₹),Airbnb iCal,Site,Link,Sleeps
Deodar,Attic,4200,http://127.0.0.1/a,,,
,,"₹4,200",,Booking.com,http://127.0.0.1/b,
,Garden,3000,http://127.0.0.1/a,,,
Deodar,Loft,4,200,,,,2
deodar,attic,5000,,,,
Deodar,Hut,900,,,,two
Total,,12200
`, "")
	var problems []string
	for _, r := range p.Report.Problems {
		problems = append(problems, fmt.Sprint(r.Row, " ", r.Column))
	}
	if got := strings.Join(problems, "|"); got != "5 Airbnb iCal|6 |7 Rate (₹)|8 Sleeps" {
		t.Error(got, p.Report.Problems[0].Wording[locale.English])
	}
	if rooms := p.Properties[0].Rooms; len(p.Properties) != 1 || len(rooms) != 2 || rooms[0].Feeds[0].Site != "airbnb" || rooms[0].Feeds[1].Site != "booking" {
		t.Errorf("%+v", rooms)
	}
}

func TestATemplateImportsNothingAndHasNoStrangeColumn(t *testing.T) {
	for name := range Templates {
		var file bytes.Buffer
		_ = WriteTemplate(&file, name)
		if p := plan(t, file.String(), ""); len(p.Properties)+len(p.Report.Problems)+len(p.Report.Notes) > 0 {
			t.Errorf("%s: %+v", name, p.Report)
		}
	}
}
