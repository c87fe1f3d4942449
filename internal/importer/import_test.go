package importer_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
	"nightbook/master/refusal"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var dayNumber = regexp.MustCompile(`@-?\d+`)

// sheets makes files of texts in which @3 is the date in three days.
func sheets(texts ...string) (files []importer.File) {
	for i, text := range texts {
		files = append(files, importer.File{Name: fmt.Sprint(i, ".csv"), Data: []byte(dayNumber.ReplaceAllStringFunc(text, func(at string) string {
			n, _ := strconv.Atoi(at[1:])
			return apitest.Day(n)
		}))})
	}
	return files
}

func run(t *testing.T, d *apitest.Daemon, who account.Token, dryRun, whole bool, files []importer.File) importer.Report {
	t.Helper()
	im, err := d.App.PlanImport(t.Context(), who, files, importer.Options{}, dryRun)
	if err == nil {
		err = d.App.Import(t.Context(), who, im, func() bool { return whole })
	}
	if err != nil {
		t.Fatal(err)
	}
	if whole {
		checkEveryRowIsCounted(t, im.Report)
	}
	return im.Report
}

// laterZeros lets a test leave out the zeros that follow a tally's first three counts.
var laterZeros = regexp.MustCompile(`(\{\d+ \d+ \d+(?: \d+)*?)(?: 0)*\}`)

func want(t *testing.T, r importer.Report, tallies string, problems ...string) {
	t.Helper()
	if got := laterZeros.ReplaceAllString(fmt.Sprint(r.Listed()), "$1}"); got != tallies || len(r.Problems) != len(problems) {
		t.Fatalf("%s, want %s; problems %v", got, tallies, r.Problems)
	}
	for i, p := range r.Problems {
		if got := fmt.Sprint(p.Row, " ", p.Column, ": ", p.Wording[locale.English]); !strings.HasPrefix(got, problems[i]) {
			t.Errorf("%s, want %s", got, problems[i])
		}
	}
}

func exported(t *testing.T, d *apitest.Daemon, accountID master.AccountID) ([]byte, func(name string) string) {
	t.Helper()
	var archive bytes.Buffer
	if err := d.App.Export(t.Context(), account.Admin, accountID, &archive); err != nil {
		t.Fatal(err)
	}
	files, _ := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	return archive.Bytes(), func(pattern string) (all string) {
		names, _ := fs.Glob(files, pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(files, name)
			all += string(text)
		}
		return all
	}
}

