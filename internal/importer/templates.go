package importer

import (
	"io"

	"nightbook/internal/infra/spreadsheet"
)

// example begins a row that an import passes over.
const example = "# Example: "

// Templates are sheets to fill in, by file name.
var Templates = map[string][][]string{
	RoomsFile: {
		{"Property", "Town", "Room", "Price", "Sleeps", "Units", "Airbnb link", "Booking.com link", "Agoda link", "MakeMyTrip link"},
		{example + "Deodar House", "Manali", "Attic", "4200", "2", "1", "https://…", "https://…", "", ""},
	},
	BookingsFile: {
		{"Property", "Room", "Check-in", "Check-out", "Guest", "Phone", "Guests", "Site", "Reference", "Total", "Advance", "Note"},
		{example + "Deodar House", "Attic", "14 Mar 2027", "16 Mar 2027", "Meera Nair", "98000 00000", "2", "Direct", "", "8400", "2000 by UPI", ""},
	},
}

// WriteTemplate writes one of the [Templates].
func WriteTemplate(w io.Writer, name string) error { return spreadsheet.Write(w, Templates[name]) }
