package bill

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// namedFrom is the taxable value, in paise, from which a tax invoice must say who and where its buyer is.
const namedFrom terms.Money = 50_000_00

// invoiceYears is how long a tax invoice keeps its buyer. It covers the six years for which GST's
// records must be kept, which run from the annual return that follows the financial year.
const invoiceYears = 8

// Buyer is whom a bill is made out to: the guest, or their firm.
type Buyer struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`
	State   string `json:"state,omitempty"`
	GSTIN   string `json:"gstin,omitempty"`
}

func (b Buyer) tidy() Buyer {
	return Buyer{strings.TrimSpace(b.Name), strings.TrimSpace(b.Address), strings.TrimSpace(b.State), tidyGSTIN(b.GSTIN)}
}

// check refuses a buyer who lacks what that bill must show.
func (b Buyer) check(c Content) error {
	err := cmp.Or(master.CheckLine("buyer.name", b.Name), checkAddress("buyer.address", b.Address),
		master.CheckLine("buyer.state", b.State), checkGSTIN("buyer.gstin", b.GSTIN))
	if err != nil {
		return err
	}
	var missing string
	switch {
	case b.Name == "":
		missing = "buyer.name"
	case b.Address == "":
		missing = "buyer.address"
	case b.State == "" && b.GSTIN == "": // A GSTIN begins with its state.
		missing = "buyer.state"
	}
	switch {
	case !c.IsTaxInvoice() && b.GSTIN != "":
		return refusal.BadField("buyer.gstin", "gstin.needs_your_own")
	case missing != "" && b.GSTIN != "":
		return refusal.BadField(missing, "gstin.needs_field")
	case missing != "" && c.NeedsBuyer():
		return refusal.BadField(missing, "bill.large_needs_field")
	}
	return nil
}

// EraseBuyers forgets whom bills were made out to, if their guests left before a date. A tax invoice
// keeps its buyer for [invoiceYears] at least. Numbers, items and amounts remain.
func EraseBuyers(ctx context.Context, tx pgx.Tx, before night.Night) error {
	_, err := tx.Exec(ctx, `
		UPDATE bills b SET buyer = '{}'
		WHERE buyer <> '{}' AND (gstin = '' OR issued_on < nightbook_now() - make_interval(years => $2))
			AND NOT EXISTS (SELECT FROM stays s WHERE s.id = ANY(b.stays) AND s.check_out >= $1)`, before, invoiceYears)
	if err != nil {
		return fmt.Errorf("erase the buyers who left before %s: %w", before, err)
	}
	return nil
}
