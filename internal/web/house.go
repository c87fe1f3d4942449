package web

import (
	"cmp"

	"nightbook/master"
	"nightbook/master/refusal"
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
		if p, err := v.enter(id); refusal.CodeOf(err) != refusal.NotFound {
			return p, err
		}
	}
	first, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: 1})
	if err != nil || len(first) == 0 {
		return master.Property{}, cmp.Or[error](err, refusal.Missing("property"))
	}
	return v.enter(first[0].ID)
}

// toLastProperty leads to one of the pages of [server.lastProperty].
func (s *server) toLastProperty(page string) handler {
	return func(v *visit) error {
		p, err := s.lastProperty(v)
		if refusal.CodeOf(err) == refusal.NotFound {
			return v.redirect("/properties", "")
		} else if err != nil {
			return err
		}
		return v.redirect(propertyPath(p.ID)+"/"+page, "")
	}
}
