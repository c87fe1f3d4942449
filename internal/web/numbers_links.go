package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/reconcile/rescue"
)

// preventionTabs names, for each cause, the page of a property on which it is prevented.
var preventionTabs = map[cause.Cause]string{
	cause.SyncGap:         "festivals",
	cause.NotApplied:      "festivals",
	cause.DeadFeed:        "connections",
	cause.StoppedFetching: "connections",
	cause.AlreadySold:     "connections",
	cause.Unknown:         "connections",
	cause.TaskTicked:      "festivals",
	cause.ByHand:          "calendar",
	cause.Imported:        "calendar",
	cause.FewerBeds:       "rooms",
}

// prevention leads to where a cause is prevented, at the property that it struck most.
func (v *visit) prevention(p casereport.CausePart) link {
	advice := v.T("numbers.prevention." + string(p.Key))
	switch {
	case p.Key == cause.TaskOpen: // Every property's tasks are on one page.
		return link{Path: "/tasks", Label: advice}
	case p.Worst.ID.IsZero():
		return link{Path: "/properties", Label: advice}
	}
	return link{Path: propertyPath(p.Worst.ID) + "/" + preventionTabs[p.Key], Label: v.T("numbers.prevention_at", "Advice", advice, "Property", p.Worst.Name)}
}

// casePart reads the fields that [partQuery] writes.
func casePart(v *visit) master.CasePart {
	part := master.CasePart{
		Scope: master.Scope{Account: idField[master.Account](v, "account"), Property: idField[master.Property](v, "property")},
		From:  v.night("from"), CauseSite: v.text("cause_site"),
		Cause: read(v, "cause", "form.choice", func(text string) (cause.Cause, bool) {
			return cause.Cause(text), slices.Contains(cause.All(), cause.Cause(text))
		}),
	}
	if last := v.night("last"); last != 0 {
		part.To = last.Add(1)
	}
	return part
}

func partQuery(part master.CasePart) url.Values {
	query := url.Values{}
	set := func(given bool, name string, value any) {
		if given {
			query.Set(name, fmt.Sprint(value))
		}
	}
	set(!part.Account.IsZero(), "account", part.Account)
	set(!part.Property.IsZero(), "property", part.Property)
	set(part.From != 0, "from", part.From)
	set(part.To != 0, "last", part.To.Add(-1))
	set(part.Cause != "", "cause", part.Cause)
	set(part.CauseSite != "", "cause_site", part.CauseSite)
	return query
}

// casesPath leads to a part's cases in a tab of the queue.
func casesPath(part master.CasePart, tab rescue.QueueTab) string {
	query := partQuery(part)
	query.Set("show", string(tab))
	return queuePath + "?" + query.Encode()
}

// partText says what the queue has been narrowed to. It is empty for the zero part.
func (v *visit) partText(part master.CasePart) string {
	var words []string
	if part.Cause != "" {
		words = append(words, v.T("numbers.cause."+string(part.Cause)))
	}
	if part.CauseSite != "" {
		words = append(words, v.site(part.CauseSite).Name)
	}
	switch {
	case !part.Property.IsZero():
		words = append(words, v.T("numbers.one_property"))
	case !part.Account.IsZero():
		words = append(words, v.T("numbers.one_host"))
	}
	if part.From != 0 {
		words = append(words, v.T("numbers.from_day", "Day", v.Day(part.From)))
	}
	if part.To != 0 {
		words = append(words, v.T("numbers.up_to_day", "Day", v.Day(part.To.Add(-1))))
	}
	return strings.Join(words, " · ")
}
