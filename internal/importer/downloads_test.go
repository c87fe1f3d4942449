package importer

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"nightbook/configs"
	"nightbook/internal/locale"
)

const (
	airbnbReservations = `"Confirmation code","Status","Guest name","Contact","# of adults","# of children","# of infants","Start date","End date","# of nights","Booked","Listing","Earnings"
"HMQ1","Arriving in 3 days","Zoë Pinto","+91 98111 22233","2","2","1","2027-02-03","2027-02-05","2","2026-11-20","Attic","₹7,760.00"
"HMQ2","Canceled by Airbnb","Om Roy","","1","0","0","2027-02-06","2027-02-07","1","2026-11-21","Attic","₹0.00"
`
	earningsHeadings = "Date,Type,Confirmation code,Start date,End date,Nights,Guest,Listing,Currency,Amount,Paid out,Service fee,Gross earnings\n"
	airbnbEarnings   = earningsHeadings + `2027-02-04,Payout,,,,,,,INR,,7752.00,,
2027-02-04,Tax Withholding for India Income,HMQ1,2027-02-03,2027-02-05,2,Zoë Pinto,Attic,INR,-8.00,,,
2027-02-04,Reservation,HMQ1,2027-02-03,2027-02-05,2,Zoë Pinto,Attic,INR,7760.00,,240.00,8000.00
`
	bookingReservations = `Book number,Booked by,Guest name(s),Check-in,Check-out,Booked on,Status,Rooms,Persons,Price,Commission %,Commission amount,Payment method,Remarks,Unit type,Duration (nights),Phone number
7000000001,"Pinto, Zoë",,2027-02-03,2027-02-05,2026-11-20 09:15:00,ok,1,4,8000 INR,15,1200 INR,bank_transfer,By the night bus,Attic,2,919811122233
7000000002,"Roy, Om",Om Roy,2027-02-06,2027-02-07,2026-11-21 10:00:00,cancelled_by_hotel,1,1,4000 INR,15,,,,Attic,1,
`
	agodaBookings = `BookingIDExternal_reference_ID,Status,StayDateFrom,StayDateTo,BookedDate,Customer_Name,No_of_adult,RoomType,PaymentModel,ReferenceSellInclusive,Total_inclusive_rate
1800000001,Amended,2027-02-03,2027-02-05,2026-11-20,Zoë Pinto,2,Attic,Prepaid,0,6800
`
)

// placed reads downloads for an account whose one room is Attic.
func placed(t *testing.T, opts Options, texts ...string) *Plan {
	t.Helper()
	p := planWith(t, opts, texts...)
	var known accountRooms
	known.addRoom(&accountProperty{name: "Deodar", currency: "INR"}, "Attic", 9)
	p.placeReservations(known)
	return p
}

// said returns the plan's bookings, with their amounts as total/payout/commission.
func said(p *Plan) string {
	var all []string
	for _, planned := range p.Properties {
		for _, b := range planned.Bookings {
			line := fmt.Sprintf("%s %s %s %s %s %d %s/%s/%s %s", b.Source, b.Reference, b.Dates, b.Guest.Name, b.Guest.Phone, b.Guest.Party,
				b.details["total"].text, b.details["payout"].text, b.details["commission"].text, b.Note)
			if b.Cancelled {
				line = b.Reference + " cancelled"
			}
			all = append(all, strings.Join(strings.Fields(line), " "))
		}
	}
	return strings.Join(all, "; ")
}

func remarks(p *Plan) (text string) {
	for _, r := range append(p.Report.Problems, p.Report.Notes...) {
		text += strings.ReplaceAll(r.Wording[locale.English], "\u00a0", " ") + "\n"
	}
	return text
}

