package web

import (
	"nightbook/master"
	"nightbook/master/refusal"
)

// propertiesOffered is how many properties the switcher lists.
const propertiesOffered = 12

// tab is one of the pages that every property has, at /properties/ID/PATH.
type tab struct{ section, path, key string }

var tabs = []tab{
	{"calendar", "/calendar", "nav.calendar"},
	{"month", "/month", "tab.month"},
	{"connections", "/connections", "nav.connections"},
	{"rooms", "/rooms", "tab.rooms"},
	{"festivals", "/festivals", "tab.festivals"},
	{"plan", "/plan", "tab.plan"},
	{"details", "", "tab.details"},
}

func propertyPath(id master.PropertyID) string { return "/properties/" + id.String() }

// enterProperty makes a property the page's own: dates and times are then read in its zone.
func (v *visit) enterProperty(id master.PropertyID) (master.Property, error) {
	p, err := v.server.app.Property(v.ctx, v.who, id)
	if err != nil {
		return p, err
	}
	v.here, v.Zone = &p, p.Zone
	return p, nil
}

// property enters the property that the path names as {property}.
func (v *visit) property() (master.Property, error) {
	return v.enterProperty(pathID[master.Property](v, "property"))
}

// propertyHeader is the heading of a property's pages: its name, its tabs and the way to others.
type propertyHeader struct {
	Property     master.Property
	Tab          string
	Tabs, Others []link
}

func (v *visit) propertyHeader(section string) (propertyHeader, error) {
	h := propertyHeader{Property: *v.here}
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
		if p, err := v.enterProperty(id); refusal.CodeOf(err) != refusal.NotFound {
			return p, err
		}
	}
	first, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: 1})
	if err != nil {
		return master.Property{}, err
	}
	if len(first) == 0 {
		return master.Property{}, refusal.Missing("property")
	}
	return v.enterProperty(first[0].ID)
}

// toLastProperty leads to one of the pages of [server.lastProperty].
func (s *server) toLastProperty(page string) handler {
	return func(v *visit) error {
		p, err := s.lastProperty(v)
		if refusal.CodeOf(err) == refusal.NotFound {
			return v.redirect("/properties", "")
		}
		if err != nil {
			return err
		}
		return v.redirect(propertyPath(p.ID)+"/"+page, "")
	}
}
