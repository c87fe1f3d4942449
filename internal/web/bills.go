package web

import (
	"io"
	"strconv"

	"nightbook/internal/bill"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// billView is a bill as it is printed.
type billView struct {
	bill.Bill

	// PaidSince is what has been paid, or if negative returned, since it was issued.
	PaidSince terms.Money
	Outdated  bool
}

// ServiceCode is for the template.
func (billView) ServiceCode() string { return bill.ServiceCode }

// OwedNow returns what is left to pay on the bill today.
func (b billView) OwedNow() terms.Money { return b.Owed() - b.PaidSince }

// ToRefund returns what should go back to the guest today.
func (b billView) ToRefund() terms.Money { return max(0, -b.OwedNow()) }

type draftView struct {
	bill.Draft

	Stay       master.StayID
	Printed    billView
	Correcting bool // The host has asked to correct a bill that still fits its stay.
}

func (s *server) billRoutes(r routes) {
	r.get("/stays/{stay}/confirmation", s.confirmationPage)
	r.get("/stays/{stay}/bill", s.draftBill)
	r.post("/stays/{stay}/bill", s.issueBill, s.draftBill)
	r.get("/bills/{bill}", s.billPage)
	r.get("/properties/{property}/bills", s.billList)
	r.get("/properties/{property}/bills.csv", s.downloadBills)
	r.post("/properties/{property}/bills", s.saveIssuer, s.billList)
}

func (s *server) draftBill(v *visit) error {
	stay, err := v.stay()
	if err != nil {
		return err
	}
	draft, err := s.app.DraftBill(v.ctx, v.who, stay.ID)
	if err != nil {
		return err
	}
	return v.render("bill_draft", draftView{draft, stay.ID, billView{Bill: draft.Bill}, v.checked("correct") || v.checked("replace")})
}

func (s *server) issueBill(v *visit) error {
	r := bill.Request{
		Buyer:   &bill.Buyer{Name: v.text("buyer.name"), Address: v.text("buyer.address"), State: v.text("buyer.state"), GSTIN: v.text("buyer.gstin")},
		Replace: v.checked("replace"),
	}
	if total, err := strconv.ParseInt(v.text("total"), 10, 64); err == nil {
		r.Total = new(terms.Money(total))
	}
	issued, err := s.app.IssueBill(v.ctx, v.who, pathID[master.Stay](v, "stay"), r)
	if err != nil {
		return err
	}
	return v.redirect("/bills/"+issued.ID.String(), "")
}

func (s *server) billPage(v *visit) error {
	issued, err := s.app.Bill(v.ctx, v.who, pathID[bill.Bill](v, "bill"))
	if err != nil {
		return err
	}
	if _, err := v.enterProperty(issued.Property); err != nil {
		return err
	}
	view := billView{Bill: issued}
	if issued.Replaced() {
		return v.render("bill", view)
	}
	now, err := s.app.DraftBill(v.ctx, v.who, issued.Stays[0])
	if err != nil {
		return err
	}
	if view.Outdated = now.Outdated(); !view.Outdated {
		view.PaidSince = now.Paid - issued.Paid
		view.App, view.Prepaid = now.App, now.Prepaid
	}
	return v.render("bill", view)
}

func (s *server) billList(v *visit) (err error) {
	var view struct {
		Property master.Property
		Issuer   bill.Issuer
		Bills    []bill.Bill
		More     string
	}
	if view.Property, err = v.property(); err != nil {
		return err
	}
	if view.Issuer, err = s.app.BillIssuer(v.ctx, v.who, view.Property.ID); err != nil {
		return err
	}
	found, err := s.app.Bills(v.ctx, v.who, view.Property.ID, night.Range{}, listPage[bill.Bill](v))
	if err != nil {
		return err
	}
	view.Bills, view.More = paged(v, found, func(b bill.Bill) bill.ID { return b.ID })
	return v.render("bills", view)
}

func (s *server) saveIssuer(v *visit) error {
	id := pathID[master.Property](v, "property")
	_, err := s.app.UpdateBillIssuer(v.ctx, v.who, id, func(i *bill.Issuer) {
		setIfEdited(v, "legal_name", &i.LegalName, v.text("legal_name"))
		setIfEdited(v, "address", &i.Address, v.text("address"))
		setIfEdited(v, "gstin", &i.GSTIN, v.text("gstin"))
	})
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(id)+"/bills", v.T("did.save"))
}

func (s *server) downloadBills(v *visit) error {
	bills, err := s.app.Bills(v.ctx, v.who, pathID[master.Property](v, "property"), night.Range{}, master.Page[bill.Bill]{})
	if err != nil {
		return err
	}
	return v.download("bills.csv", csvType, func(w io.Writer) error { return bill.WriteCSV(w, bills) })
}