func TestEachDownloadReadsTheSameHoweverItIsSaved(t *testing.T) {
	date := regexp.MustCompile(`20(\d\d)-(\d\d)-(\d\d)`)
	dates := func(as string) func(string) string {
		return func(text string) string { return date.ReplaceAllString(text, as) }
	}
	separated := func(by string) func(string) string {
		return func(text string) string {
			return regexp.MustCompile(`"[^"]*"|,`).ReplaceAllStringFunc(text, func(found string) string {
				if found == "," {
					return by
				}
				return found
			})
		}
	}
	ways := map[string]func(string) string{
		"as it came": func(text string) string { return text },
		"semicolons": separated(";"),
		"a title":    func(text string) string { return "Reservations,Deodar House\n\n" + text },
		"capitals": func(text string) string {
			headings, rows, _ := strings.Cut(text, "\n")
			return strings.ToUpper(headings) + "\r\n" + rows
		},
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t")(text))
			return wide
		},
		"a broken name":   strings.NewReplacer(`"Zoë Pinto"`, "\"Zoë\nPinto\"").Replace,
		"Windows-1252":    strings.NewReplacer("ë", "\xeb", "₹", "?").Replace,
		"day first":       dates("$3/$2/20$1"),
		"month first":     dates("$2/$3/20$1"),
		"short years":     dates("$3.$2.$1"),
		"thousands":       strings.NewReplacer("7000000001", "7 000 000 001", "7000000002", "7.000.000.002", "919811122233", "919.811.122.233").Replace,
		"wide digits":     strings.NewReplacer("1800000001", "１８００００００0１").Replace,
		"phone as number": strings.NewReplacer("919811122233", "9.19811122233E+11").Replace,
	}
	for file, want := range map[string]string{
		airbnbReservations:  "airbnb HMQ1 2027-02-03 to 2027-02-05 Zoë Pinto +91 98111 22233 4 /7760.00/; HMQ2 cancelled",
		airbnbEarnings:      "airbnb HMQ1 2027-02-03 to 2027-02-05 Zoë Pinto 0 8000.00/7760.00/240.00",
		bookingReservations: "booking 7000000001 2027-02-03 to 2027-02-05 Zoë Pinto +919811122233 4 8000.00//1200.00 By the night bus; 7000000002 cancelled",
		agodaBookings:       "agoda 1800000001 2027-02-03 to 2027-02-05 Zoë Pinto 2 /6800.00/",
	} {
		for way, save := range ways {
			if p := placed(t, Options{}, save(file)); said(p) != want || asked(p)+remarks(p) != "" {
				t.Errorf("%s:\n got %s\nwant %s\n%s%s", way, said(p), want, asked(p), remarks(p))
			}
		}
	}
}

func TestALayoutsUsualDatesAreOnlyAHint(t *testing.T) {
	file := "Type,Confirmation code,Start date,Nights,Listing,Amount,Paid out,Host fee\nReservation,HMQ1,03/04/2027,2,Attic,970,,30"
	if got := asked(placed(t, Options{}, file)); got != "dates 1.csv [2] month-first day-first" {
		t.Error(got)
	}
	// The person's word is for the file that does not show, and not for the one that does.
	other := strings.NewReplacer("HMQ1", "HMQ2", "03/04", "05/13").Replace(file)
	const want = "airbnb HMQ1 2027-04-03 to 2027-04-05 0 1000.00/970.00/30.00; airbnb HMQ2 2027-05-13 to 2027-05-15 0 1000.00/970.00/30.00"
	if got := said(placed(t, Options{Dates: DayFirst}, file, other)); got != want {
		t.Error(got)
	}
}

func TestTheLinesOfOneCodeAddUp(t *testing.T) {
	const (
		short  = "2027-02-04,Reservation,HMQ1,2027-02-03,2027-02-05,2,Om,Attic,INR,7760,,240,8000\n"
		first  = "2027-02-02,Reservation,HMQ1,2027-02-01,2027-03-18,45,Om,Attic,INR,58200,,1800,60000\n"
		second = "2027-03-02,Reservation,HMQ1,2027-02-01,2027-03-18,45,Om,Attic,INR,29100,,900,30000\n"
		whole  = "2027-02-01 to 2027-03-18 Om 0 90000.00/87300.00/2700.00"
	)
	for name, c := range map[string]struct {
		files      []string
		want, note string
	}{
		"both instalments":     {[]string{second + first}, whole, ""},
		"paid and upcoming":    {[]string{first, second}, whole, ""},
		"overlapping files":    {[]string{first, first + second}, whole, ""},
		"their own nights":     {[]string{strings.Replace(first, ",45,", ",28,", 1) + strings.Replace(second, ",45,", ",17,", 1)}, whole, ""},
		"only the first":       {[]string{first}, "2027-02-01 to 2027-03-18 Om 0 //", "every instalment"},
		"only the last, twice": {[]string{second, second}, "2027-02-01 to 2027-03-18 Om 0 //", "every instalment"},
		"February is a month":  {[]string{strings.Replace(first, "03-18,45", "03-03,30", 1)}, "2027-02-01 to 2027-03-03 Om 0 //", "every instalment"},
		"an adjustment":        {[]string{short + "2027-02-05,Adjustment,HMQ1,,,,,,INR,-970,,-30,"}, "Om 0 7000.00/6790.00/210.00", ""},
		"a damage claim":       {[]string{short + "2027-02-06,Resolution Payout,HMQ1,,,,,,INR,500,,,500"}, "Om 0 8000.00/7760.00/240.00", "not counted"},
		"a new kind of line":   {[]string{short + "2027-02-06,Goodwill,HMQ1,,,,,,INR,500,,,500"}, "Om 0 8000.00/7760.00/240.00", "“Goodwill”"},
		"all taken back":       {[]string{short + "2027-02-05,Adjustment,HMQ1,,,,,,INR,(7760),,-240,-8000"}, "Om 0 //", "taken back"},
		"another currency":     {[]string{strings.Replace(short, "INR", "USD", 1)}, "Om 0 //", "is in USD"},
		"a night more": {
			[]string{"2027-02-06,Reservation,HMQ1,2027-02-03,2027-02-06,3,Om,Attic,INR,3880,,120,4000\n" + short},
			"2027-02-03 to 2027-02-06 Om 0 12000.00/11640.00/360.00", "other dates",
		},
	} {
		var files []string
		for _, rows := range c.files {
			files = append(files, earningsHeadings+rows)
		}
		p := placed(t, Options{}, files...)
		if got := said(p); !strings.HasSuffix(got, c.want) || strings.Contains(got, ";") || !strings.Contains(remarks(p), c.note) || c.note == "" && remarks(p) != "" {
			t.Errorf("%s: %s\n%s", name, got, remarks(p))
		}
	}
	if got := asked(placed(t, Options{}, earningsHeadings+strings.Replace(short, "Reservation", "Réservation", 1))); got != "status réservation [2] coming cancelled" {
		t.Error(got)
	}
}

