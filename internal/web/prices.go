package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type pricesView struct {
	claimView

	Ticked             []string // The rooms that the form starts with.
	Weekdays           []choice
	SitesWithoutPrices []string
	// These offer to confirm what the form has been refused for.
	MayAddUnits, MayForce bool
	typed                 url.Values
}

// Unfolded reports whether a refused form had something typed in a fold whose fields begin with those names.
func (p pricesView) Unfolded(prefixes ...string) bool {
	for name, values := range p.typed {
		if values[0] != "" && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	return false
}

func (s *server) priceRoutes(r routes) {
	r.get("/properties/{property}/prices", managing(s.pricesForm))
	r.post("/properties/{property}/prices", s.setPrices, managing(s.pricesForm))
}

// sitesWithoutPrices names the sites that get no prices from us, for a property or for some of its rooms.
func (s *server) sitesWithoutPrices(v *visit, property master.PropertyID, rooms ...master.RoomID) ([]string, error) {
	all, err := s.app.Connections(v.ctx, v.who, channels.Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
	var sites []string
	for _, c := range all {
		if c.Push == nil && (len(rooms) == 0 || slices.Contains(rooms, c.Room)) {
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
		claimView: form, typed: v.typed,
		MayAddUnits: refused == refusal.ExtraUnits || v.checked("extra_units"), MayForce: refused == refusal.HasStays || v.checked("force"),
	}
	for _, room := range form.Rooms {
		if asked := v.text("room"); asked == "" || asked == room.Value {
			view.Ticked = append(view.Ticked, room.Value)
		}
	}
	for i := range 7 {
		day := time.Weekday((i + 1) % 7)
		view.Weekdays = append(view.Weekdays, choice{Value: strconv.Itoa(int(day)), Label: v.Weekday(day)})
	}
	if view.SitesWithoutPrices, err = s.sitesWithoutPrices(v, view.Property.ID); err != nil {
		return err
	}
	return v.render("prices", view)
}

// roomsEdit reads the form that changes prices.
func (v *visit) roomsEdit(currency string) (master.RoomsEdit, error) {
	edit := master.RoomsEdit{
		Rooms: idFields[master.Room](v, "room"), RoomPrices: map[master.RoomID]terms.Money{},
		CopyLastYear: v.checked("copy_last_year"), Adjust: v.adjustment(currency),
	}
	edit.Dates, edit.NightValues = v.nights(), master.NightValues{
		Price: ifTyped(v, "price", v.money("price", currency)), MinStay: ifTyped(v, "min_stay", v.number("min_stay")),
		Closed: v.yesOrNo("closed"), Units: ifTyped(v, "units", v.number("units")), NightRestrictions: v.nightRestrictions(),
	}
	// The confirmation names the number, so that it does not cover another typed after it.
	edit.ExtraUnits, edit.Force = v.text("extra_units") == v.text("units"), v.checked("force")
	for day := range time.Saturday + 1 {
		if slices.Contains(v.typed["weekdays"], strconv.Itoa(int(day))) {
			edit.Weekdays = append(edit.Weekdays, day)
		}
	}
	for name := range v.typed {
		id, isRoomPrice := strings.CutPrefix(name, "price.")
		if !isRoomPrice || v.text(name) == "" {
			continue
		}
		room, _ := parseID[master.Room](id)
		edit.RoomPrices[room] = v.money(name, currency)
		if !slices.Contains(edit.Rooms, room) {
			_ = v.mistake(name, v.T("prices.room_not_ticked"))
		}
	}
	return edit, v.validNights()
}

func (v *visit) adjustment(currency string) terms.Adjustment {
	a := terms.Adjustment{Amount: v.money("change_amount", currency), Percent: read(v, "change_percent", "form.decimal", parsePercentChange)}
	if a.Amount < 0 {
		_ = v.mistake("change_amount", v.T("form.money", "Currency", currency))
	}
	if v.text("direction") == "down" {
		return terms.Adjustment{Amount: -a.Amount, Percent: -a.Percent}
	}
	return a
}

// parsePercentChange takes no sign, since the form asks for the direction.
func parsePercentChange(text string) (terms.Percent, bool) {
	percent, ok := parsePercent(text)
	return percent, ok && percent >= 0
}

func (s *server) setPrices(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	edit, err := v.roomsEdit(p.Currency)
	if err != nil {
		return err
	}
	edited, err := s.app.EditRooms(v.ctx, v.who, p.ID, edit)
	if err != nil {
		return err
	}
	var changed, unpriced night.Set
	var changedRooms []master.RoomID
	var unpricedRooms []string
	for _, r := range edited {
		if !r.Nights.Empty() {
			changed, changedRooms = changed.Union(r.Nights), append(changedRooms, r.Room.ID)
		}
		if !r.Unpriced.Empty() {
			unpriced, unpricedRooms = unpriced.Union(r.Unpriced), append(unpricedRooms, r.Room.Name)
		}
	}
	switch {
	case changed.Empty() && unpriced.Empty():
		return v.mistake("weekdays", v.T("prices.no_night"))
	case changed.Empty() && edit.CopyLastYear:
		return v.mistake("copy_last_year", v.T("prices.nothing_to_copy"))
	case changed.Empty():
		return v.mistake("price", v.T("prices.nothing_to_adjust"))
	}
	notice, err := s.pricesNotice(v, p.ID, changedRooms, changed, edit)
	if err != nil {
		return err
	}
	if !unpriced.Empty() {
		notice = warningMark + notice + " " + v.T("prices.kept", "Count", unpriced.Len(), "Rooms", v.List(unpricedRooms), "Nights", v.Nights(night.SetOf(unpriced.Bounds())))
	}
	return v.redirect(calendarPath(p.ID, changed.Bounds().From), notice)
}

// pricesNotice says what was changed, and on which sites the host must do the same by hand.
func (s *server) pricesNotice(v *visit, property master.PropertyID, rooms []master.RoomID, nights night.Set, edit master.RoomsEdit) (string, error) {
	notice := v.T("prices.done", "Count", nights.Len())
	if len(rooms) > 1 {
		notice = v.T("prices.done_in_rooms", "Count", nights.Len(), "Rooms", len(rooms))
	}
	edit.Closed, edit.Units = nil, nil // Calendar links do carry these.
	if edit.NightValues == (master.NightValues{}) && len(edit.RoomPrices) == 0 && !edit.WorksOutPrices() {
		return notice, nil
	}
	sites, err := s.sitesWithoutPrices(v, property, rooms...)
	if len(sites) > 0 {
		notice += " " + v.T("prices.change_there", "Sites", v.List(sites))
	}
	return notice, err
}
