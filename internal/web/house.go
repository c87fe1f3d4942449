package web

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"nightbook/master"
)

// propertiesOffered is how many properties the switcher lists.
const propertiesOffered = 12

// tab is one of the pages that every property has, at /properties/ID/PATH.
type tab struct{ section, path, key string }

var tabs = []tab{
	{"calendar", "/calendar", "nav.calendar"},
	{"connections", "/connections", "nav.connections"},
	{"rooms", "/rooms", "tab.rooms"},
	{"festivals", "/festivals", "tab.festivals"},
	{"plan", "/plan", "tab.plan"},
	{"details", "", "tab.details"},
}

func propertyPath(id master.PropertyID) string { return "/properties/" + id.String() }

// enter makes a property the page's own: dates and times are then read in its zone.
func (v *visit) enter(id master.PropertyID) (master.Property, error) {
	p, err := v.server.app.Property(v.ctx, v.who, id)
	if err == nil {
		v.here, v.Zone = &p, p.Zone
	}
	return p, err
}

// property enters the property that the path names as {property}.
func (v *visit) property() (master.Property, error) {
	return v.enter(pathID[master.Property](v, "property"))
}

// house is the heading of a property's pages: its name, its tabs and the way to others.
type house struct {
	Property     master.Property
	Tab          string
	Tabs, Others []link
}

func (v *visit) house(section string) (house, error) {
	h := house{Property: *v.here}
	if id := h.Property.ID.String(); v.cookie(propertyCookie) != id && v.r.Header.Get(liveHeader) == "" {
		v.setCookie(propertyCookie, id, preferenceLife)
	}
	var path string
	for _, t := range tabs {
		h.Tabs = append(h.Tabs, link{t.section, propertyPath(h.Property.ID) + t.path, v.T(t.key), t.section == section})
		if t.section == section {
			h.Tab, path = v.T(t.key), t.path
		}
	}
	all, err := v.server.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: propertiesOffered})
	for _, p := range all {
		if p.ID != h.Property.ID {
			h.Others = append(h.Others, link{Path: propertyPath(p.ID) + path, Label: p.Name})
		}
	}
	return h, err
}

// lastProperty enters the property that was last looked at, or else the first.
func (s *server) lastProperty(v *visit) (master.Property, error) {
	if id, ok := parseID[master.Property](v.cookie(propertyCookie)); ok {
		if p, err := v.enter(id); master.CodeOf(err) != master.NotFound {
			return p, err
		}
	}
	first, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: 1})
	if err != nil || len(first) == 0 {
		return master.Property{}, cmp.Or[error](err, master.Missing("property"))
	}
	return v.enter(first[0].ID)
}

// toLastProperty leads to one of the pages of [server.lastProperty].
func (s *server) toLastProperty(page string) handler {
	return func(v *visit) error {
		p, err := s.lastProperty(v)
		if master.CodeOf(err) == master.NotFound {
			return v.redirect("/properties", "")
		} else if err != nil {
			return err
		}
		return v.redirect(propertyPath(p.ID)+"/"+page, "")
	}
}

// site is where a stay came from, as the pages show it. Its letters tell it apart without its colour.
type site struct{ Name, Letters, Class string }

var (
	colouredSites = []string{master.Direct, "airbnb", "booking", "agoda", "makemytrip", "vrbo", "expedia"}
	siteLetters   = map[string]string{master.Direct: "D", "airbnb": "A", "booking": "B", "makemytrip": "M", "vrbo": "V", "expedia": "E"}
)

func (s site) String() string { return s.Name }

func (v *visit) site(id string) site {
	s := site{Name: id, Letters: siteLetters[id], Class: "site-other"}
	switch profile, known := v.server.app.Sites().Get(id); {
	case id == master.Direct:
		s.Name = v.T("site.direct")
	case id == "other":
		s.Name = v.T("site.another")
	case known:
		s.Name = profile.Name
	case id != "":
		s.Name = strings.ToUpper(id[:1]) + id[1:]
	}
	if slices.Contains(colouredSites, id) {
		s.Class = "site-" + id
	}
	if s.Letters == "" && utf8.RuneCountInString(id) > 1 {
		s.Letters = strings.ToUpper(id[:1]) + id[1:2] // Site ids are ASCII.
	}
	return s
}

// siteNames names each of the sites once, in order.
func (v *visit) siteNames(ids []string) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = v.site(id).Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}
