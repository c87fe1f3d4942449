package demo

import (
	"nightbook/internal/account"
	"nightbook/internal/demo/pretend"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// Every name here is invented. The places are in and around the real towns.

type demoAccount struct {
	name, host string
	homestays  []homestay
}

type homestay struct {
	name, town          string
	latitude, longitude float64
	noRescues           bool
	plan                *rescue.Plan // Nil for the installation's.
	tariff              master.PropertyTariff
	cancellation        terms.Cancellation
	rooms               []room
}

type room struct {
	name          string
	rupees        terms.Money
	sleeps, grade int
	units         int // Zero is one.
	unitNames     []string
	tariff        master.RoomTariff
	features      []string
	contains      []string // Rooms listed before it.
	// It is connected to the sites in on, and only listed on those in spare.
	on, spare sites
	// stays are made up by [busy] if there are none.
	stays []stay
}

// stay is in days from today.
type stay struct {
	from, to int
	site     *pretend.Site // Nil if it was booked by phone.
	note     string
}

type sites = []*pretend.Site

var (
	airbnb, booking, agoda, vrbo, hillStays = pretend.Airbnb, pretend.Booking, pretend.Agoda, pretend.Vrbo, pretend.HillStays

	view    = []string{"valley view", "heater"}
	kitchen = []string{"kitchen", "fireplace"}
)

// The rooms that the [story] is about.
const (
	soldTwice      = "Deodar Room"
	maybeSoldTwice = "Parade Room"
	brokenLink     = "Orchard Hut"
	underRepair    = "Attic"
	onHold         = "Cottage Upstairs"
	downstairs     = "Cottage Downstairs"
	restricted     = "Walnut Cottage"
	numbered       = "Garden Room"
	flooded        = "Ridge Hut"
	refuge         = "Stone Cottage"
)

var staff = []account.Person{
	{Name: "Nikhil Pant", Role: account.Support},
	{Name: "Zoya Siddiqui", Role: account.Support},
	{Name: "Devika Rana", Role: account.Operator},
}

// accounts begins with that of the host whom a visitor signs in as.
var accounts = []demoAccount{
	{"Rawat Homestays", "Meera Rawat", []homestay{
		{name: "Thrush Hill House", town: "Mussoorie", latitude: 30.4612, longitude: 78.0936,
			tariff: master.PropertyTariff{Taxes: gst, StayDiscounts: weeklyDiscount}, cancellation: cancellationTerms,
			plan: &rescue.Plan{Mover: rescue.LaterBooking, HostPercent: 50}, rooms: []room{
				{name: soldTwice, rupees: 4800, sleeps: 2, grade: 4, features: view, on: sites{airbnb, booking, agoda, hillStays}, stays: []stay{
					{-6, -4, agoda, ""}, {-3, 0, booking, ""}, {6, 9, nil, "Anniversary. Flowers in the room."}, {12, 14, agoda, ""},
					{19, 23, airbnb, ""}, {27, 29, booking, ""}, {40, 44, airbnb, ""},
				}},
				{name: underRepair, rupees: 3400, sleeps: 2, grade: 3, features: []string{"skylight", "heater"}, on: sites{airbnb, booking, hillStays}, spare: sites{agoda}, stays: []stay{
					{-4, -1, airbnb, ""}, {0, 3, nil, "Arrives by the evening bus from Dehradun."}, {4, 6, booking, ""}, {15, 18, airbnb, ""},
					{25, 27, hillStays, ""}, {33, 36, booking, ""},
				}},
				{name: numbered, rupees: 2900, sleeps: 3, grade: 3, units: 3, features: []string{"ground floor"}, on: sites{hillStays}, stays: []stay{
					{-2, 0, nil, ""}, {-1, 2, hillStays, ""}, {0, 4, hillStays, ""}, {1, 3, nil, "Vegetarian, no onion or garlic."},
					{7, 10, hillStays, ""}, {8, 10, nil, ""}, {16, 19, nil, "Two cars."}, {23, 26, nil, ""}, {27, 34, nil, "Working from the hills for a week."}, {29, 32, hillStays, ""},
				}, unitNames: []string{"101", "102", "103"}, tariff: master.RoomTariff{IncludedGuests: 2, ExtraGuestPrice: 700_00}},
				{name: onHold, rupees: 4200, sleeps: 2, grade: 4, features: view, on: sites{airbnb, hillStays}, spare: sites{booking}, stays: []stay{
					{-2, 3, airbnb, ""}, {17, 19, nil, ""}, {30, 33, airbnb, ""},
				}},
				{name: downstairs, rupees: 3900, sleeps: 3, grade: 3, features: kitchen, on: sites{booking, hillStays}, spare: sites{airbnb}, stays: []stay{
					{-5, -2, nil, ""}, {0, 2, booking, ""}, {3, 5, hillStays, ""}, {14, 17, booking, ""},
				}},
				{name: restricted, rupees: 7500, sleeps: 5, grade: 4, features: kitchen, contains: []string{onHold, downstairs}, on: sites{airbnb, vrbo, hillStays}, stays: []stay{
					{6, 9, vrbo, ""}, {21, 25, airbnb, ""}, {36, 39, nil, "A family with a dog."},
				}},
			}},
		{name: "Apple Ridge Huts", town: "Dhanaulti", latitude: 30.4243, longitude: 78.2451, rooms: []room{
			{name: brokenLink, rupees: 3200, sleeps: 2, grade: 3, features: view, on: sites{airbnb, vrbo}, stays: []stay{
				{-1, 1, airbnb, ""}, {5, 8, vrbo, ""}, {13, 15, nil, ""}, {20, 23, airbnb, ""},
			}},
			{name: flooded, rupees: 3600, sleeps: 3, grade: 3, features: kitchen, spare: sites{airbnb, booking}, stays: []stay{
				{-6, -4, nil, ""}, {-3, 0, nil, "Wants a taxi at nine."}, {4, 6, airbnb, ""}, {9, 12, nil, ""}, {16, 18, booking, ""},
			}},
		}},
	}},
	{"Negi Family Stays", "Harish Negi", []homestay{
		{name: "Two Chimneys Lodge", town: "Mussoorie", latitude: 30.4655, longitude: 78.0978, rooms: []room{
			{name: "Snow View Room", rupees: 5200, sleeps: 2, grade: 4, features: view, on: sites{airbnb, booking}},
			{name: "Library Room", rupees: 3800, sleeps: 2, grade: 3},
		}},
		{name: "Fern Steps", town: "Mussoorie", latitude: 30.4571, longitude: 78.0792, rooms: []room{
			{name: "Verandah Room", rupees: 4600, sleeps: 3, grade: 4, features: view, on: sites{agoda}},
		}},
	}},
	{"Bhandari and Daughters", "Sunita Bhandari", []homestay{
		{name: "Winterline Nook", town: "Mussoorie", latitude: 30.4598, longitude: 78.0644,
			plan: &rescue.Plan{Mover: rescue.LeastPenalty, HostPercent: 100}, rooms: []room{
				{name: "Doon Suite", rupees: 6400, sleeps: 4, grade: 5, features: kitchen, on: sites{airbnb}},
				{name: "Corner Room", rupees: 4400, sleeps: 2, grade: 4, on: sites{booking}},
			}},
		{name: "Slow Cloud Farm", town: "Dhanaulti", latitude: 30.4308, longitude: 78.2312, rooms: []room{
			{name: refuge, rupees: 4100, sleeps: 4, grade: 4, features: kitchen, on: sites{airbnb}},
		}},
	}},
	{"Dolma's", "Tsering Dolma", []homestay{
		{name: "Butter Lamp House", town: "Mussoorie", latitude: 30.4689, longitude: 78.0431, rooms: []room{
			{name: "Valley Double", rupees: 2400, sleeps: 2, grade: 2, on: sites{booking}},
		}},
	}},
	{"Thapliyal Estate", "Vikram Thapliyal", []homestay{
		{name: "The Old Bakehouse Rooms", town: "Mussoorie", latitude: 30.4449, longitude: 78.0851, noRescues: true, rooms: []room{
			{name: "Loft", rupees: 5600, sleeps: 2, grade: 4, on: sites{airbnb}},
		}},
		{name: "Monal Meadow Cabins", town: "Dhanaulti", latitude: 30.4172, longitude: 78.2633, rooms: []room{
			{name: "Pine Cabin", rupees: 2700, sleeps: 2, grade: 3, units: 4},
		}},
	}},
	{"Bisht Homestays", "Kavita Bisht", []homestay{
		{name: "Bugle Call Bungalow", town: "Lansdowne", latitude: 29.8418, longitude: 78.6842,
			plan: &rescue.Plan{Mover: rescue.DirectGuest, HostPercent: 100}, rooms: []room{
				{name: maybeSoldTwice, rupees: 3500, sleeps: 2, grade: 3, features: view, on: sites{airbnb, agoda}, stays: []stay{
					{-2, 1, airbnb, ""}, {11, 13, agoda, ""}, {18, 21, airbnb, ""},
				}},
			}},
		{name: "Oak Shade Cottage", town: "Lansdowne", latitude: 29.8361, longitude: 78.6779, rooms: []room{
			{name: "Lake Path Room", rupees: 3300, sleeps: 3, grade: 3, on: sites{booking}},
		}},
	}},
	{"Gusain's", "Mohan Gusain", []homestay{
		{name: "Kafal Tree Homestay", town: "Lansdowne", latitude: 29.8553, longitude: 78.6921, rooms: []room{
			{name: "Terrace Room", rupees: 3700, sleeps: 2, grade: 4, features: view, on: sites{airbnb}},
		}},
	}},
}
