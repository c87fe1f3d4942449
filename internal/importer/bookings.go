package importer

import (
	"cmp"
	"errors"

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

	details details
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

const (
	directWords    = "direct directbooking phone call phonecall walkin whatsapp email website own self offline सीधी सीधा फ़ोन फोन"
	cancelledWords = "cancelled canceled cancelledbyguest canceledbyguest cancelledbyhost canceledbyhost noshow declined refunded released lapsed displaced held रद्द"
	standingWords  = "confirmed booked reserved ok active paid unpaid checkedin inhouse currentlyhosting checkedout pastguest completed पक्की"
)

func (p *Plan) readBookings(s *sheet) {
	for r := range s.all() {
		status := r.value("status")
		cancelled := among(cancelledWords, status)
		if cancelled && (r.value("group") == "" || r.value("payments")+r.value("fee") == "") {
			p.Report.Bookings.Count(Skipped)
			continue
		}
		if status != "" && !cancelled && !among(standingWords, status) {
			p.Report.Note(r.Place, "status", "import.note.status", "Cell", status)
		}
		r.require("room", "check_in")
		b := Booking{
			Place: r.Place, Room: r.name("room"), Kind: r.kind(), Dates: r.stay(), Units: cmp.Or(r.positive("units"), 1),
			StayDetails: master.StayDetails{
				Guest: master.Guest{Name: r.name("guest.name"), Phone: r.identifier("guest.phone", &p.Report), Party: r.party(&p.Report)},
				Note:  r.cell("note"),
			},
			Source: p.site(r), Reference: r.identifier("reference", &p.Report), Cancelled: cancelled, details: r.details(bookingDetailColumns),
		}
		if among(directWords, r.value("site")) {
			b.Source = master.Direct
		}
		if account, property := r.name("account"), r.name("property"); r.valid(&p.Report) {
			planned := p.property(r.Place, account, property)
			planned.Bookings = append(planned.Bookings, b)
		}
	}
}

// party does not fault the row, since people write "2+1" and "family".
func (r *row) party(report *Report) int {
	apart := row{Place: r.Place, cells: r.cells}
	n := orZero(apart.count("guest.party"))
	report.noteLeftEmpty(r.Place, errors.Join(apart.faults...))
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

// stay reads the dates, from the check-out or the number of nights. Given both, they must agree.
func (r *row) stay() night.Range {
	dates, nights := night.Range{From: r.date("check_in"), To: r.date("check_out")}, r.positive("nights")
	if r.value("check_out") == "" && nights > 0 {
		return night.Span(dates.From, nights)
	}
	switch r.require("check_out"); {
	case len(r.faults) > 0:
	case dates.Empty():
		r.fault(refusal.BadField("check_out", "stay.check_out_not_after"))
	case nights > 0 && nights != dates.Len():
		r.fault(refusal.BadField("nights", "sheet.nights_disagree", "Given", nights, "Counted", dates.Len()))
	}
	return dates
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
