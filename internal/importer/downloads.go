package importer

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/phone"
	"nightbook/master/refusal"
)

// reservation is a stay in a site's download, before its listing is matched to a room.
type reservation struct {
	Booking // Its Room is the listing's title, or several with commas between them.

	moneyRows []*row // Those whose amounts add up to the stay's.
}

// readDownload reads a file that has a row for each reservation, or for each of its rooms.
func (p *Plan) readDownload(s *sheet) {
	seen := map[string]int{}
	for r := range s.all() {
		meaning := p.status(r)
		whole := strings.Join(r.cells, "\x00")
		if first, repeated := seen[whole]; repeated {
			p.Report.Note(r.Place, "", "import.note.repeated", "Row", first)
			p.Report.passOver(r.Place, IsPartOfStay)
			continue
		}
		seen[whole] = r.Row
		if meaning == enquiry {
			p.Report.passOver(r.Place, IsEnquiry)
		} else if res := p.readReservation(r, meaning); r.valid(&p.Report) {
			p.settleStatus(r, meaning, res.Booking)
			p.reservations = append(p.reservations, res)
		}
	}
}

// readReservation faults the row only for what says which nights it closes.
func (p *Plan) readReservation(r *row, meaning status) *reservation {
	l := r.sheet.layout
	if site := p.source(r); site != "" && site != l.Site && (site == master.Direct || p.isProfiled(site)) {
		r.fault(refusal.BadField("site", "sheet.not_the_sites", "Site", p.siteName(l.Site)))
	} else if r.value("reference") == "" {
		r.fault(refusal.BadField("reference", "sheet.not_the_sites", "Site", p.siteName(l.Site)))
	}
	r.require("check_in")
	dates, others := p.stay(r)
	if meaning != cancelled {
		dates = p.chooseDates(r, dates, others)
	}
	res := &reservation{moneyRows: []*row{r}, Booking: Booking{
		Place: r.Place, Room: r.name("room"), Kind: master.Booking, Dates: dates, Units: max(orZero(r.count("units")), 1),
		Source: l.Site, Reference: r.identifier("reference", &p.Report), Cancelled: meaning == cancelled, Downloaded: true,
		details: r.details(columns{"guest.email": ""}),
	}}
	if meaning == blocked {
		res.Kind = master.Block
	}
	if res.Cancelled && l.feeStatuses.meaning(r.value("status")) != "" && strings.ContainsAny(digits(r.value("payout")), "123456789") {
		res.details[feeDetail] = r.detail("payout")
	}
	if len(r.faults) == 0 && !res.Cancelled {
		res.StayDetails = p.readGuest(r)
	} else {
		res.Guest.Name = guestName(r.apart())
	}
	return res
}

// readGuest leaves empty, with a note, what cannot be read or kept.
func (p *Plan) readGuest(r *row) master.StayDetails {
	apart := r.apart()
	d := master.StayDetails{Guest: master.Guest{Name: guestName(apart), Party: r.party(&p.Report)}}
	number := r.identifier("guest.phone", &p.Report)
	if err := master.CheckLine("guest.phone", number); err != nil {
		apart.fault(err)
	} else if d.Guest.Phone = number; r.sheet.layout.phonesHaveCountry {
		d.Guest.Phone = phone.WithPlus(number)
	}
	if err := master.CheckNote(r.cell("note")); err != nil {
		apart.fault(err)
	} else {
		d.Note = r.cell("note")
	}
	p.Report.noteLeftEmpty(r.Place, apart.faults...)
	return d
}

// guestName returns the guest's name, or else the booker's, whose family name may come first: "Nair, Meera".
func guestName(r *row) string {
	field := "guest.name"
	if r.cell(field) == "" {
		field = "booker"
	}
	name := r.checkedName(field, strings.Join(strings.Fields(r.cell(field)), " ")) // Several guests may have a line each.
	if len(r.faults) > 0 {
		return ""
	}
	if family, given, ok := strings.Cut(name, ","); ok && field == "booker" && !strings.Contains(given, ",") {
		return strings.TrimSpace(given + " " + strings.TrimSpace(family))
	}
	return name
}

// share is a reservation's units in one listing.
type share struct {
	title string
	units int
}

// shares parts a reservation of several rooms. A title may have a comma of its own, so one that isTitle stays whole.
func (res *reservation) shares(isTitle func(string) bool) (shares []share) {
	titles := strings.Split(res.Room, ",")
	if len(titles) == 1 || len(titles) > res.Units || isTitle(res.Room) {
		return []share{{res.Room, res.Units}}
	}
	for _, title := range titles {
		title = strings.TrimSpace(title)
		if i := slices.IndexFunc(shares, func(s share) bool { return sameName(s.title, title) }); i >= 0 {
			shares[i].units++
		} else {
			shares = append(shares, share{title, 1})
		}
	}
	return shares
}

// groupRooms gives one balance to the rooms that a file has under one code.
func groupRooms(bookings []Booking) {
	type code struct {
		file      *sheet
		reference string
	}
	rooms := map[code]int{}
	for _, b := range bookings {
		if b.Downloaded && b.Reference != "" && !b.Cancelled {
			rooms[code{b.sheet, b.Reference}]++
		}
	}
	for _, b := range bookings {
		if rooms[code{b.sheet, b.Reference}] > 1 && !b.Cancelled {
			b.details["group"] = cell{Place: b.Place, field: "group", text: b.Source + " " + b.Reference}
		}
	}
}

func (p *Plan) isProfiled(site string) bool {
	_, ok := p.sites.Get(site)
	return ok
}

func (p *Plan) siteName(id string) string {
	site, _ := p.sites.Get(id)
	return cmp.Or(site.Name, id)
}
