package importer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

// listed is an account with two properties, whose host imports downloads.
type listed struct {
	*apitest.Daemon

	t                  *testing.T
	who                account.Token
	attic, garden, hut string
}

func newListed(t *testing.T, d *apitest.Daemon, name string) listed {
	t.Helper()
	made, err := d.App.CreateAccount(t.Context(), account.Admin, name)
	if err != nil {
		t.Fatal(err)
	}
	h := listed{Daemon: d, t: t, who: account.Token{Role: account.Host, Account: made.ID}}
	run(t, d, h.who, false, true, sheets("property,room,price,units\nDeodar,Attic,4200,1\nDeodar,Garden,3000,2\nPine,Hut,900,1"))
	rooms, err := master.RoomsWithin(t.Context(), d.Pool, master.Scope{Account: made.ID})
	if err != nil {
		t.Fatal(err)
	}
	for _, room := range rooms {
		*map[string]*string{"Attic": &h.attic, "Garden": &h.garden, "Hut": &h.hut}[room.Name] = room.ID.String()
	}
	return h
}

// give imports a file with answers of the form TITLE=ROOM. It returns the report, or else the questions.
func (h listed) give(file string, answers ...string) (r importer.Report, questions string) {
	h.t.Helper()
	opts := importer.Options{Answers: importer.Answers{}}
	for _, answer := range answers {
		title, room, _ := strings.Cut(answer, "=")
		opts.Answers.Add(importer.AnswerKey(importer.AsksRoom, title), room)
	}
	im, err := h.App.PlanImport(h.t.Context(), h.who, sheets(file), opts, false)
	if open, asks := errors.AsType[*importer.Questions](err); asks {
		var all []string
		for _, q := range open.List {
			all = append(all, strings.TrimSpace(q.Subject+" "+q.Again))
		}
		return r, strings.Join(all, "; ")
	}
	if err == nil {
		err = h.App.Import(h.t.Context(), h.who, im, func() bool { return true })
	}
	if err != nil {
		h.t.Fatal(err)
	}
	checkEveryRowIsCounted(h.t, im.Report)
	return im.Report, ""
}

func (h listed) wantAsked(questions, file string, answers ...string) importer.Report {
	h.t.Helper()
	r, got := h.give(file, answers...)
	if got != questions {
		h.t.Fatalf("it asked %q, want %q", got, questions)
	}
	return r
}

func (h listed) wantNoted(r importer.Report, words string) {
	h.t.Helper()
	for _, note := range r.Notes {
		if strings.Contains(note.Wording[locale.English], words) {
			return
		}
	}
	h.t.Errorf("no note says %q: %v", words, r.Notes)
}

// airbnbRows makes a download with a reservation of one night for each "DAY TITLE". Its code ends in the day.
func airbnbRows(rows ...string) string {
	file := "Confirmation code,Status,Guest name,# of adults,# of children,Start date,# of nights,Listing"
	for _, row := range rows {
		day, title, _ := strings.Cut(row, " ")
		file += fmt.Sprintf("\nHMAAAA%04s,Confirmed,Lata,2,0,@%s,1,%s", day, day, title)
	}
	return file
}

func TestAListingIsAskedAboutOnceAndRemembered(t *testing.T) {
	d := apitest.Start(t)
	h := newListed(t, d, "Asha")
	file := airbnbRows("1 Snow view", "2 Snow view", "1 Cabin in the pines", "3 My sister's flat", "4 garden", "-9 An old listing")
	file = strings.Replace(file, "0001,Confirmed,Lata,2,0,@1,1,Cabin", "9001,Confirmed,Lata,2,0,@1,1,Cabin", 1)
	h.wantAsked("airbnb:Snow view; airbnb:Cabin in the pines; airbnb:My sister's flat; airbnb:An old listing", file)
	h.wantAsked("airbnb:Snow view", file, "Snow view=Cellar", "An old listing=none", "Cabin in the pines=Hut", "My sister's flat=none")
	d.Get("/v1/stays").Items(0)
	r := h.wantAsked("", file, "snow  VIEW=Attic", "airbnb:Cabin in the pines=Pine/Hut", "My sister's flat=none", "Snwo view=Hut", "An old listing=none")
	if got := rowsOf(r.Files[0]); got != "6 rows: 4 new, 2 passed over [{past 7} {not_my_room 5}]" {
		t.Error(got)
	}
	h.wantNoted(r, "No listing in the files is called “snwo view”")

	later := airbnbRows("5 Snow view", "6 My sister's flat", "7 Cabin in the pines")
	h.wantAsked("", later)
	d.WantFree(h.attic, 0, "10011011")
	d.WantFree(h.hut, 0, "10111110")
	d.WantFree(h.garden, 3, "212")
	if _, read := exported(t, d, h.who.Account); !strings.Contains(read("listings.csv"), "airbnb,Snow view,Deodar,Attic") {
		t.Error(read("listings.csv"))
	}

	// Another site's title and another account's, though the same, are other listings. Nor do the codes tell.
	h.wantAsked("0.csv:Snow view", "Book number,Check-in,Check-out,Status,Unit type\n7000000001,@9,@10,ok,Snow view")
	neighbour := newListed(t, d, "Bhim")
	neighbour.wantAsked("airbnb:Snow view; airbnb:My sister's flat; airbnb:Cabin in the pines", later)
	if _, read := exported(t, d, neighbour.who.Account); strings.Contains(read("*"), "Snow view") {
		t.Error("the neighbour's export has the title")
	}

	// A wrong answer is put right, for good.
	h.wantNoted(h.wantAsked("", airbnbRows("7 Cabin in the pines"), "Cabin in the pines=Garden"), "is here in Hut at Pine")
	h.wantAsked("", airbnbRows("9 Cabin in the pines"))
	d.WantFree(h.garden, 7, "121")
}

