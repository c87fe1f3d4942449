package feed

import (
	"testing"

	"nightbook/master"
	"nightbook/master/night"
)

func TestCopies(t *testing.T) {
	var here master.ConnectionID
	a, b := master.NewID[master.Connection](), master.NewID[master.Connection]()
	stay := func(name string, seller master.ConnectionID, kind master.Kind, from, to night.Night) master.Stay {
		dates := night.Range{From: from, To: to}
		return master.Stay{StayDetails: master.StayDetails{Note: name}, Connection: seller, Kind: kind, Dates: dates, Nights: night.SetOf(dates)}
	}
	for _, c := range []struct {
		what, want string
		stays      []master.Stay
	}{
		{"an older block inside a guest", "1", []master.Stay{stay("1", a, master.Block, 11, 12), stay("2", b, master.Booking, 10, 13)}},
		{"a block that closes more", "", []master.Stay{stay("1", a, master.Block, 10, 14), stay("2", b, master.Booking, 10, 13)}},
		{"two guests", "", []master.Stay{stay("1", a, master.Booking, 10, 13), stay("2", b, master.Booking, 10, 13)}},
		{"two closures alike", "2", []master.Stay{stay("1", a, master.Unknown, 10, 13), stay("2", b, master.Unknown, 10, 13)}},
		{"a closure inside a guest", "", []master.Stay{stay("1", a, master.Unknown, 11, 12), stay("2", b, master.Booking, 10, 13)}},
		{"a site's block over ours", "1", []master.Stay{stay("1", a, master.Block, 10, 13), stay("2", here, master.Block, 10, 13)}},
		{"one closure for two guests, one of them here", "3", []master.Stay{
			stay("1", here, master.Booking, 8, 12), stay("2", a, master.Booking, 12, 14), stay("3", b, master.Unknown, 10, 14),
		}},
	} {
		var got string
		for _, found := range Copies(c.stays, 10) {
			got += found.Note
		}
		if got != c.want {
			t.Errorf("%s: the copies are %q, want %q", c.what, got, c.want)
		}
	}
}
