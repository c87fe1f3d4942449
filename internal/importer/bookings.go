package importer

import (
	"cmp"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Booking is a stay that was made before the host moved in.
type Booking struct {
	Place
	master.StayDetails

	Room      string
	Kind      master.Kind
	Dates     night.Range
	Units     int
	Source    string // A site, [master.Direct], or empty if the sheet does not say.
	Reference string
	Cancelled bool // Such a row closes no night.
	// Downloaded says that the row is from the site's own download, and so is the site's word and not the host's.
	Downloaded bool

	listingRooms []string // All that its title stands for. Room is the first.
	roomPutRight bool     // The person has just given its listing another room than the remembered one.
	details      details
}

// Nights is a run of nights with a price or a rule of their own.
type Nights struct {
	Place

	Room           string
	Dates          night.Range
	Price          Amount
	MinStay, Units *int
	Closed         *bool

	details details
}

const directWords = "direct directbooking phone call phonecall walkin whatsapp email website own self offline instagram facebook " +
	"friend friends family referral repeat repeatguest सीधी सीधा फ़ोन फोन"

// ownRow is a row of the host's own bookings that has no fault.
type ownRow struct {
	*row

	booking           Booking
	status            status
	account, property string
}

// readBookings reads the host's own sheet, or an export's.
func (p *Plan) readBookings(s *sheet) {
	var rows []*ownRow
	for r := range s.all() {
		meaning := p.status(r)
		hasMoney := r.value("group") != "" && r.value("payments")+r.value("fee") != ""
		switch {
		case meaning == enquiry:
			p.Report.passOver(r.Place, IsEnquiry)
		case s.exported && r.value("status") == string(master.Held):
			p.Report.skipBooking(r.Place, IsHold)
		case meaning == cancelled && !hasMoney && r.value("reference") == "":
			p.Report.skipBooking(r.Place, IsCancelled)
		default:
			own := &ownRow{r, p.readBooking(r, meaning), meaning, r.name("account"), r.name("property")}
			if meaning == cancelled && !hasMoney && len(r.faults) > 0 {
				p.Report.skipBooking(r.Place, IsCancelled)
			} else if r.valid(&p.Report) {
				rows = append(rows, own)
			}
		}
	}
	p.settleYear(s, rows)
	unknownSites := map[string]bool{}
	for _, r := range rows {
		b := r.booking
		p.settleStatus(r.row, r.status, b)
		if site := r.value("site"); !s.exported && !b.Cancelled && !p.isPast(b) && !unknownSites[site] && p.isUnknownSite(r.row, b.Source) {
			unknownSites[site] = true
			p.Report.Note(r.Place, "site", "import.note.unknown_site", "Cell", site)
		}
		planned := p.property(r.Place, r.account, r.property)
		planned.Bookings = append(planned.Bookings, b)
	}
}

func (p *Plan) readBooking(r *row, meaning status) Booking {
	r.require("room", "check_in")
	dates, others := p.stay(r)
	if meaning != cancelled && !r.sheet.exported {
		dates = p.chooseDates(r, dates, others)
	}
	b := Booking{
		Place: r.Place, Room: r.name("room"), Kind: r.kind(), Dates: dates, Units: cmp.Or(r.positive("units"), 1),
		StayDetails: master.StayDetails{
			Guest: master.Guest{Name: r.name("guest.name"), Phone: r.identifier("guest.phone", &p.Report), Party: r.party(&p.Report)},
			Note:  r.cell("note"),
		},
		Source: p.source(r), Reference: r.identifier("reference", &p.Report), Cancelled: meaning == cancelled, details: r.details(bookingDetailColumns),
	}
	if meaning == blocked {
		b.Kind = master.Block
	}
	return b
}

// source returns the site that sold a stay, [master.Direct], or "" if the row does not say.
func (p *Plan) source(r *row) string {
	if among(directWords, r.value("site")) {
		return master.Direct
	}
	return p.site(r)
}

func (p *Plan) isUnknownSite(r *row, source string) bool {
	if source == OtherSite {
		return !among(OtherSite, r.value("site"))
	}
	return source != "" && source != master.Direct && !p.isProfiled(source)
}

// party does not fault the row, since people write "2+1" and "family". Infants are not counted.
func (r *row) party(report *Report) int {
	apart := r.apart()
	n := orZero(apart.count("guest.party"))
	if n == 0 && r.value("adults") != "" {
		n = orZero(apart.count("adults")) + orZero(apart.count("children"))
	}
	report.noteLeftEmpty(r.Place, apart.faults...)
	if len(apart.faults) > 0 {
		return 0
	}
	return n
}

func (r *row) kind() master.Kind {
	switch cell := r.value("kind"); {
	case cell == "", among("booking guest बुकिंग", cell):
		return master.Booking
	case among("block blocked ब्लॉक", cell):
		return master.Block
	case among("unknown", cell):
		return master.Unknown
	default:
		r.fault(refusal.BadField("kind", "sheet.unknown_kind", "Cell", cell))
		return ""
	}
}

func (p *Plan) readNights(s *sheet) {
	for r := range s.all() {
		r.require("room", "from", "to")
		n := Nights{
			Place: r.Place, Room: r.name("room"), Dates: night.Range{From: r.date("from"), To: r.date("to").Add(1)},
			Price: r.amount("price"), MinStay: r.count("min_stay"), Units: r.count("units"), Closed: r.flag("closed"),
			details: r.details(nightDetailColumns),
		}
		if account, property := r.name("account"), r.name("property"); r.valid(&p.Report) {
			planned := p.property(r.Place, account, property)
			planned.Nights = append(planned.Nights, n)
		}
	}
}