func TestAnImportCanBeTriedCutShortRepeatedAndExported(t *testing.T) {
	d := apitest.Start(t)
	site := apitest.NewSite(t, "airbnb")
	files := sheets(`account,property,room,check in,check out,guest,total,status,kind
Asha,=Deodar,Attic,@-1,@2,=1+1,"₹9,001",,
Asha,=Deodar,Cottage,@1,@3,Clash,,,
Asha,=Deodar,Attic,@5,@6,Meera,,,
Asha,=Deodar,Attic,@-9,@-7,Past,,,
Asha,=Deodar,Attic,@7,@8,Gone,,Cancelled,
Asha,=Deodar,Cellar,@7,@8,Lost,,,
Asha,=Deodar,Garden,@8,@9,,,,block`, `account,property,room,price,contains,airbnb
Asha,=Deodar,Cottage,9000,"Attic, Garden",
Asha,=Deodar,Attic,4200,,`+site.URL+`
Asha,=Deodar,Garden,3000,,not a link
Bhim,Pine,Loft,2000,,`, "account,property,room,first night,last night,price,closed\nAsha,=Deodar,Attic,@5,@6,5000,yes")
	problems := []string{"3 check in: Cottage has another guest on 2", "7 room: =Deodar has no room", "4 airbnb: That has a space"}

	dry := run(t, d, account.Admin, true, true, files)
	want(t, dry, "[{properties {2 0 0}} {rooms {4 0 0}} {links {1 0 0}} {bookings {3 0 2}} {nights {1 0 0}}]", problems...)
	d.Get("/v1/accounts").Items(0)
	first := run(t, d, account.Admin, false, false, files)
	rest := run(t, d, account.Admin, false, true, files)
	want(t, rest, "[{properties {1 1 0}} {rooms {1 3 0}} {links {0 1 0}} {bookings {0 3 2}} {nights {0 1 0}}]", problems...)
	link := d.Get("/v1/connections").Items(1)[0]
	if link.Is("feed_url", first.Links[0].URL); dry.Links[0].URL != "" || rest.Links[0] != first.Links[0] || site.Hits() != 0 {
		t.Error(dry.Links, rest.Links, site.Hits())
	}
	d.WantFree(link.Str("room"), 0, "00111001")

	// What the host has cancelled since does not come back.
	d.Cancel(d.Get("/v1/stays").Items(3)[1].ID())
	run(t, d, account.Admin, false, true, files)
	d.Get("/v1/stays?state=confirmed").Items(2)

	accounts, _ := d.App.Accounts(t.Context(), account.Admin, master.Page[master.Account]{})
	asha, bhim := account.Token{Role: account.Host, Account: accounts[0].ID}, account.Token{Role: account.Host, Account: accounts[1].ID}
	archive, read := exported(t, d, asha.Account)
	if all := read("*"); regexp.MustCompile(`(?m)(^|,)"?[=+@]|Pine|Bhim`).MatchString(all) || !strings.Contains(all, "'=1+1,,0,direct,,9001.00") {
		t.Error(all)
	}
	if err := d.App.Export(t.Context(), bhim, asha.Account, new(bytes.Buffer)); refusal.CodeOf(err) != refusal.NotFound {
		t.Error(err)
	}
	want(t, run(t, d, bhim, false, true, sheets("account,property,room,price\nAsha,New,A,1")), "[]", "2 account: You can import only")
	back := []importer.File{{Name: "export.zip", Data: archive}}
	want(t, run(t, d, asha, false, true, back), "[{properties {0 1 0}} {rooms {0 3 0}} {links {0 1 0}} {bookings {0 2 1}} {nights {0 1 0}}]")

	d.OK("DELETE /v1/connections/"+link.ID(), nil)
	other, _ := d.App.CreateAccount(t.Context(), account.Admin, "Elsewhere")
	run(t, d, account.Token{Role: account.Host, Account: other.ID}, false, true, back)
	_, again := exported(t, d, other.ID)
	ours := regexp.MustCompile(`/feeds/.*|.*cancelled.*\n`)
	for _, name := range []string{"rooms.csv", "bookings.csv", "nights.csv"} {
		if was, is := ours.ReplaceAllString(read(name), ""), ours.ReplaceAllString(again(name), ""); was != is {
			t.Errorf("%s was\n%s\nand came back as\n%s", name, was, is)
		}
	}
}

func TestASheetAndTheFeedsAgreeWhicheverIsReadFirst(t *testing.T) {
	for _, order := range []string{"sheet, airbnb, booking", "sheet, booking, airbnb", "airbnb, booking, sheet"} {
		t.Run(order, func(t *testing.T) {
			d := apitest.Start(t)
			run(t, d, account.Admin, false, true, sheets("property,room,price\nDeodar,Attic,4200"))
			room := d.Get("/v1/properties/" + d.Get("/v1/properties").Items(1)[0].ID() + "/rooms").Items(1)[0].ID()
			bookings := sheets(`room,check-in,check-out,guest,site,reference
Attic,@1,@3,Anil,Airbnb
Attic,@4,@5,Bina,
Attic,@6,@8,Chitra,Booking.com,4412345678
Attic,@8,@9,Dev,Booking.com
Attic,@9,@11,Esha,Phone`)
			var airbnb *apitest.Site
			for step := range strings.SplitSeq(order, ", ") {
				switch step {
				case "sheet":
					want(t, run(t, d, account.Admin, false, true, bookings), "[{bookings {5 0 0}}]")
				case "airbnb":
					airbnb = d.Connect(room, "airbnb", apitest.Reserved(1, 3, "HMAAAA1111"), apitest.Reserved(4, 5, "HMBBBB2222"))
				default:
					d.Connect(room, "booking", apitest.Closed(6, 11))
				}
			}
			want(t, run(t, d, account.Admin, false, true, bookings), "[{bookings {0 5 0}}]")

			// The matches that rest on dates alone are put to the host, and both stays count meanwhile.
			var asked []string
			for _, q := range d.Get("/v1/alerts").Items(2) {
				asked = append(asked, d.Get("/v1/stays/"+q.Str("stay")).Str("guest.name")+" on "+d.Get("/v1/stays/"+q.Str("entry")).Str("source"))
				d.OK("POST /v1/alerts/"+q.ID()+"/answer", apitest.Body{"answer": "same_guest"})
			}
			if slices.Sort(asked); fmt.Sprint(asked) != "[Bina on airbnb Esha on booking]" {
				t.Error(asked)
			}
			d.Cases(0)
			sources := map[string]string{}
			for _, s := range d.Get("/v1/stays?state=confirmed").Items(5) {
				sources[s.Str("guest.name")] = s.Str("source")
			}
			if got := fmt.Sprint(sources); got != "map[Anil:airbnb Bina:airbnb Chitra:booking Dev:booking Esha:direct]" {
				t.Error(got)
			}
			d.WantFree(room, 0, "100101000001")
			d.Get("/v1/stays?state=confirmed&reference=4412345678").Items(1)[0].Is("guest.name", "Chitra")

			// A real second guest is still seen, from either side.
			want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,site\nAttic,@1,2,Farid,Direct")), "[]", "2 check-in: Attic has another guest")
			airbnb.Sell(apitest.Reserved(9, 11, "HMCCCC3333"))
			d.Cases(1)
		})
	}
}