func TestAHostsOwnSheetIsNeverASitesDownload(t *testing.T) {
	for file, note := range map[string]string{
		"Booking number,Room type,Check-in,Check-out,Status,Booked by,Commission %\n17,Attic,2027-02-03,2027-02-05,ok,Lata,15": "own sheet",
		strings.Replace(airbnbReservations, "Listing", "Room", 1):                                                              "looks like Airbnb's download",
	} {
		p := plan(t, file, "")
		if b := p.Properties[0].Bookings[0]; b.Downloaded || b.Source != "" || b.details["commission"].text != "" || !strings.Contains(remarks(p), note) {
			t.Errorf("%+v\n%s", b, remarks(p))
		}
	}
	mixed := strings.NewReplacer("Total_inclusive_rate", "Total_inclusive_rate,Source", "6800", "6800,Walk-in").Replace(agodaBookings)
	if p := placed(t, Options{}, mixed); said(p) != "" || !strings.Contains(remarks(p), "not one of its reservations") {
		t.Error(said(p), remarks(p))
	}
	_, err := readFiles(Options{}, File{"f.csv", []byte(strings.Replace(agodaBookings, "Status", "Stage", 1))})
	if !strings.Contains(fmt.Sprint(err), `Agoda's download, but has no column "Status"`) {
		t.Error(err)
	}
}

func TestAnOperatorAddsAndReplacesLayouts(t *testing.T) {
	const added = `
[statuses]
coming = ['token received']
[layouts.agoda-bookings]
site = "makemytrip"
name = { en = "MakeMyTrip: bookings" }
signs = ["Voucher no", "Rate plan"]
columns = { reference = ["Voucher no"], status = ["Status"], listing = ["Room name"], check_in = ["Check-in"], nights = ["Nights"] }
`
	ls, err := ParseLayouts(sites, configs.Layouts, []byte(added))
	if err != nil || len(ls.All) != len(layouts.All) {
		t.Fatal(ls, err)
	}
	p := newPlan(sites, ls, newYearsEve, Options{})
	err = p.read(t.Context(), []File{{"f.csv", []byte("Nights,Rate plan,Voucher no,Room name,Check-in,Status\n2,EP,NH71,Attic,3 Feb 2027,Token received")}})
	if err != nil || asked(p) != "" || p.reservations[0].Source != "makemytrip" {
		t.Error(err, asked(p))
	}
	for _, c := range [][3]string{
		{`"makemytrip"`, `"mmt"`, `layout "agoda-bookings": site: "mmt" is not`},
		{`signs =`, `sign =`, "line 7: unknown key layouts.agoda-bookings.sign"},
		{`"Rate plan"`, `"Guest"`, `signs: "Guest" is a heading of hosts' own sheets too`},
		{`, "Rate plan"`, ``, "signs needs 2"},
		{`nights =`, `nites =`, "columns.nites is not one of"},
		{`["Nights"]`, `["Check in"]`, `"Check in" is under columns.check_in too`},
		{`reference =`, `note =`, "columns.reference is missing"},
		{`status =`, `type =`, "columns.type and types.stay go together"},
		{`coming =`, `arriving =`, "statuses.arriving is not one of"},
		{`token received`, `token (received`, "statuses.coming: error parsing regexp"},
	} {
		if _, err := ParseLayouts(sites, []byte(strings.Replace(added, c[0], c[1], 1))); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}
