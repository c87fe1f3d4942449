package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/night"
)

// stayIndex is a property's stays in memory, so that a row with no news costs no query.
type stayIndex struct {
	read func(context.Context) ([]master.Stay, error)
	// stale says that a feed has split or replaced some of them.
	stale bool

	byID   map[master.StayID]master.Stay
	byCode map[string][]master.StayID // By code and by reference, in capitals.
	byRoom map[master.RoomID][]master.StayID
	byLead map[master.StayID][]master.StayID
}

// indexStays reads the stays that may be the rows', allowing that one has been put off by a year.
func (m *propertyImport) indexStays(ctx context.Context, rows []Booking) (*stayIndex, error) {
	first := m.property.Tonight(m.now)
	for _, b := range rows {
		first = min(first, cmp.Or(b.Dates.From, first))
	}
	filter := master.StayFilter{
		Scope: master.Scope{Property: m.property.ID}, States: []master.State{master.Confirmed, master.Cancelled}, Merged: true,
		Dates: night.Range{From: first.Add(-master.HorizonDays / 2), To: night.Date(9999, 1, 1)},
	}
	x := &stayIndex{stale: true, read: func(ctx context.Context) ([]master.Stay, error) {
		return master.Stays(ctx, m.tx, filter, master.Page[master.Stay]{})
	}}
	return x, x.refresh(ctx)
}

func (x *stayIndex) refresh(ctx context.Context) error {
	if !x.stale {
		return nil
	}
	stays, err := x.read(ctx)
	*x = stayIndex{
		read: x.read, byID: map[master.StayID]master.Stay{}, byCode: map[string][]master.StayID{},
		byRoom: map[master.RoomID][]master.StayID{}, byLead: map[master.StayID][]master.StayID{},
	}
	x.put(stays...)
	return err
}

// put adds stays, or replaces them with what they have become in the same room.
func (x *stayIndex) put(stays ...master.Stay) {
	for _, s := range stays {
		if _, known := x.byID[s.ID]; !known {
			room, lead := cmp.Or(s.SoldRoom, s.Room), cmp.Or(s.MergedInto, s.ID)
			x.byRoom[room], x.byLead[lead] = append(x.byRoom[room], s.ID), append(x.byLead[lead], s.ID)
		}
		x.byID[s.ID] = s
		for _, code := range []string{strings.ToUpper(s.Code), strings.ToUpper(s.Reference)} {
			if code != "" && !slices.Contains(x.byCode[code], s.ID) {
				x.byCode[code] = append(x.byCode[code], s.ID)
			}
		}
	}
}

func (x *stayIndex) stay(id master.StayID) master.Stay { return x.byID[id] }

func (x *stayIndex) where(ids []master.StayID, test func(master.Stay) bool) (found []master.Stay) {
	for _, id := range ids {
		if s := x.byID[id]; test(s) {
			found = append(found, s)
		}
	}
	return found
}

// soldOn returns the stays that were sold for a room on any of some dates, whatever their state.
func (x *stayIndex) soldOn(room master.RoomID, dates night.Range) []master.Stay {
	return x.where(x.byRoom[room], func(s master.Stay) bool { return s.Dates.Overlaps(dates) })
}

// withMerged returns a stay, then the others whose amounts count for its guest.
func (x *stayIndex) withMerged(stay master.Stay) []master.Stay {
	return append([]master.Stay{stay}, x.where(x.byLead[cmp.Or(stay.MergedInto, stay.ID)], func(s master.Stay) bool {
		return s.ID != stay.ID && (s.Live() || s.Superseded)
	})...)
}

// ofReservation returns its site's stays that have a reservation's code, or else those that a sheet or another calendar has brought.
func (x *stayIndex) ofReservation(r *codedRows) []master.Stay {
	coded := x.where(x.byCode[strings.ToUpper(r.code)], func(s master.Stay) bool {
		return s.Kind != master.Block && !s.Superseded && s.App == "" || s.Kind == master.Block && s.Downloaded()
	})
	own := slices.DeleteFunc(slices.Clone(coded), func(s master.Stay) bool {
		return s.Source != r.site || s.Downloaded() && !strings.EqualFold(s.Code, r.code)
	})
	if len(own) > 0 {
		return withoutCopies(own)
	}
	return withoutCopies(slices.DeleteFunc(coded, func(s master.Stay) bool { return s.Source == r.site || !r.isFromElsewhere(s) }))
}

// isFromElsewhere reports whether another source's stay with the reservation's code is that
// reservation. Two sites may give one number to two guests.
func (r *codedRows) isFromElsewhere(s master.Stay) bool {
	if s.Downloaded() {
		return s.DownloadSite() == r.site
	}
	return r.distinct && s.Source != master.Direct || slices.ContainsFunc(r.rows, func(row *downloadRow) bool { return row.Dates.Overlaps(s.Dates) })
}

// withoutCopies leaves out the stays that another of them stands for.
func withoutCopies(stays []master.Stay) []master.Stay {
	return slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool {
		return slices.ContainsFunc(stays, func(lead master.Stay) bool { return lead.ID == s.MergedInto && lead.Live() })
	})
}
