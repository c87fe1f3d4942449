package channextest

import (
	"strconv"
	"strings"

	"nightbook/master/night"
)

// nightlyPrice is what every booked night costs, in minor units.
const nightlyPrice = 320_000

// siteNames holds the spellings of ota_name, which revisions take in turn.
var siteNames = map[string][]string{
	"BDC": {"Booking.com", "BookingCom"},
	"ABB": {"Airbnb", "AirBNB"},
	"EXP": {"Expedia", "A-Expedia"},
	"AGO": {"Agoda"},
	"GMT": {"Goibibo"},
	"GBB": {"Goibibo"},
	"CTP": {"Ctrip", "Trip.com"},
	"VRB": {"VRBO", "Vrbo"},
}

func (r *revision) stay() night.Range {
	var nights []night.Range
	for _, room := range r.Rooms {
		nights = append(nights, room.Dates)
	}
	return night.SetOf(nights...).Bounds()
}

func (r *revision) render() object {
	attributes := r.attributes()
	attributes["booking_id"] = r.ID
	return resource("booking_revision", r.id, attributes)
}

func (r *revision) renderBooking() object {
	attributes := r.attributes()
	attributes["revision_id"] = r.id
	return resource("booking", r.ID, attributes)
}

func (r *revision) attributes() object {
	rooms, total := []object{}, int64(0)
	for i, room := range r.Rooms {
		rooms = append(rooms, r.renderRoom(i, room))
		total += nightlyPrice * int64(room.Dates.Len())
	}
	site := r.Channel
	if names := siteNames[site]; names != nil {
		site = names[r.serial%len(names)]
	}
	name, surname, _ := strings.Cut(r.Name, " ")
	a := object{
		"property_id": r.Property, "status": r.Status, "inserted_at": r.InsertedAt.UTC().Format(stampLayout),
		"unique_id": r.Channel + "-" + r.Code, "system_id": strconv.Itoa(900_000 + r.serial),
		"ota_name": site, "ota_reservation_code": r.Code,
		"arrival_date": nil, "departure_date": nil, "arrival_hour": []any{nil, "14:00", "14:00:00"}[r.serial%3],
		"amount": r.home.major(total), "currency": r.home.Currency, "ota_commission": nil,
		"payment_collect": []any{"property", "ota", nil}[r.serial%3], "payment_type": nil,
		"notes": nil, "services": []any{}, "rooms": rooms,
		"occupancy": object{"adults": 2 * len(rooms), "children": 0, "infants": 0},
		"customer":  object{"name": orNull(name), "surname": orNull(surname), "mail": "guest@example.com", "phone": nil, "country": nil},
		"guarantee": object{
			"card_number": "411111******1111", "card_type": "VI", "cardholder_name": orNull(r.Name),
			"expiration_date": "12/2035", "cvv": "***", "is_virtual": false,
		},
		"raw_message": `<reservation id="` + r.Code + `"><card>411111******1111</card></reservation>`,
	}
	if stay := r.stay(); !stay.Empty() {
		a["arrival_date"], a["departure_date"] = stay.From, stay.To
	}
	if r.Channel == "GMT" {
		a["secondary_ota"] = "MakeMyTrip"
	}
	return a
}

func (r *revision) renderRoom(i int, room Room) object {
	days := object{}
	for n := range room.Dates.All() {
		days[n.String()] = r.home.major(nightlyPrice)
	}
	out := object{
		"booking_room_id": derivedID(r.id, i),
		"room_type_id":    orNull(room.RoomType), "rate_plan_id": orNull(r.plans[room.RoomType]),
		"checkin_date": room.Dates.From, "checkout_date": room.Dates.To,
		"amount": r.home.major(nightlyPrice * int64(len(days))), "days": days,
		"occupancy": object{"adults": 2, "children": 0, "infants": 0, "ages": nil},
		"guests":    nil, "meta": nil, "ota_unique_id": nil, "services": []any{}, "taxes": []any{},
	}
	if room.Cancelled || r.serial%2 == 1 { // Older payloads lack the flag.
		out["is_cancelled"] = room.Cancelled
	}
	return out
}
