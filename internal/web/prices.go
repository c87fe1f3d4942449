package web

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

type pricesView struct {
	claimView

	Weekdays           []choice
	SitesWithoutPrices []string
	// These offer to confirm what the form has been refused for.
	MayAddUnits, MayForce bool
}

func (s *server) priceRoutes(r routes) {
	r.get("/properties/{property}/prices", managing(s.pricesForm))
	r.post("/properties/{property}/prices", s.setPrices, managing(s.pricesForm))
}

// sitesWithoutPrices names the sites that get no prices from us, for a property or for one of its rooms.
func (s *server) sitesWithoutPrices(v *visit, property master.PropertyID, room master.RoomID) ([]string, error) {
	all, err := s.app.Connections(v.ctx, v.who, channels.Filter{Scope: master.Scope{Property: property}, Room: room}, master.Page[master.Connection]{})
	var sites []string
	for _, c := range all {
		if c.Push == nil {
			sites = append(sites, c.Site)
		}
	}
	return v.siteNames(sites), err
}

func (s *server) pricesForm(v *visit) error {
	form, err := s.claimForm(v, v.nights())
	if err != nil {
		return err
	}
	refused := cmp.Or(v.refusal, &refusal.Error{}).Code
	view := pricesView{
		claimView:   form,
		MayAddUnits: refused == refusal.ExtraUnits || v.checked("extra_units"), MayForce: refused == refusal.HasStays || v.checked("force"),
	}
	for i := range 7 {
		day := time.Weekday((i + 1) % 7)
		view.Weekdays = append(view.Weekdays, choice{Value: strconv.Itoa(int(day)), Label: v.Weekday(day)})
	}
	if view.SitesWithoutPrices, err = s.sitesWithoutPrices(v, view.Property.ID, master.RoomID{}); err != nil {
		return err
	}
	return v.render("prices", view)
}

func (s *server) setPrices(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	room := idField[master.Room](v, "room")
	edit := master.NightsEdit{Dates: v.nights(), NightValues: master.NightValues{
		Price: ifTyped(v, "price", v.money("price", p.Currency)), MinStay: ifTyped(v, "min_stay", v.number("min_stay")),
		Closed: ifTyped(v, "closed", v.text("closed") == "true"), Units: ifTyped(v, "units", v.number("units")),
	}}
	// The confirmation names the number, so that it does not cover another typed after it.
	edit.ExtraUnits, edit.Force = v.text("extra_units") == v.text("units"), v.checked("force")
	for day := range time.Saturday + 1 {
		if slices.Contains(v.typed["weekdays"], strconv.Itoa(int(day))) {
			edit.Weekdays = append(edit.Weekdays, day)
		}
	}
	if err := v.validNights("room"); err != nil {
		return err
	}
	changed, err := s.app.EditNights(v.ctx, v.who, room, edit)
	if err != nil {
		return err
	}
	if len(changed) == 0 {
		return v.mistake("weekdays", v.T("prices.no_night"))
	}
	notice := v.T("prices.done", "Count", len(changed))
	sites, err := s.sitesWithoutPrices(v, p.ID, room)
	if len(sites) > 0 && (edit.Price != nil || edit.MinStay != nil) {
		notice += " " + v.T("prices.change_there", "Sites", v.List(sites))
	}
	if err != nil {
		return err
	}
	return v.redirect(calendarPath(p.ID, changed[0].Night), notice)
}
