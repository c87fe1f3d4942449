package web

import (
	"strings"
	"time"

	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// placesShown is how many hosts or properties the page lists. The download has them all.
const placesShown = 15

// levelBar is a row of a chart of level bars, whose words say all that its bar does.
type levelBar struct {
	Name, Path string // Path is empty if it leads nowhere.
	Value      string
	Width      string // Empty if there is nothing to draw.
	Detail     string
	Prevention link
}

// breakdowns is the page's figures in the reader's words.
type breakdowns struct {
	Median, Slow, Longest, LongestOpen                string
	Sites, Causes, Places, Outcomes, Waits, Deadlines []levelBar
	Costs                                             [][]levelBar // For each currency.
	ByHost                                            bool         // Places are hosts, and not properties.
	MorePlaces                                        int
	Open                                              string // The path of the open cases.
}

func (v *visit) breakdowns(f master.CasePart, n casereport.Numbers) breakdowns {
	b := breakdowns{
		Median: v.wait(n.MedianToBed()), Slow: v.wait(n.SlowToBed()), Longest: v.wait(n.LongestToBed()), LongestOpen: v.wait(n.LongestOpen),
		Waits: v.waitBars(n), ByHost: f.Account.IsZero() && !v.who.Role.InAccount() && len(n.Hosts) > 1,
		Deadlines: []levelBar{v.countBar(v.T("numbers.met"), n.Met, n.Judged()), v.countBar(v.T("numbers.missed"), n.Missed, n.Judged())},
		Open:      casesPath(f, rescue.OpenTab),
	}
	for _, p := range n.Sites {
		row := v.partBar(v.T("numbers.no_site"), p.Figures, n.Sites[0].Cases)
		if p.Key != "" {
			part := f
			part.CauseSite = p.Key
			row.Name, row.Path = v.site(p.Key).Name, casesPath(part, rescue.AllTab)
		}
		b.Sites = append(b.Sites, row)
	}
	for _, p := range n.Causes {
		row := v.partBar(v.T("numbers.cause."+string(p.Key)), p.Figures, n.Causes[0].Cases)
		part := f
		part.Cause = p.Key
		row.Path, row.Prevention = casesPath(part, rescue.AllTab), v.prevention(p)
		b.Causes = append(b.Causes, row)
	}
	for _, p := range n.Outcomes {
		switch {
		case p.Key == "":
			b.Outcomes = append(b.Outcomes, v.countBar(v.T("numbers.still_open"), p.Cases, n.Outcomes[0].Cases))
		case p.Cases > 0:
			b.Outcomes = append(b.Outcomes, v.countBar(v.T("outcome."+string(p.Key)), p.Cases, n.Outcomes[0].Cases))
		}
	}
	for _, c := range n.Costs {
		b.Costs = append(b.Costs, v.costBars(c))
	}
	if b.ByHost {
		b.Places, b.MorePlaces = v.hostBars(f, n.Hosts), max(0, len(n.Hosts)-placesShown)
	} else {
		b.Places, b.MorePlaces = v.propertyBars(f, n.Properties), max(0, len(n.Properties)-placesShown)
	}
	return b
}

func (v *visit) hostBars(f master.CasePart, hosts []casereport.Part[*casereport.Host]) (bars []levelBar) {
	for _, p := range hosts[:min(len(hosts), placesShown)] {
		row := v.partBar(p.Key.Name, p.Figures, hosts[0].Cases)
		f.Account = p.Key.ID
		row.Path = numbersPath + numbersQuery(f)
		bars = append(bars, row)
	}
	return bars
}

func (v *visit) propertyBars(f master.CasePart, properties []casereport.Part[*casereport.Property]) (bars []levelBar) {
	for _, p := range properties[:min(len(properties), placesShown)] {
		row := v.partBar(p.Key.Name, p.Figures, properties[0].Cases)
		if !p.Key.Deleted {
			f.Property = p.Key.ID
			row.Path = casesPath(f, rescue.AllTab)
		}
		bars = append(bars, row)
	}
	return bars
}

func (v *visit) waitBars(n casereport.Numbers) (bars []levelBar) {
	for _, band := range n.Waits {
		name := v.T("numbers.between", "From", v.Span(band.From), "To", v.Span(band.To))
		switch {
		case band.From == 0:
			name = v.T("numbers.under", "Span", v.Span(band.To))
		case band.To == 0:
			name = v.T("numbers.or_more", "Span", v.Span(band.From))
		}
		bars = append(bars, v.countBar(name, band.Cases, n.Housed()))
	}
	return bars
}

func (v *visit) costBars(c casereport.Cost) []levelBar {
	share := func(name string, amount terms.Money) levelBar {
		return levelBar{Name: name, Value: v.Money(amount, c.Currency), Width: barWidth(amount, max(c.Total(), amount))}
	}
	return []levelBar{share(v.T("numbers.host_share", "Currency", c.Currency), c.Host), share(v.T("numbers.platform_share", "Currency", c.Currency), c.Platform)}
}

func barWidth[N ~int | ~int64](value, full N) string {
	if value <= 0 {
		return ""
	}
	return percentage(max(1, 100*float64(value)/float64(full)))
}

func (v *visit) countBar(name string, cases, full int) levelBar {
	return levelBar{Name: name, Value: v.T("numbers.cases", "Count", cases), Width: barWidth(cases, full)}
}

// partBar is a count of cases, with how they went and what they cost.
func (v *visit) partBar(name string, f casereport.Figures, full int) levelBar {
	var details []string
	if f.Housed() > 0 {
		details = append(details, v.T("numbers.bed_in", "Span", v.wait(f.MedianToBed())))
	}
	if f.Judged() > 0 {
		details = append(details, v.T("numbers.met_percent", "Percent", f.MetPercent()))
	}
	for _, c := range f.Costs {
		details = append(details, v.Money(c.Total(), c.Currency))
	}
	row := v.countBar(name, f.Cases, full)
	row.Detail = strings.Join(details, " · ")
	return row
}

// wait says a length of time in two units, where [locale.Printer.Span] would round most of an hour or a day away.
func (v *visit) wait(d time.Duration) string {
	var rest time.Duration
	switch {
	case d >= 48*time.Hour:
		rest = (d % (24 * time.Hour)).Truncate(time.Hour)
	case d >= 2*time.Hour:
		rest = (d % time.Hour).Truncate(time.Minute)
	}
	if rest == 0 {
		return v.Span(d)
	}
	return v.Span(d) + " " + v.Span(rest)
}
