package partner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// heldBooking is a booking as a partner lists it.
type heldBooking struct {
	_ struct{} `additionalProperties:"true"`

	ID       string      `json:"id,omitempty" doc:"Ours. A booking made here must have it."`
	Ref      string      `json:"ref,omitempty" doc:"Yours, for a booking that you made."`
	Version  int64       `json:"version,omitempty" doc:"For yours. If it is above the last that reached us, its room and dates are applied."`
	Status   string      `json:"status,omitempty" doc:"One that is cancelled counts as not listed."`
	Room     string      `json:"room"`
	CheckIn  night.Night `json:"check_in" format:"date"`
	CheckOut night.Night `json:"check_out" format:"date"`
	Units    int         `json:"units,omitempty" doc:"By default 1."`
}

func (b heldBooking) dates() night.Range { return night.Range{From: b.CheckIn, To: b.CheckOut} }

// difference is a way in which a partner's bookings can differ from ours. Each has an alert of its own.
type difference string

const (
	resent   difference = "resent"   // It had a booking made here wrong, or not at all.
	takenIn  difference = "taken_in" // It had a booking of its own, or a change, that had not reached us.
	unlisted difference = "unlisted" // It no longer lists a booking of its own, which stands.
	disputed difference = "disputed" // It lists one that we lack or have otherwise, and we cannot tell who is right.
)

// maxNamed is how many bookings an alert names.
const maxNamed = 5

// finding is the bookings that differ in one way.
type finding struct {
	names  []string
	nights night.Set
}

func (f finding) detail(d difference) refusal.Message {
	names := strings.Join(f.names[:min(len(f.names), maxNamed)], ", ")
	if len(f.names) > maxNamed {
		names += ", …"
	}
	if d == resent {
		return refusal.NewMessage("alert_detail.bookings_resent")
	}
	return refusal.NewMessage("alert_detail.bookings_"+string(d), "Bookings", names)
}

// comparison is one night's comparing of a partner's bookings.
type comparison struct {
	tx      pgx.Tx
	editor  *master.Editor
	partner channels.Connection
	today   night.Night // Earlier nights are not compared, since a partner may have dropped them.
	listed  map[master.StayID]bool
	found   map[difference]finding
}

// compareBookings puts right what is certain, and tells the host of every difference. Being left out
// of a list cancels nothing: the only word that opens a night is a higher version of its booking.
func compareBookings(ctx context.Context, tx pgx.Tx, e *master.Editor, partner channels.Connection, held []heldBooking) error {
	c := comparison{tx, e, partner, e.Property().Today(e.Now()), map[master.StayID]bool{}, map[difference]finding{}}
	ours, err := ComingBookings(ctx, tx, partner, e.Property(), c.today)
	if err != nil {
		return err
	}
	for _, b := range held {
		if b.Status == "cancelled" {
			continue
		}
		if err := c.checkListed(ctx, b); err != nil {
			return err
		}
	}
	for _, s := range ours {
		if err := c.checkUnlisted(ctx, s); err != nil {
			return err
		}
	}
	return c.report(ctx)
}

// ComingBookings returns the bookings from today on that a partner should have: its own, and those made here.
func ComingBookings(ctx context.Context, q master.Querier, c channels.Connection, p master.Property, today night.Night) ([]master.Stay, error) {
	stays, err := master.Stays(ctx, q, master.StayFilter{
		Scope: master.Scope{Property: p.ID}, Kind: master.Booking, States: []master.State{master.Confirmed},
		Dates: night.Range{From: today, To: p.Open.To}, Merged: true,
	}, master.Page[master.Stay]{})
	return slices.DeleteFunc(stays, func(s master.Stay) bool { return s.Source != master.Direct && s.Connection != c.ID }), err
}

func (c comparison) checkListed(ctx context.Context, b heldBooking) error {
	stay, err := c.find(ctx, b)
	if err != nil {
		return err
	}
	c.listed[stay.ID] = true
	switch known := !stay.ID.IsZero(); {
	case b.CheckOut <= c.today && (!known || stay.Dates.To <= c.today), c.agree(b, stay):
		return nil
	case stay.Source != master.Direct:
		return c.takeIn(ctx, b, stay)
	case stay.State == master.Confirmed:
		return c.resend(ctx, stay, master.ActionMoved)
	}
	return c.resend(ctx, stay, master.ActionCancelled)
}