func TestACodeSaysWhichRoomAListingIs(t *testing.T) {
	d := apitest.Start(t)
	h := newListed(t, d, "Asha")
	d.Connect(h.attic, "airbnb", apitest.Reserved(1, 2, "HMAAAA0001"))
	d.Connect(h.hut, "airbnb", apitest.Reserved(5, 6, "HMAAAA0005"))
	h.wantAsked("", airbnbRows("1 Snow view", "2 Snow view"))
	h.wantAsked("", airbnbRows("3 Snow view"))
	d.WantFree(h.attic, 0, "10001")

	// The title has gone to another room. The row whose code is here needs no answer, and the other does.
	h.wantAsked("", airbnbRows("5 Snow view"))
	h.wantAsked("airbnb:Snow view contradicted", airbnbRows("5 Snow view", "7 Snow view"))
	h.wantNoted(h.wantAsked("", airbnbRows("1 Snow view", "5 Snow view", "7 Snow view"), "Snow view=Hut"), "has this booking in Attic")
	d.WantFree(h.hut, 0, "111110101")
}

func TestAListingWhoseRoomIsDeletedIsAskedAboutAgain(t *testing.T) {
	d := apitest.Start(t)
	h := newListed(t, d, "Asha")
	h.wantAsked("", airbnbRows("-5 Snow view"), "Snow view=Attic")
	d.OK("DELETE /v1/rooms/"+h.attic, nil)
	h.wantAsked("airbnb:Snow view deleted", airbnbRows("1 Snow view"))
}

func TestATitleThatTwoPropertiesMayShareIsNotTakenOnTrust(t *testing.T) {
	d := apitest.Start(t)
	h := newListed(t, d, "Asha")
	d.Connect(h.attic, "booking")
	d.Connect(h.hut, "booking")
	const headings, first, second = "Book number,Check-in,Check-out,Status,Unit type", "\n7000000001,@1,@2,ok,Double Room", "\n7000000002,@3,@4,ok,Double Room"
	h.wantAsked("", headings+first, "Double Room=Attic")
	h.wantAsked("0.csv:Double Room shared", headings+second)
	h.wantAsked("", headings+first+second)
	d.WantFree(h.attic, 0, "10101")
	h.wantAsked("0.csv", "Book number,Booked by,Check-in,Check-out,Status\n7000000003,Lata,@5,@6,ok")
}

func TestAReservationOfSeveralRoomsIsOneGroup(t *testing.T) {
	d := apitest.Start(t)
	h := newListed(t, d, "Asha")
	r := h.wantAsked("", `Book number,Booked by,Check-in,Check-out,Status,Rooms,Unit type,Price,Commission amount,Phone number
7000000001,"Bisht, Lata",@1,@2,ok,3,"Attic, Garden, Garden",10200 INR,1530.0049 INR,919811122233
7000000002,"Roy, Om",@3,@4,ok,1,"Double, with a view",120 USD,18 USD,
7000000003,"Roy, Om",@5,@6,ok,2,"Attic, Hut",,,`, "Double, with a view=Attic")
	if got := rowsOf(r.Files[0]); got != "3 rows: 2 new, 1 left out []" {
		t.Error(got)
	}
	h.wantNoted(r, `"120 USD" is not an amount in INR`)
	d.WantFree(h.attic, 0, "101011")
	d.WantFree(h.garden, 0, "202")
	_, read := exported(t, d, h.who.Account)
	rows := read("bookings.csv")
	if strings.Count(rows, "Lata Bisht,'+919811122233") != 3 || strings.Count(rows, "G1") != 3 || strings.Count(rows, "3400.00") != 3 ||
		strings.Count(rows, "510.00") != 3 || strings.Contains(rows, "120.00") {
		t.Error(rows)
	}
}

func TestADownloadCanComeWithItsRooms(t *testing.T) {
	d := apitest.Start(t)
	want(t, run(t, d, account.Admin, false, true, sheets(airbnbRows("1 Attic"))), "[]", "0 : The account has no rooms yet")
	run(t, d, account.Admin, false, true, sheets(airbnbRows("1 Attic"), "property,room,price\nDeodar,Attic,4200"))
	d.Get("/v1/stays").Items(1)[0].Is("source", "airbnb").Is("guest.party", "2")
}

func TestAPropertysFileIsNotTakenForAnothers(t *testing.T) {
	const headings = "Book number,Check-in,Check-out,Status,Unit type"
	const atDeodar, atPine = headings + "\n7000000001,@1,@2,ok,Double Room", headings + "\n7000000002,@3,@4,ok,Double Room"
	t.Run("before the site is connected", func(t *testing.T) {
		h := newListed(t, apitest.Start(t), "Asha")
		h.wantAsked("", atDeodar, "Double Room=Attic")
		h.wantAsked("0.csv:Double Room shared", atPine)
		h.wantAsked("", atPine, "Double Room=Hut")
		h.wantAsked("", atDeodar+"\n7000000003,@5,@6,ok,Double Room")
		h.WantFree(h.attic, 0, "1011101")
		h.WantFree(h.hut, 0, "1110111")

		// The title is a room's name in the other property.
		h.wantAsked("0.csv:Garden", atPine+"\n7000000004,@7,@8,ok,Garden")
	})
	t.Run("after one that is none of hers", func(t *testing.T) {
		h := newListed(t, apitest.Start(t), "Asha")
		h.wantAsked("", atDeodar, "Double Room=Attic")
		h.wantAsked("", atPine, "Double Room=none")
		h.wantAsked("", atDeodar+"\n7000000003,@5,@6,ok,Double Room")
		h.WantFree(h.attic, 0, "1011101")
	})
}
