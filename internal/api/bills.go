package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/master"
	"nightbook/master/terms"
)

type issuerJSON struct {
	LegalName string `json:"legal_name,omitempty"`
	Address   string `json:"address,omitempty"`
	GSTIN     string `json:"gstin,omitempty" doc:"With one, bills are tax invoices."`
}

func issuerOf(i bill.Issuer) issuerJSON { return issuerJSON(i) }

type issuerChange struct {
	LegalName *string `json:"legal_name,omitempty"`
	Address   *string `json:"address,omitempty"`
	GSTIN     *string `json:"gstin,omitempty" doc:"It needs legal_name and address. Empty removes it."`
}

type buyerJSON struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`
	State   string `json:"state,omitempty" doc:"A tax invoice needs it, the name and the address from a taxable value of 50,000 rupees."`
	GSTIN   string `json:"gstin,omitempty" doc:"It needs name and address."`
}

type billItemJSON struct {
	Kind     string      `json:"kind" enum:"stay,cancellation_fee" doc:"What is charged for the nights after an early departure is a cancellation_fee too."`
	Rooms    []string    `json:"rooms" doc:"Their names."`
	CheckIn  date        `json:"check_in"`
	CheckOut date        `json:"check_out"`
	Units    int         `json:"units"`
	Amount   terms.Money `json:"amount" doc:"Before taxes."`
}

func billItemOf(i bill.Item) billItemJSON {
	out := billItemJSON{"stay", i.RoomNames, dateOf(i.Dates.From), dateOf(i.Dates.To), i.Units, i.Amount}
	if i.Fee {
		out.Kind = "cancellation_fee"
	}
	return out
}

type billTaxJSON struct {
	Name    string        `json:"name"`
	Percent terms.Percent `json:"percent"`
	Taxable terms.Money   `json:"taxable" doc:"What it is charged on."`
	Amount  terms.Money   `json:"amount"`
}

// BillJSON is an issued bill, and most of a draft.
type BillJSON struct {
	ID          string         `json:"id,omitempty"`
	Number      string         `json:"number,omitempty" doc:"Consecutive within the property's financial year. A draft has none."`
	Kind        string         `json:"kind" enum:"bill,tax_invoice"`
	Date        date           `json:"date"`
	Property    string         `json:"property"`
	Stays       []string       `json:"stays"`
	Issuer      issuerJSON     `json:"issuer"`
	Buyer       buyerJSON      `json:"buyer" doc:"Empty once it has been erased."`
	ServiceCode string         `json:"service_code,omitempty"`
	Currency    string         `json:"currency"`
	Items       []billItemJSON `json:"lines"`
	Taxes       []billTaxJSON  `json:"taxes"`
	Rounding    terms.Money    `json:"rounding,omitempty" doc:"What is left when GST is divided into equal halves."`
	Total       terms.Money    `json:"total" doc:"The sum of the lines, the taxes and the rounding."`
	Paid        terms.Money    `json:"paid" doc:"When it was issued."`
	App         string         `json:"app,omitempty" doc:"The booking app that sold the stays."`
	Prepaid     bool           `json:"prepaid,omitempty" doc:"The guest paid that app."`
	Replaces    []string       `json:"replaces,omitempty" doc:"The numbers of the bills that it corrects."`
	ReplacedBy  string         `json:"replaced_by,omitempty" doc:"The id of the bill that corrects it."`
}

func billOf(b bill.Bill) BillJSON {
	out := BillJSON{
		ID: idText(b.ID), Number: b.Number, Kind: "bill", Date: dateOf(b.Date), Property: b.Property.String(), Stays: idTexts(b.Stays),
		Issuer: issuerOf(b.Issuer), Buyer: buyerJSON(b.Buyer), Currency: b.Currency, Items: each(b.Items, billItemOf),
		Taxes:    each(b.Taxes, func(t bill.Tax) billTaxJSON { return billTaxJSON(t) }),
		Rounding: b.Rounding, Total: b.Total, Paid: b.Paid, App: b.App, Prepaid: b.Prepaid, Replaces: b.Replaces, ReplacedBy: idText(b.ReplacedBy),
	}
	if b.IsTaxInvoice() {
		out.Kind, out.ServiceCode = "tax_invoice", bill.ServiceCode
	}
	return out
}

type billDraftJSON struct {
	BillJSON

	Obstacle string     `json:"obstacle,omitempty" doc:"Why it cannot be issued. Its amounts may then be incomplete."`
	Warnings []string   `json:"warnings,omitempty"`
	Issued   []BillJSON `json:"issued" doc:"The stay's bills so far, newest first."`
	Outdated bool       `json:"outdated" doc:"The stay has changed since it was billed."`
}

func billDraftOf(d bill.Draft) billDraftJSON {
	out := billDraftJSON{BillJSON: billOf(d.Bill), Issued: each(d.Issued, billOf), Outdated: d.Outdated()}
	if d.Obstacle != nil {
		out.Obstacle = d.Obstacle.Error()
	}
	if d.ChargesGSTUnregistered() {
		out.Warnings = []string{"It charges GST, which only a property with a GSTIN may collect."}
	}
	if len(d.StaleTotals) > 0 {
		out.Warnings = append(out.Warnings, "A total was set for another number of nights than its stay now has.")
	}
	if len(d.SlabGaps) > 0 {
		out.Warnings = append(out.Warnings, "A total fits neither of two tax slabs, and is taxed at the higher rate.")
	}
	return out
}

type newBill struct {
	Buyer   *buyerJSON   `json:"buyer,omitempty" doc:"By default that of the stay's last bill, or else the guest's name."`
	Replace bool         `json:"replace,omitempty" doc:"Correct the stay's bill, which stays on record as replaced."`
	Total   *terms.Money `json:"total,omitempty" doc:"The total of the draft that you saw. Another is a 409."`
}

type billsQuery struct {
	PathID[master.Property]
	Paging

	From date `query:"from" doc:"With to: bills that were issued in the range."`
	To   date `query:"to"`
}

func (s *server) issueBill(ctx context.Context, who account.Token, in *withBody[master.Stay, *newBill]) (BillJSON, error) {
	var r bill.Request
	if b := in.Body; b != nil {
		r = bill.Request{Buyer: (*bill.Buyer)(b.Buyer), Replace: b.Replace, Total: b.Total}
	}
	issued, err := s.app.IssueBill(ctx, who, in.id(), r)
	return billOf(issued), err
}

func (s *server) listBills(ctx context.Context, who account.Token, in *billsQuery) (list[BillJSON], error) {
	dates, err := optionalRange(in.From, in.To)
	if err != nil {
		return list[BillJSON]{}, err
	}
	return paged(in.Paging, func(p master.Page[bill.Bill]) ([]bill.Bill, error) { return s.app.Bills(ctx, who, in.id(), dates, p) },
		func(b bill.Bill) bill.ID { return b.ID }, billOf)
}

func (s *server) billRoutes() {
	action(s, operation{id: "get-billing", route: "GET /v1/properties/{id}/billing", summary: "Get who a property's bills are from"}, s.app.BillIssuer, issuerOf)
	handle(s, operation{
		id: "update-billing", route: "PATCH /v1/properties/{id}/billing", summary: "Set the legal name, address or GSTIN on a property's bills",
		detail: "Bills that have been issued keep theirs.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Property, issuerChange]) (issuerJSON, error) {
		issuer, err := s.app.UpdateBillIssuer(ctx, who, in.id(), func(i *bill.Issuer) {
			set(&i.LegalName, in.Body.LegalName)
			set(&i.Address, in.Body.Address)
			set(&i.GSTIN, in.Body.GSTIN)
		})
		return issuerOf(issuer), err
	})
	action(s, operation{
		id: "draft-bill", route: "GET /v1/stays/{id}/bill", summary: "See the bill that a stay would be given now",
		detail: "It uses no number. A group has one bill, and so have merged stays.",
	}, s.app.DraftBill, billDraftOf)
	handle(s, operation{
		id: "issue-bill", route: "POST /v1/stays/{id}/bills", summary: "Issue a stay's bill", creates: true,
		detail: "It takes the next number and never changes. If the stay's bill says the same already, that one comes back; if it differs, a 409 asks for replace.",
	}, s.issueBill)
	action(s, operation{id: "get-bill", route: "GET /v1/bills/{id}", summary: "Get an issued bill"}, s.app.Bill, billOf)
	handle(s, operation{id: "list-bills", route: "GET /v1/properties/{id}/bills", summary: "List a property's bills, newest first"}, s.listBills)
}
