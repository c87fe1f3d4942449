package partner

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Booking is a partner's whole statement of one booking, at one version. A
// cancellation needs only Ref and Version.
type Booking struct {
	Ref       string
	Version   int64
	Cancelled bool
	Room      master.RoomID
	Dates     night.Range
	Units     int
	Guest     master.Guest
}

// PutBooking applies a booking if its version is above all those seen for its
// ref, and reports whether it was. So any order and any duplication end in the
// same state, and a cancellation that arrives first is not undone by the creation.
func PutBooking(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, b Booking) (bool, error) {
	if err := master.CheckName("ref", b.Ref); err != nil {
		return false, err
	}
	var err error
	if b.Ref, err = partnersRef(ctx, e, c, b.Ref); err != nil {
		return false, err
	}
	var version int64
	var hadGuest bool
	err = tx.QueryRow(ctx, `SELECT version, has_guest FROM partner_bookings WHERE connection_id = $1 AND ref = $2`, c.ID, b.Ref).Scan(&version, &hadGuest)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		if err := adoptImported(ctx, e, c, b.Ref); err != nil {
			return false, err
		}
	case err != nil:
		return false, err
	case b.Version <= version:
		return false, nil
	}
	e.MarkReportedBySite()
	hasGuest := b.Guest != master.Guest{}
	if b.Cancelled {
		hasGuest, err = hadGuest, e.Withdraw(ctx, c.Seller(), b.Ref)
	} else {
		sale := master.Sale{Ref: b.Ref, Code: b.Ref, Room: b.Room, Kind: master.Booking, Dates: b.Dates, Whole: true, Units: b.Units}
		if hasGuest || hadGuest { // Details that the host added are not the partner's to wipe.
			sale.Guest = &b.Guest
		}
		err = e.RecordSales(ctx, c.Seller(), []master.Sale{sale}, nil)
	}
	if err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO partner_bookings (connection_id, ref, property_id, version, has_guest) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (connection_id, ref) DO UPDATE SET version = $4, has_guest = $5`, c.ID, b.Ref, c.Property, b.Version, hasGuest)
	return true, err
}

// adoptImported gives a partner the stay of a reference that is new from it, if a file has brought that first.
func adoptImported(ctx context.Context, e *master.Editor, c channels.Connection, ref string) error {
	_, err := e.Adopt(ctx, c.Seller(), []master.Sale{{Ref: ref, Code: ref, Kind: master.Booking, Whole: true}}, "")
	return err
}

// partnersRef returns the partner's own reference for what it has named. Our webhooks name
// bookings by our ids, so a partner may answer with one; taken for a new reference, that
// would cancel nothing, or book the same guest twice.
func partnersRef(ctx context.Context, e *master.Editor, c channels.Connection, named string) (string, error) {
	var id master.StayID
	if isID := id.UnmarshalText([]byte(named)) == nil; !isID {
		return named, nil
	}
	if _, err := e.SoldStay(ctx, c.ID, named); refusal.CodeOf(err) != refusal.NotFound {
		return named, err
	}
	stay, err := e.Stay(ctx, id)
	switch {
	case refusal.CodeOf(err) == refusal.NotFound:
		return named, nil
	case err != nil:
		return "", err
	case stay.Connection != c.ID:
		return "", refusal.New(refusal.Conflict, "partner.not_their_booking").At("ref")
	}
	return stay.SellerRef, nil
}