// find returns the stay that a partner means, which is zero unless it is a booking that the partner may know of.
func (c comparison) find(ctx context.Context, b heldBooking) (master.Stay, error) {
	for _, name := range []string{b.ID, b.Ref} {
		var id master.StayID
		if id.UnmarshalText([]byte(name)) != nil {
			continue
		}
		s, err := c.editor.Stay(ctx, id)
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return s, err
		}
		wasBooked := s.Kind == master.Booking && (s.State == master.Confirmed || s.State == master.Cancelled)
		if wasBooked && (s.Source == master.Direct || s.Connection == c.partner.ID) {
			return s, nil
		}
	}
	if master.CheckName("ref", b.Ref) != nil {
		return master.Stay{}, nil //nolint:nilerr // No stay has such a reference.
	}
	s, err := c.editor.SoldStay(ctx, c.partner.ID, b.Ref)
	if refusal.CodeOf(err) == refusal.NotFound {
		return master.Stay{}, nil
	}
	return s, err
}

// agree allows for what a partner may have been told: the state gives a stay's dates and its present
// room, events give the nights that it takes, and nothing tells it that the host has moved its own guest.
func (c comparison) agree(b heldBooking, s master.Stay) bool {
	coming := func(r night.Range) night.Set { return night.SetOf(r).From(c.today) }
	theirs := coming(b.dates())
	return s.State == master.Confirmed && cmp.Or(b.Units, 1) == s.Units &&
		(b.Room == s.Room.String() || !s.Connection.IsZero() && b.Room == s.SoldRoom.String()) &&
		(theirs.Equal(coming(s.Dates)) || theirs.Equal(coming(s.Nights.Bounds())))
}

func (c comparison) checkUnlisted(ctx context.Context, s master.Stay) error {
	nights := s.Nights.Minus(s.Walked).From(c.today)
	switch {
	case c.listed[s.ID], nights.Empty():
		return nil
	case s.Source == master.Direct:
		return c.resend(ctx, s, master.ActionBooked)
	}
	c.note(unlisted, s.SellerRef, nights)
	return nil
}

func (c comparison) resend(ctx context.Context, s master.Stay, as master.Action) error {
	c.note(resent, s.ID.String(), night.SetOf(s.Dates))
	return c.editor.ResendEvent(ctx, c.partner.Seller(), s, as)
}

// takeIn records a partner's own booking if we have never heard of it, or if it is listed with a higher version.
// It stores the version below, so that the message which went missing is still applied, with its guest.
func (c comparison) takeIn(ctx context.Context, b heldBooking, known master.Stay) error {
	sale := master.Sale{Ref: cmp.Or(known.SellerRef, b.Ref), Kind: master.Booking, Dates: b.dates(), Whole: true, Units: cmp.Or(b.Units, 1)}
	sale.Code = sale.Ref
	nights := night.SetOf(b.dates(), known.Dates)
	// An id that we do not know is of a booking that a restore has lost, which may be anybody's.
	lost := known.ID.IsZero() && b.ID != ""
	if lost || b.CheckIn == 0 || sale.Room.UnmarshalText([]byte(b.Room)) != nil || c.editor.CheckSale(sale) != nil {
		c.note(disputed, cmp.Or(sale.Ref, b.ID), nights)
		return nil //nolint:nilerr // The host is told, and the rest of the list is still compared.
	}
	var version int64
	switch err := c.tx.QueryRow(ctx, `SELECT version FROM partner_bookings WHERE connection_id = $1 AND ref = $2`, c.partner.ID, sale.Ref).Scan(&version); {
	case errors.Is(err, pgx.ErrNoRows):
		if err := adoptImported(ctx, c.editor, c.partner, sale.Ref); err != nil {
			return err
		}
	case err != nil:
		return err
	case b.Version <= max(0, version):
		c.note(disputed, sale.Ref, nights)
		return nil
	}
	c.note(takenIn, sale.Ref, nights)
	c.editor.MarkReportedBySite()
	if err := c.editor.RecordSales(ctx, c.partner.Seller(), []master.Sale{sale}, nil); err != nil {
		return err
	}
	_, err := c.tx.Exec(ctx, `
		INSERT INTO partner_bookings (connection_id, ref, property_id, version, has_guest) VALUES ($1, $2, $3, $4, false)
		ON CONFLICT (connection_id, ref) DO UPDATE SET version = $4`, c.partner.ID, sale.Ref, c.partner.Property, max(0, b.Version)-1)
	return err
}

func (c comparison) note(d difference, name string, nights night.Set) {
	if master.CheckName("ref", name) != nil {
		name = "?"
	}
	f := c.found[d]
	c.found[d] = finding{append(f.names, name), f.nights.Union(nights.From(c.today).Within(c.editor.Property().Open))}
}

func (c comparison) report(ctx context.Context) error {
	for _, d := range []difference{resent, takenIn, unlisted, disputed} {
		f, differs := c.found[d]
		alert, tell := c.partner.Alert(channels.AlertBookingsDiffer, string(d), f.detail(d)), master.ClearAlert
		if differs {
			alert.Nights, tell = f.nights, master.RaiseAlert
		}
		if err := tell(ctx, c.tx, alert); err != nil {
			return err
		}
	}
	return nil
}
