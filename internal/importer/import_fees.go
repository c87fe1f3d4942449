package importer

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// The details of a download's row that say whether its money may be a cancellation fee.
const (
	feeDetail    = "site_fee" // The payout of a cancelled row, where its layout says that this is still paid.
	paidOnDetail = "paid_on"  // The date of the last of a reservation's lines of earnings.
)

// hasFee reports whether a cancelled row gives an amount that its site pays all the same.
func (b Booking) hasFee() bool { return b.details[feeDetail].text != "" }

// feeOf returns what a row says that its site pays for a reservation which is cancelled, if anything. The stay is zero
// if there is none. A line of earnings that is yet to be paid may be from before the cancellation, so it needs a cancelled row's word.
func (d *downloadImport) feeOf(row *downloadRow, s master.Stay) (_ master.SiteAmounts, ok bool) {
	if row.Cancelled {
		payout := readDetail(d.reader(row.details), feeDetail, cell.sitesAmount)
		return master.SiteAmounts{Payout: payout}, orZero(payout) > 0
	}
	paidOn := readDetail(d.reader(row.details), paidOnDetail, cell.date)
	if paidOn == nil || row.said.Payout == nil {
		return master.SiteAmounts{}, false
	}
	if *paidOn <= d.property.Today(d.now) || s.SitePaysFee(row.said.Payout) {
		return row.said.SiteAmounts, true
	}
	d.note(row, "download.note.fee_unpaid", "Amount", d.money(*row.said.Payout))
	return master.SiteAmounts{}, false
}

// countFee counts a row of a cancelled reservation, with any fee that it gives. A row that gives none is passed over, as otherwise does it.
func (d *downloadImport) countFee(ctx context.Context, row *downloadRow, s master.Stay, otherwise func() error) error {
	if !s.MergedInto.IsZero() { // The month counts the stay that stands for the guest.
		s = d.here.stay(s.MergedInto)
	}
	if s.Live() || s.ID.IsZero() && row.noRoom != nil {
		return otherwise()
	}
	fee, ok := d.feeOf(row, s)
	if !ok {
		return otherwise()
	}
	return d.edit(ctx, row, func(_ pgx.Tx, e *master.Editor) (Outcome, error) {
		if !s.ID.IsZero() {
			return d.takeFee(ctx, e, row, s, fee)
		}
		added, _, err := e.AddExisting(ctx, master.ExistingStay{
			Claim: master.Claim{Room: row.said.Room, Dates: row.Dates, Units: row.Units, Reference: row.Reference},
			Kind:  master.Booking, Source: row.Source, Sold: true, Cancelled: true,
		})
		if err != nil {
			return 0, err
		}
		_, err = d.takeFee(ctx, e, row, added, fee)
		return Added, err
	})
}

func (d *downloadImport) takeFee(ctx context.Context, e *master.Editor, row *downloadRow, s master.Stay, fee master.SiteAmounts) (Outcome, error) {
	s, learned, err := e.TakeSiteFee(ctx, s.ID, master.Download{StayDetails: row.said.StayDetails, SiteAmounts: fee})
	if err != nil {
		return 0, err
	}
	d.here.put(s)
	if orZero(learned.Was.Fee) == 0 && orZero(learned.Is.Fee) > 0 {
		learned.Was.Fee = nil
		d.note(row, "download.note.fee", "Guest", row.guestOf(s), "Amount", d.money(*learned.Is.Fee))
	}
	d.noteLearned(row, s, learned)
	if learned.Changed {
		return Updated, nil
	}
	return Known, nil
}

// cancel cancels a stay that its row lists as cancelled, with any fee.
func (d *downloadImport) cancel(ctx context.Context, e *master.Editor, row *downloadRow, s master.Stay) error {
	if err := e.CancelFromDownload(ctx, s.ID); err != nil {
		return err
	}
	fee, ok := d.feeOf(row, s)
	if !ok {
		return nil
	}
	_, err := d.takeFee(ctx, e, row, s, fee)
	return err
}

func (d *downloadImport) skip(row *downloadRow) error {
	d.count(row, Skipped)
	return nil
}
