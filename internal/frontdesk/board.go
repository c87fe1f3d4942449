package frontdesk

import (
	"context"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// Week is the most days that a board has.
const Week = 7

// Board is a property's days from today on. Each stay in it is a [Guest], or only a [Party].
type Board[Stay any] struct {
	Property master.PropertyID
	Name     string
	Zone     *time.Location
	Days     []Day[Stay]
}

// Day is one day's work.
type Day[Stay any] struct {
	Date                          night.Night
	Arrivals, Departures, Staying []Stay
	Cleaning                      []Cleaning
}

// Guests returns a property's board for the front desk.
func Guests(ctx context.Context, q master.Querier, p master.Property, days int) (Board[Guest], error) {
	return readBoard(ctx, q, p, days, func(g Guest) Guest { return g })
}

// Parties returns a property's board for a cleaner.
func Parties(ctx context.Context, q master.Querier, p master.Property, days int) (Board[Party], error) {
	return readBoard(ctx, q, p, days, func(g Guest) Party { return g.Party })
}

func readBoard[Stay any](ctx context.Context, q master.Querier, p master.Property, days int, show func(Guest) Stay) (Board[Stay], error) {
	h, err := readHouse(ctx, q, p, days)
	if err != nil {
		return Board[Stay]{}, err
	}
	prepayments, err := master.Prepayments(ctx, q, h.stays)
	if err != nil {
		return Board[Stay]{}, err
	}
	board := Board[Stay]{Property: p.ID, Name: p.Name, Zone: p.Zone}
	for date := range night.Span(h.today, days).All() {
		board.Days = append(board.Days, Day[Stay]{Date: date, Cleaning: h.cleaningOn(date)})
	}
	for _, stay := range h.stays {
		guest := GuestOf(stay, h.rooms[stay.Room].Name, h.Zone, h.now)
		guest.Prepaid = prepayments[stay.ID].Prepaid
		for _, visit := range Visits(stay, stay.Dates, h.Zone) {
			// A guest who changes room is staying on: in the new room, and from that day no longer in the old.
			_, comes := stay.ComesFrom(h.stays)
			movesIn, movesOut := comes && visit.From == stay.Dates.From, stay.MovesOn(h.stays) && visit.To == stay.Dates.To
			if guest.Next == CheckIn && visit.From < h.today && !movesIn {
				visit.From = h.today // They are late, and still awaited.
			}
			for i := range board.Days {
				board.Days[i].add(show(guest), visit, movesIn, movesOut)
			}
		}
	}
	return board, nil
}

func (d *Day[Stay]) add(stay Stay, visit night.Range, movesIn, movesOut bool) {
	if visit.From == d.Date && !movesIn {
		d.Arrivals = append(d.Arrivals, stay)
	}
	if visit.To == d.Date && !movesOut {
		d.Departures = append(d.Departures, stay)
	}
	if visit.Contains(d.Date) && (visit.From < d.Date || movesIn) {
		d.Staying = append(d.Staying, stay)
	}
}
