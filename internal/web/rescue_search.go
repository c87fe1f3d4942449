package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// queueFilters are the fields of the queue's search that are folded away until one is used.
var queueFilters = []string{"town", "site", "arrival", "arrival_last", "agent"}

// queueSearch is the form above the queue.
type queueSearch struct {
	master.CaseSearch

	Agent         string
	Filtered      bool
	Problem       string
	Sites, Agents []choice
	// The part of the numbers that a link came from, as fields and in words.
	PartFields url.Values
	PartText   string

	typed url.Values
}

func (v *visit) queueSearch() queueSearch {
	earlier := len(v.problems)
	s := queueSearch{Agent: v.text("agent"), typed: url.Values{}, CaseSearch: master.CaseSearch{
		Text: v.text("q"), Town: v.text("town"), Site: v.text("site"), FirstArrival: v.night("arrival"), LastArrival: v.night("arrival_last"),
		Owners: v.who.Agent().Owners(v.text("agent")), Part: casePart(v),
	}}
	if len(v.problems) > earlier {
		s.Problem, v.problems = v.problems[earlier].text, v.problems[:earlier]
	}
	for _, name := range append([]string{"q"}, queueFilters...) {
		if text := v.text(name); text != "" {
			s.typed.Set(name, text)
			s.Filtered = s.Filtered || name != "q"
		}
	}
	s.PartFields, s.PartText = partQuery(s.Part), v.partText(s.Part)
	maps.Copy(s.typed, s.PartFields)
	return s
}

func (s queueSearch) query() url.Values { return maps.Clone(s.typed) }

// addChoices offers the sites that we know, and any other that has sold a guest of an open case.
func (s *queueSearch) addChoices(v *visit, team []rescue.Colleague, sources []string) {
	ids := append([]string{master.Direct, cmp.Or(s.Site, master.Direct)}, sources...)
	for _, site := range v.server.app.Sites().All() {
		ids = append(ids, site.ID)
	}
	slices.Sort(ids)
	s.Sites = v.siteOptions(slices.Compact(ids))
	slices.SortFunc(s.Sites, func(a, b choice) int { return cmp.Compare(a.Label, b.Label) })
	for _, c := range team {
		s.Agents = append(s.Agents, choice{Value: c.ID, Label: c.Name})
	}
}
