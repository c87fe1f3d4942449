package channex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// insertedLayout has no zone. Only the order of these times matters.
const insertedLayout = "2006-01-02T15:04:05.999999"

// revision is a whole booking at one moment. It has no field for the card or the
// site's raw message, so those are never stored or logged.
type revision struct {
	ID           string `json:"id"`
	Booking      string `json:"booking_id"`
	Property     string `json:"property_id"`
	UniqueID     string `json:"unique_id"`
	OTA          string `json:"ota_name"`
	SecondaryOTA string `json:"secondary_ota"`
	Code         string `json:"ota_reservation_code"`
	Status       string `json:"status"`
	Inserted     string `json:"inserted_at"`
	Customer     struct {
		Name    string `json:"name"`
		Surname string `json:"surname"`
		Phone   string `json:"phone"`
	} `json:"customer"`
	Rooms []bookedRoom `json:"rooms"`
}

type bookedRoom struct {
	RoomType  string `json:"room_type_id"` // Null when Channex has not mapped the site's room.
	CheckIn   string `json:"checkin_date"`
	CheckOut  string `json:"checkout_date"`
	Cancelled bool   `json:"is_cancelled"`
	Occupancy struct {
		Adults   int `json:"adults"`
		Children int `json:"children"`
	} `json:"occupancy"`
}

var errUnreadable = errors.New("the revision does not say which booking it is, or when it was made")

// decodeRevision keeps all that it can. A descriptive field of an unexpected
// type is left empty, since the guest is coming regardless.
func decodeRevision(r resource[json.RawMessage]) (revision, error) {
	var rev revision
	err := json.Unmarshal(r.Attributes, &rev)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return rev, errUnreadable
	}
	rev.ID, rev.Booking, rev.Property = clean(cmp.Or(r.ID, rev.ID)), clean(rev.Booking), clean(rev.Property)
	if _, err := rev.inserted(); err != nil || rev.Booking == "" {
		return rev, errUnreadable
	}
	return rev, nil
}

func (r revision) inserted() (time.Time, error) {
	return time.Parse(insertedLayout, strings.TrimSuffix(r.Inserted, "Z"))
}

func (r revision) cancelled() bool { return r.Status == "cancelled" }

// olderThan orders two revisions of one booking. In a tie a cancellation is the later.
func (r revision) olderThan(other revision) bool {
	ours, _ := r.inserted()
	theirs, _ := other.inserted()
	return ours.Before(theirs) || ours.Equal(theirs) && other.cancelled() && !r.cancelled()
}

// siteOfChannel maps the prefix of a booking's unique id to our site ids.
var siteOfChannel = map[string]string{
	"BDC": "booking", "ABB": "airbnb", "EXP": "expedia", "AGO": "agoda", "GMT": "makemytrip", "GBB": "makemytrip", "CTP": "trip", "VRB": "vrbo",
}

func (r revision) site() string {
	channel, _, _ := strings.Cut(r.UniqueID, "-")
	return cmp.Or(siteOfChannel[channel], string(Kind))
}

// ref names one of the booking's rooms. Channex's own ids for them change
// between revisions, so it goes by position.
func (r revision) ref(i int) string { return fmt.Sprintf("%.100s/%d", r.Booking, i) }

// dates is empty if they cannot be read.
func (b bookedRoom) dates() night.Range {
	from, errFrom := night.Parse(b.CheckIn)
	to, errTo := night.Parse(b.CheckOut)
	if errFrom != nil || errTo != nil {
		return night.Range{}
	}
	return night.Range{From: from, To: to}
}

// sale returns room i as a stay, or false if it cannot be placed.
func (r revision) sale(i int, s setup) (master.Sale, bool) {
	const maxParty = 500
	booked := r.Rooms[i]
	mapped, ok := s.roomOfType(booked.RoomType)
	sale := master.Sale{
		Ref: r.ref(i), Room: mapped.Room, Kind: master.Booking, Dates: booked.dates(), Whole: true, Units: 1, Site: r.site(),
		Code: clean(r.Code), Summary: clean(cmp.Or(r.SecondaryOTA, r.OTA)),
	}
	guest := master.Guest{
		Name: clean(r.Customer.Name + " " + r.Customer.Surname), Phone: clean(r.Customer.Phone),
		Party: min(max(0, booked.Occupancy.Adults+booked.Occupancy.Children), maxParty),
	}
	if guest != (master.Guest{}) {
		sale.Guest = &guest
	}
	return sale, ok && !sale.Dates.Empty()
}

// cancelledSales returns the cancelled rooms as the stays that they were.
func (r revision) cancelledSales(s setup) []master.Sale {
	var sales []master.Sale
	for i, room := range r.Rooms {
		if sale, ok := r.sale(i, s); ok && (r.cancelled() || room.Cancelled) {
			sales = append(sales, sale)
		}
	}
	return sales
}
