package bill

import (
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// ServiceCode is GST's code for rooms in hotels, inns and guest houses.
const ServiceCode = "996311"

// Content is all that a bill says, apart from its number, its date and its buyer. It is
// stored as JSON, so renaming a field takes a migration.
type Content struct {
	Issuer   Issuer      `json:"issuer"`
	House    string      `json:"house"`
	Town     string      `json:"town,omitempty"`
	Phone    string      `json:"phone,omitempty"`
	Currency string      `json:"currency"`
	Items    []Item      `json:"items"`
	Taxes    []Tax       `json:"taxes,omitempty"`
	Rounding terms.Money `json:"rounding,omitempty"`
	Total    terms.Money `json:"total"` // Of the items, the taxes and the rounding.
	Paid     terms.Money `json:"paid"`
	// App is the booking app that sold the stays, and Prepaid says that the guest paid it.
	App     string `json:"app,omitempty"`
	Prepaid bool   `json:"prepaid,omitempty"`
}

// Item is what is charged for one stay, or for the nights that its guest left empty.
type Item struct {
	Fee       bool            `json:"fee,omitempty"`        // It is for not staying.
	LeftEarly bool            `json:"left_early,omitempty"` // The fee is for the nights after an early departure.
	Rooms     []master.RoomID `json:"rooms"`                // Several, if the guest moved.
	RoomNames []string        `json:"room_names"`
	Dates     night.Range     `json:"dates"`
	Refunded  night.Set       `json:"refunded,omitzero"` // Those of the dates that are not charged for.
	Units     int             `json:"units"`
	Lines     []terms.Line    `json:"lines,omitempty"` // How Amount was reached, if it took several.
	Amount    terms.Money     `json:"amount"`          // Before taxes.
	Total     terms.Money     `json:"total"`           // With them.
}

// Nights returns how many nights the item charges for.
func (i Item) Nights() int { return i.Dates.Len() - i.Refunded.Len() }

// IsTaxInvoice reports whether the bill is issued under a GSTIN.
func (c Content) IsTaxInvoice() bool { return c.Issuer.GSTIN != "" }

// Net returns the total before taxes.
func (c Content) Net() terms.Money {
	var net terms.Money
	for _, item := range c.Items {
		net += item.Amount
	}
	return net
}

// Owed returns what was left to pay on the bill's date. It is negative if money was to go back.
func (c Content) Owed() terms.Money { return c.Total - c.Paid }

// NeedsBuyer reports whether the bill is so large that it must give its buyer's name, address and state.
func (c Content) NeedsBuyer() bool { return c.IsTaxInvoice() && c.Net() >= namedFrom }

// ChargesGSTUnregistered reports whether an Indian bill has GST but no GSTIN, which the law forbids.
func (c Content) ChargesGSTUnregistered() bool {
	return !c.IsTaxInvoice() && c.Currency == rupees && slices.ContainsFunc(c.Taxes, func(t Tax) bool { return IsGST(t.Name) })
}

// sameStays reports whether two bills are for the same rooms, dates and amounts, whatever has been renamed.
func (c Content) sameStays(other Content) bool {
	return slices.EqualFunc(c.Items, other.Items, func(a, b Item) bool {
		return a.Fee == b.Fee && slices.Equal(a.Rooms, b.Rooms) && a.Dates == b.Dates && a.Units == b.Units && a.Total == b.Total
	})
}
