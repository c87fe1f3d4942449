package web

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nightbook/configs"
	"nightbook/internal/bill"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// tariffView has a property's rows, and then empty ones to fill in.
type tariffView struct {
	Property  master.Property
	Taxes     []terms.Tax
	Discounts []terms.Discount
	OfferGST  bool
}

func (s *server) tariffRoutes(r routes) {
	page := managing(s.tariffPage)
	r.get("/properties/{property}/taxes", page)
	r.post("/properties/{property}/taxes", s.saveTaxes, page)
	r.post("/properties/{property}/taxes/gst", s.addGST, page)
	r.post("/properties/{property}/discounts", s.saveDiscounts, page)
}

func (s *server) tariffPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return v.render("tariff", tariffView{
		Property: p, OfferGST: couldAddGST(p.PropertyDetails),
		Taxes: withEmptyRows(p.Taxes, len(v.sentRows("taxes"))), Discounts: withEmptyRows(p.StayDiscounts, len(v.sentRows("stay_discounts"))),
	})
}

// withEmptyRows adds a row to fill in, and keeps as many as the form was sent with.
func withEmptyRows[Row any](rows []Row, sent int) []Row {
	padded := make([]Row, max(sent, min(len(rows)+1, master.MaxTariffRows)))
	copy(padded, rows)
	return padded
}

// sentRows returns how the names of each row's fields begin, as in "taxes[0].".
func (v *visit) sentRows(list string) (rows []string) {
	for i := range master.MaxTariffRows {
		row := fmt.Sprintf("%s[%d].", list, i)
		if _, sent := v.typed[shownPrefix+row+"percent"]; sent {
			rows = append(rows, row)
		}
	}
	return rows
}

// filledRows returns those of a list's rows in which any of the fields is filled in. Each of them is then required.
func (v *visit) filledRows(list string, fields ...string) []string {
	rows := slices.DeleteFunc(v.sentRows(list), func(row string) bool {
		return !slices.ContainsFunc(fields, func(field string) bool { return v.text(row+field) != "" })
	})
	for _, row := range rows {
		for _, field := range fields {
			_ = v.valid(row + field) // The caller's own check reports it.
		}
	}
	return rows
}

func (v *visit) percent(name string) terms.Percent {
	return read(v, name, "form.decimal", parsePercent)
}

func parsePercent(text string) (terms.Percent, bool) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(locale.Digits(text), "%"), 64)
	return terms.Percent(n), err == nil
}

func (s *server) saveTaxes(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	var taxes []terms.Tax
	rows := v.filledRows("taxes", "name", "percent")
	for _, row := range rows {
		taxes = append(taxes, terms.Tax{
			Name: v.text(row + "name"), Percent: v.percent(row + "percent"), Above: v.money(row+"above", p.Currency), UpTo: v.money(row+"up_to", p.Currency),
		})
	}
	return atSentRow(s.saveTariff(v, v.T("tariff.saved"), func(d *master.PropertyDetails) { d.Taxes = taxes }), "taxes", rows)
}

func (s *server) saveDiscounts(v *visit) error {
	var discounts []terms.Discount
	rows := v.filledRows("stay_discounts", "nights", "percent")
	for _, row := range rows {
		discounts = append(discounts, terms.Discount{Nights: v.number(row + "nights"), Percent: v.percent(row + "percent")})
	}
	return atSentRow(s.saveTariff(v, v.T("tariff.saved"), func(d *master.PropertyDetails) { d.StayDiscounts = discounts }), "stay_discounts", rows)
}

func couldAddGST(d master.PropertyDetails) bool {
	isGST := func(tax terms.Tax) bool { return bill.IsGST(tax.Name) }
	return d.Currency == "INR" && !slices.ContainsFunc(d.Taxes, isGST)
}

func (s *server) addGST(v *visit) error {
	var gst struct{ Taxes []terms.Tax }
	if err := toml.Unmarshal(configs.GST, &gst); err != nil {
		return fmt.Errorf("read the slabs of GST: %w", err)
	}
	return s.saveTariff(v, v.T("tariff.gst_added"), func(d *master.PropertyDetails) {
		if couldAddGST(*d) {
			d.Taxes = slices.Concat(d.Taxes, gst.Taxes)
		}
	})
}

func (s *server) saveTariff(v *visit, notice string, change func(*master.PropertyDetails)) error {
	if err := v.valid(); err != nil {
		return err
	}
	p, err := s.app.UpdateProperty(v.ctx, v.who, pathID[master.Property](v, "property"), change)
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(p.ID)+"/taxes", notice)
}

// atSentRow points a refusal at the form's row, since the list that was refused lacks the empty ones.
func atSentRow(err error, list string, rows []string) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	for i, row := range rows {
		if field, found := strings.CutPrefix(refused.Field, fmt.Sprintf("%s[%d].", list, i)); found {
			return refused.At(row + field)
		}
	}
	return err
}
