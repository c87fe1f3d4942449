package master

import (
	"cmp"
	"context"
	"slices"
)

// StayDetails is what people say about a stay, as against the nights that it takes. A new
// field goes in each method here, and is then stored, copied between stays, exported and erased.
type StayDetails struct {
	Guest Guest
	Note  string
}

// Guest is who is coming. Any field may be unknown.
type Guest struct {
	Name  string
	Phone string
	Party int
	Email string
}

func (d *StayDetails) columns() columns {
	return append(d.Guest.columns(), column{"note", &d.Note})
}

func (g *Guest) columns() columns {
	return columns{{"guest_name", &g.Name}, {"guest_phone", &g.Phone}, {"guest_party", &g.Party}, {"guest_email", &g.Email}}
}

// Or fills in the details that d lacks from other.
func (d StayDetails) Or(other StayDetails) StayDetails {
	return StayDetails{d.Guest.Or(other.Guest), cmp.Or(d.Note, other.Note)}
}

// Or fills in the details that g lacks from other.
func (g Guest) Or(other Guest) Guest {
	return Guest{cmp.Or(g.Name, other.Name), cmp.Or(g.Phone, other.Phone), cmp.Or(g.Party, other.Party), cmp.Or(g.Email, other.Email)}
}

func (d StayDetails) check() error { return cmp.Or(d.Guest.check(), CheckNote(d.Note)) }

func (g Guest) check() error {
	return cmp.Or(CheckLine("guest.name", g.Name), CheckLine("guest.phone", g.Phone), checkEmail("guest.email", g.Email),
		g.checkParty())
}

func (g Guest) checkParty() error { return checkBetween("guest.party", g.Party, 0, maxSleeps*maxUnits) }

// Anonymous returns what may be kept of a guest once nobody may know who they were.
func (g Guest) Anonymous() Guest { return Guest{Party: g.Party} }

// personalColumns are those that may say who the guest was: every detail but the
// size of the party, what a site or an app wrote, and why it was cancelled.
func (s *Stay) personalColumns() columns {
	details := slices.DeleteFunc(s.StayDetails.columns(), func(c column) bool { return c.field == &s.Guest.Party })
	return append(details, column{"summary", &s.Summary}, column{"link", &s.Link}, column{"shopper", &s.Shopper},
		column{"cancellation_reason", &s.CancellationReason}, column{"phone_ending", &s.phoneEnding}, column{"from_feed", &s.fromFeed})
}

// StayDetailsSQL lists the columns of [StayDetails], for a query that gives the stays table that alias.
func StayDetailsSQL(alias string) string { return new(StayDetails).columns().list(alias + ".") }

// SetDetails replaces a stay's details, whoever sold it, and those of its guest's stays in other rooms.
func (e *Editor) SetDetails(ctx context.Context, id StayID, d StayDetails) (Stay, error) {
	if err := d.check(); err != nil {
		return Stay{}, err
	}
	stay, err := e.Stay(ctx, id)
	if err != nil || stay.StayDetails == d {
		return stay, err
	}
	stay = e.describe(stay, d)
	if err := e.shareDetails(ctx, stay); err != nil {
		return Stay{}, err
	}
	return stay, e.flush(ctx)
}
