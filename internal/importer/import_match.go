package importer

import (
	"slices"

	"nightbook/channels/manual"
	"nightbook/master"
	"nightbook/master/night"
)

// findWithoutCode finds the stay of a row whose code no stay has. The ground is the site's word that
// it sold those nights of that room, so the stay must be that site's, and not be known as another guest.
func (d *downloadImport) findWithoutCode(row *downloadRow) (master.Stay, bool) {
	candidates := slices.DeleteFunc(d.here.soldOn(row.said.Room, row.Dates), func(s master.Stay) bool { return !d.mayBe(row, s) })
	named := func(s master.Stay) bool { return s.EnteredGuest().Name != "" }
	for _, fits := range []func(master.Stay) bool{
		func(s master.Stay) bool { return d.sameDates(row.Dates, s.Dates) && named(s) },
		func(s master.Stay) bool { return d.sameDates(row.Dates, s.Dates) },
		// Any other entry that holds several guests is shared out by its feed, once they have all been added.
		func(s master.Stay) bool {
			_, onFeed := d.listings.of(s)
			coming := night.SetOf(row.Dates).From(d.property.Today(d.now))
			edited := named(s) || s.Note != "" || s.Room != s.SoldRoom || !s.Walked.Empty()
			return onFeed && edited && s.Kind == master.Unknown && !coming.Empty() && coming.Minus(s.Nights).Empty()
		},
	} {
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			return candidates[i], true
		}
	}
	return master.Stay{}, false
}

func (d *downloadImport) mayBe(row *downloadRow, s master.Stay) bool {
	sameName := mayBeOnePerson(row.Guest.Name, s.Guest.Name)
	switch {
	case !s.Live(), s.Kind == master.Block, s.Downloaded(), s.Units != row.Units:
		return false
	case s.Source != row.Source: // A past guest whom the host entered as their own would be counted twice.
		return s.Source == master.Direct && s.App == "" && d.isOver(s.Dates) && s.Dates == row.Dates && sameName
	case s.Code != "": // It may be the host's own number, if a person gave it.
		typed := s.Connection.IsZero() && !s.Kept || manual.Recorded(s)
		return typed && sameName && !d.inFiles[codeKey(s.Source, s.Code)]
	}
	return sameName || s.EnteredGuest().Name == "" || row.Guest.Name == ""
}

// sameDates allows that a feed may not show when a stay in progress began.
func (d *downloadImport) sameDates(row, stay night.Range) bool {
	inProgress := !d.isOver(stay) && stay.From <= d.property.Today(d.now)
	return row == stay || inProgress && row.To == stay.To && row.From < stay.From
}

// entriesInTheWay returns what the row's own site shows on its nights in a room of one unit. The
// site cannot have sold both, so unless its feed gives those nights to the row, the host is asked.
// An entry with a code is another reservation.
func (d *downloadImport) entriesInTheWay(row *downloadRow) []master.Stay {
	if d.isOver(row.Dates) || d.unitsOf(row.said.Room) > 1 {
		return nil
	}
	return slices.DeleteFunc(d.here.soldOn(row.said.Room, row.Dates), func(s master.Stay) bool {
		_, onFeed := d.listings.of(s)
		return !onFeed || !s.Live() || s.Kind == master.Block || s.Source != row.Source || s.Room != s.SoldRoom || s.Code != ""
	})
}

// awaitsChange reports whether the site has sold the row the nights of a guest whose leaving them is not yet
// approved. Its calendar closes them meanwhile, and to add the row would open a case that the site has not got.
func (d *downloadImport) awaitsChange(row *downloadRow) bool {
	room := row.said.Room
	return !d.isOver(row.Dates) && d.unitsOf(room) == 1 && slices.ContainsFunc(d.unapproved, func(s master.Stay) bool {
		l, onFeed := d.listings.of(s)
		return onFeed && s.Live() && s.Source == row.Source && s.SoldRoom == room && s.Room == room && s.Dates.Overlaps(row.Dates) &&
			night.SetOf(row.Dates).From(d.property.Today(d.now)).Minus(l.Held.Minus(l.Waiting)).Empty()
	})
}

// hasLeftFeed reports whether the site's calendar had an entry on the row's nights and has dropped it, so that the file is the older.
func (d *downloadImport) hasLeftFeed(row *downloadRow) bool {
	gone := func(s master.Stay) bool {
		_, onFeed := d.listings.of(s)
		return onFeed && !s.Live() && s.Source == row.Source && s.Code == "" && s.Kind != master.Block && s.Dates.Intersect(row.Dates) == row.Dates
	}
	return !d.isOver(row.Dates) && d.feedLacks(row.Source, row.said.Room, row.Dates) && slices.ContainsFunc(d.here.soldOn(row.said.Room, row.Dates), gone)
}

// hadOtherGuest reports whether a known guest slept in the row's room of one unit on any of its nights.
func (d *downloadImport) hadOtherGuest(row *downloadRow) bool {
	return d.unitsOf(row.said.Room) == 1 && slices.ContainsFunc(d.here.soldOn(row.said.Room, row.Dates), func(s master.Stay) bool {
		return s.Live() && s.Room == row.said.Room && (s.Kind == master.Booking || s.Kind == master.Unknown && s.Guest.Name != "") &&
			s.StayedDates().Overlaps(row.Dates) && s.Walked.Empty()
	})
}

// mayBeEnteredAsDirect reports whether the host has booked a coming guest of the row's name on any of its nights.
// That is no ground to free a bed, since a family may book one room on a site and another by phone.
func (d *downloadImport) mayBeEnteredAsDirect(row *downloadRow) bool {
	return !d.isOver(row.Dates) && slices.ContainsFunc(d.here.soldOn(row.said.Room, row.Dates), func(s master.Stay) bool {
		return s.Live() && s.Source == master.Direct && s.App == "" && mayBeOnePerson(row.Guest.Name, s.Guest.Name)
	})
}

func (m *propertyImport) unitsOf(id master.RoomID) int {
	return m.rooms[slices.IndexFunc(m.rooms, func(r master.Room) bool { return r.ID == id })].Units
}
