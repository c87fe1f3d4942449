package web

import (
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/master"
)

// accountsOffered is how many accounts a new property's form lists. Beyond that,
// a property is added from its account's own page.
const accountsOffered = 200

type propertyView struct {
	master.Property

	Accounts []choice
	History  []master.HistoryLine
	More     string
}

func (s *server) propertyRoutes(r routes) {
	r.get("/properties", s.properties)
	r.get("/properties/new", managing(s.newProperty))
	r.post("/properties/new", s.addProperty, managing(s.newProperty))
	r.get("/properties/{property}", s.propertyPage)
	r.post("/properties/{property}", s.saveProperty, s.propertyPage)
	r.post("/properties/{property}/delete", s.deleteProperty, s.propertyPage)
	r.get("/properties/{property}/history", s.propertyHistory)
	r.get("/find", s.find)
}

func (s *server) properties(v *visit) error {
	view := struct {
		Properties []master.Property
		Text, More string
	}{Text: v.text("q")}
	found, err := s.app.FindProperties(v.ctx, v.who, view.Text, listPage[master.Property](v))
	if err != nil {
		return err
	}
	view.Properties, view.More = paged(v, found, func(p master.Property) master.PropertyID { return p.ID })
	return v.render("properties", view)
}

func (s *server) newProperty(v *visit) error {
	var view propertyView
	view.Timezone, view.Currency = importer.DefaultTimezone, importer.DefaultCurrency
	view.Account, _ = parseID[master.Account](v.text("account"))
	if v.who.Role != account.Operator {
		return v.render("property_new", view)
	}
	accounts, err := s.accountsToOffer(v, view.Account)
	if err != nil {
		return err
	}
	for _, a := range accounts {
		view.Accounts = append(view.Accounts, choice{Value: a.ID.String(), Label: a.Name})
	}
	return v.render("property_new", view)
}

// accountsToOffer returns only the account that was named, if one was.
func (s *server) accountsToOffer(v *visit, named master.AccountID) ([]master.Account, error) {
	if named.IsZero() {
		return s.app.Accounts(v.ctx, v.who, master.Page[master.Account]{Limit: accountsOffered})
	}
	one, err := s.app.Account(v.ctx, v.who, named)
	return []master.Account{one}, err
}

// propertyDetails reads a property's form into the fields that it has.
func (v *visit) propertyDetails() (func(*master.PropertyDetails), error) {
	latitude, longitude := ifTyped(v, "latitude", v.decimal("latitude")), ifTyped(v, "longitude", v.decimal("longitude"))
	return func(d *master.PropertyDetails) {
		d.Name, d.Town, d.Phone = v.text("name"), v.text("town"), v.text("phone")
		d.Timezone, d.Currency = v.text("timezone"), strings.ToUpper(v.text("currency"))
		d.Latitude, d.Longitude, d.TakesRescues = latitude, longitude, v.checked("takes_rescues")
		d.RefuseUnchecked, d.KeptFromApps = v.checked("refuse_unchecked"), v.checked("kept_from_apps")
	}, v.valid("name", "timezone", "currency")
}

func (s *server) addProperty(v *visit) error {
	accountID := idField[master.Account](v, "account")
	fill, err := v.propertyDetails()
	if err != nil {
		return err
	}
	var d master.PropertyDetails
	fill(&d)
	p, err := s.app.CreateProperty(v.ctx, v.who, accountID, d)
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(p.ID)+"/rooms/new", v.T("property.added", "Name", p.Name))
}

func (s *server) propertyPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return v.render("property", propertyView{Property: p})
}

func (s *server) saveProperty(v *visit) error {
	fill, err := v.propertyDetails()
	if err != nil {
		return err
	}
	p, err := s.app.UpdateProperty(v.ctx, v.who, pathID[master.Property](v, "property"), fill)
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(p.ID), v.T("did.save"))
}

func (s *server) deleteProperty(v *visit) error {
	p, err := s.app.DeleteProperty(v.ctx, v.who, pathID[master.Property](v, "property"))
	if err != nil {
		return err
	}
	return v.redirect("/properties", v.T("did.delete", "Name", p.Name))
}

func (s *server) propertyHistory(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	lines, err := s.app.History(v.ctx, v.who, master.HistoryFilter{Property: p.ID}, listPage[master.HistoryLine](v))
	if err != nil {
		return err
	}
	view := propertyView{Property: p}
	view.History, view.More = paged(v, lines, func(l master.HistoryLine) master.HistoryLineID { return l.ID })
	return v.render("property_history", view)
}
