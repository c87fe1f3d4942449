package casereport

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/night"
)

// tally adds up cases one at a time.
type tally struct {
	now         time.Time
	all         Figures
	leftOut     LeftOut
	longestOpen time.Duration

	nights     parts[night.Night]
	sites      parts[string]
	causes     parts[cause.Cause]
	outcomes   parts[master.Outcome]
	hosts      parts[*Host]
	properties parts[*Property]
	struck     map[cause.Cause]map[*Property]int // Of the properties that are still there.
}

func newTally(now time.Time) *tally {
	return &tally{
		now: now, nights: parts[night.Night]{}, sites: parts[string]{}, causes: parts[cause.Cause]{}, outcomes: parts[master.Outcome]{},
		hosts: parts[*Host]{}, properties: parts[*Property]{}, struck: map[cause.Cause]map[*Property]int{},
	}
}

func (t *tally) add(r *record) {
	r.standing, r.deadline = r.findStanding(), r.findVerdict(t.now)
	t.leftOut.add(r.standing)
	if r.standing != counted && len(r.costs) == 0 {
		return
	}
	if r.standing == counted && r.closed == nil {
		t.longestOpen = max(t.longestOpen, t.now.Sub(r.opened))
	}
	t.all.add(r)
	t.nights.add(r.night, r)
	t.sites.add(r.site, r)
	t.causes.add(r.cause, r)
	t.outcomes.add(r.outcome, r)
	t.hosts.add(r.property.Host, r)
	t.properties.add(r.property, r)
	if r.property.Deleted {
		return
	}
	if t.struck[r.cause] == nil {
		t.struck[r.cause] = map[*Property]int{}
	}
	t.struck[r.cause][r.property]++
}

func (t *tally) numbers() Numbers {
	n := Numbers{
		Figures: t.all.sorted(), LeftOut: t.leftOut, LongestOpen: t.longestOpen,
		Nights: t.nights.inOrder(cmp.Compare), Sites: t.sites.ranked(cmp.Compare), Outcomes: t.outcomes.ranked(cmp.Compare),
		Hosts: t.hosts.ranked(compareHosts), Properties: t.properties.ranked(compareProperties),
	}
	n.Waits = waitBands(n.waits)
	for _, part := range t.causes.ranked(cmp.Compare) {
		n.Causes = append(n.Causes, CausePart{part, worst(t.struck[part.Key])})
	}
	return n
}

func worst(cases map[*Property]int) Property {
	if len(cases) == 0 {
		return Property{}
	}
	return *slices.MinFunc(slices.Collect(maps.Keys(cases)), func(a, b *Property) int {
		return cmp.Or(cmp.Compare(cases[b], cases[a]), compareProperties(a, b))
	})
}

func compareHosts(a, b *Host) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.ID.Compare(b.ID)) }

func compareProperties(a, b *Property) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), a.ID.Compare(b.ID))
}

// parts is the figures so far for each key.
type parts[K comparable] map[K]*Figures

func (p parts[K]) add(key K, r *record) {
	f := p[key]
	if f == nil {
		f = &Figures{}
		p[key] = f
	}
	f.add(r)
}

func (p parts[K]) inOrder(compare func(a, b K) int) (list []Part[K]) {
	for _, key := range slices.SortedFunc(maps.Keys(p), compare) {
		list = append(list, Part[K]{p[key].sorted(), key})
	}
	return list
}

// ranked puts the part with the most cases first.
func (p parts[K]) ranked(tieBreak func(a, b K) int) []Part[K] {
	return p.inOrder(func(a, b K) int { return cmp.Or(cmp.Compare(p[b].Cases, p[a].Cases), tieBreak(a, b)) })
}

func (l *LeftOut) add(s standing) {
	switch s {
	case falseAlarm:
		l.FalseAlarms++
	case unconfirmed:
		l.Unconfirmed++
	case joined:
		l.Joined++
	case inReview:
		l.Reviews++
	}
}
