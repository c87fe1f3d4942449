package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

type festivalView struct {
	master.Festival

	Nights night.Set
}

func (s *server) festivalRoutes(r routes) {
	r.get("/properties/{property}/festivals/new", s.festivalForm)
	r.post("/properties/{property}/festivals/new", s.previewFestival, s.festivalForm)
	r.post("/properties/{property}/festivals", s.beginFestival, s.festivalPlan)
	r.post("/properties/{property}/festivals/{festival}/end", s.endFestival, s.allotmentsPage)
}

type festivalFormView struct {
	Path    string
	Typed   url.Values // From the link back from a plan.
	Sites   []choice
	Chosen  []string
	Several bool // Some room has several units.
}

// sellingSites returns the sites that a festival could give a room to.
func (s *server) sellingSites(routes channels.Routes) (sites []string) {
	for _, route := range routes.All {
		if profile, _ := s.app.Sites().Get(route.Site); !profile.Personal {
			sites = appendMissing(sites, route.Site)
		}
	}
	return append(sites, master.Direct)
}

func (s *server) festivalForm(v *visit) error {
	p, routes, err := s.routesOf(v)
	if err != nil {
		return err
	}
	view := festivalFormView{Path: festivalsPath(p.ID), Typed: v.typed, Chosen: s.sellingSites(routes)}
	view.Sites = v.siteOptions(view.Chosen)
	if v.typed.Has("sites") {
		view.Chosen = v.typed["sites"]
	}
	view.Several = slices.ContainsFunc(routes.Rooms, func(r master.Room) bool { return r.Units > 1 })
	return v.render("festival_new", view)
}

func (s *server) festivalDetails(v *visit) (master.Property, master.FestivalDetails, error) {
	p, routes, err := s.routesOf(v)
	if err != nil {
		return p, master.FestivalDetails{}, err
	}
	d := master.FestivalDetails{Name: v.text("name"), Dates: v.nights(), LastUnits: v.number("last_units"), Fixed: v.checked("fixed")}
	d.LeaveOut = slices.DeleteFunc(s.sellingSites(routes), func(site string) bool { return slices.Contains(v.typed["sites"], site) })
	if !v.typed.Has("sites") {
		_ = v.mistake("sites", v.T("festival.no_sites"))
	}
	return p, d, nil
}

func (s *server) previewFestival(v *visit) error {
	if _, _, err := s.festivalDetails(v); err != nil {
		return err
	}
	if err := v.validNights(); err != nil {
		return err
	}
	return s.festivalPlan(v)
}

type festivalPlanView struct {
	Path, Name  string
	Change      string
	Nights      night.Set
	Typed       url.Values
	Fingerprint string
	Lines       []planLine
	Sold        []siteSales
	Silent      []string // Sites' names.
	Fixed       bool
	Allots      bool // The plan has a lot.
}

// planLine is a lot, or else why some nights of a room have none.
type planLine struct {
	master.Lot

	RoomName, Omitted string
}

type siteSales struct {
	Site   string
	Nights int
}

func (s *server) festivalPlan(v *visit) error {
	p, d, err := s.festivalDetails(v)
	if err != nil {
		return err
	}
	plan, err := s.app.PlanFestival(v.ctx, v.who, p.ID, d)
	if err != nil {
		return err
	}
	typed := maps.Clone(v.typed)
	typed.Del(onceField)
	typed.Del("plan")
	view := festivalPlanView{
		Path: festivalsPath(p.ID), Name: d.Name, Nights: night.SetOf(d.Dates).From(v.Today()), Typed: typed, Fingerprint: plan.Fingerprint(),
		Fixed: d.Fixed, Allots: len(plan.Lots) > 0,
	}
	view.Change = view.Path + "/new?" + typed.Encode()
	for _, room := range plan.Property.Rooms {
		for _, lot := range plan.Lots {
			if lot.Room == room.ID {
				view.Lines = append(view.Lines, planLine{Lot: lot, RoomName: room.Name})
			}
		}
		for _, o := range plan.Omitted {
			if o.Room == room.ID {
				view.Lines = append(view.Lines, planLine{master.Lot{Nights: o.Nights}, room.Name, string(o.Reason)})
			}
		}
	}
	for site, nights := range plan.Property.Sold() {
		view.Sold = append(view.Sold, siteSales{site, nights})
	}
	slices.SortFunc(view.Sold, func(a, b siteSales) int { return cmp.Or(b.Nights-a.Nights, cmp.Compare(a.Site, b.Site)) })
	for _, c := range plan.Silent {
		view.Silent = appendMissing(view.Silent, v.site(c.Site).Name)
	}
	return v.render("festival_plan", view)
}

func (s *server) beginFestival(v *visit) error {
	p, d, err := s.festivalDetails(v)
	if err != nil {
		return err
	}
	if err := v.validNights(); err != nil {
		return err
	}
	if _, err := s.app.BeginFestival(v.ctx, v.who, p.ID, d, v.text("plan")); err != nil {
		return err
	}
	return v.redirect(festivalsPath(p.ID), v.T("festival.begun"))
}

func (s *server) endFestival(v *visit) error {
	f, err := s.app.EndFestival(v.ctx, v.who, pathID[master.Festival](v, "festival"))
	if err != nil {
		return err
	}
	return v.redirect(festivalsPath(f.Property), v.T("festival.ended"))
}