func TestADetailThatCannotBeReadDoesNotLeaveTheNightsOpen(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	r := run(t, d, account.Admin, false, true, sheets(`room,check-in,nights,guests,total,source,booked on
Attic,@1,1,2+1,paid,Direct booking,@-9
Attic,@2,1,2,$120,Airbnb,@-9`))
	want(t, r, "[{bookings {2 0 0}}]")
	d.WantFree(room, 0, "1001")
	if got := fmt.Sprint(r.Notes); len(r.Notes) != 4 || !strings.Contains(got, `"2+1" is not a whole number. It was left empty`) || !strings.Contains(got, `"paid"`) {
		t.Error(got)
	}
}

func TestALongSheetLocksItsPropertyNoMoreOftenThanAShortOne(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	d.Connect(room, "airbnb", apitest.Reserved(60, 62, "HMAAAA1111"))
	version := func() (v int) {
		if err := d.Pool.QueryRow(t.Context(), `SELECT version FROM properties`).Scan(&v); err != nil {
			t.Fatal(err)
		}
		return v
	}
	sheet, before := "room,check-in,nights,guest,reference\nAttic,@40,2,Moved,hmaaaa1111", version()
	for day := range 10 {
		sheet += fmt.Sprintf("\nAttic,@%d,1,Guest,", day)
	}
	want(t, run(t, d, account.Admin, false, true, sheets(sheet)), "[{bookings {11 0 0}}]")
	if locks := version() - before; locks > 2 {
		t.Errorf("it was locked %d times", locks)
	}
	d.WantFree(room, 40, "11") // The row was found by its code, far from its dates.
}

func TestEqualDatesAloneNeverMakeASheetsGuestASitesGuest(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	airbnb := d.Connect(room, "airbnb", apitest.Reserved(12, 14, "HMABCDEFGH"))
	want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,reference\nAttic,@12,2,Meera,DIARY-17")), "[{bookings {1 0 0}}]")
	d.Cases(1)[0].Is("certainty", "suspected").Is("answers", `["guest","same_guest"]`).Is("review", airbnb.Stays(1)[0].Str("connection"))
	airbnb.Sell()
	d.OK("POST "+airbnb.Path+"/release", nil)
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "Meera")
	d.WantFree(room, 12, "00")
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone").ID()+"/answer", apitest.Body{"answer": "release"})
	d.WantFree(room, 12, "11")
}

func TestARowIsNotTheSitesGuestIfItsCodeDiffersOrTheFirstReadLackedIt(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	d.Connect(room, "airbnb", apitest.Reserved(12, 14, "HMBBBB2222"))
	rows := sheets("room,check-in,nights,guest,site,reference\nAttic,@12,2,Meera,Airbnb,HMAAAA1111\nAttic,@20,2,Ravi,Booking.com")
	want(t, run(t, d, account.Admin, false, true, rows), "[{bookings {2 0 0}}]")
	d.Connect(room, "booking").Sell(apitest.Closed(20, 22))
	d.Get("/v1/stays").Items(4)
	for _, q := range d.Get("/v1/alerts").Items(2) {
		q.Is("kind", "same_guest")
	}
}

func TestAGuestWhoLeavesThisMorningStillHasTheBed(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	d.Wait(12 * time.Hour)
	want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest,site\nAttic,@0,1,Meera,Airbnb")), "[{bookings {1 0 0}}]")
	d.WantFree(room, 0, "01")
	d.Connect(room, "airbnb", apitest.Reserved(0, 1, "HMAAAA1111")).Stays(1)[0].Is("guest.name", "Meera")
	d.Cases(0)
}

func TestARowMayBePartOfAnUnlabelledRangeInARoomOfSeveralUnits(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Twin", "units": 2})
	d.Connect(room, "booking", apitest.Closed(12, 16))
	want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nTwin,@12,3,Meera")), "[{bookings {1 0 0}}]")
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest").ID()+"/answer", apitest.Body{"answer": "booked_there"})
	d.WantFree(room, 12, "1111")
}
