package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"nightbook/master"
)

// site is where a stay came from, as the pages show it. Its letters tell it apart without its colour.
type site struct{ Name, Letters, Class string }

var (
	colouredSites = []string{master.Direct, "airbnb", "booking", "agoda", "makemytrip", "vrbo", "expedia"}
	siteLetters   = map[string]string{master.Direct: "D", "airbnb": "A", "booking": "B", "makemytrip": "M", "vrbo": "V", "expedia": "E"}
)

func (s site) String() string { return s.Name }

// site takes a site's id, or a result of [master.Stay.SoldBy].
func (v *visit) site(id string) site {
	if app, ok := master.AppOf(id); ok {
		return v.bookingApp(app)
	}
	s := site{Name: v.words().Site(id), Letters: siteLetters[id], Class: "site-other"}
	if slices.Contains(colouredSites, id) {
		s.Class = "site-" + id
	}
	if s.Letters == "" && utf8.RuneCountInString(id) > 1 {
		s.Letters = strings.ToUpper(id[:1]) + id[1:2] // Site ids are ASCII.
	}
	return s
}

func (v *visit) bookingApp(app string) site {
	app = v.words().App(app)
	first, _ := utf8.DecodeRuneInString(app)
	return site{Name: app, Letters: strings.ToUpper(string(first)), Class: "site-app"}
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

func (v *visit) listSites(ids []string) string { return v.List(v.siteNames(ids)) }

func (v *visit) siteOptions(ids []string) (options []choice) {
	for _, id := range ids {
		options = append(options, choice{Value: id, Label: v.site(id).Name})
	}
	return options
}
