package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// Plan is a decision's result. Its parts must be applied together or not at all.
type Plan struct {
	Memory Memory // To store in place of the old one.

	Changed   []Claim      // Stays that are new or have changed.
	Withdrawn []Withdrawal // Stays that are gone.
	// Detached stays are no longer the feed's, but keep their nights. A new one on those nights may be the same guest.
	Detached []Ref
	// Entries has the polled entry of each stay that came with a code or a guest's details, changed or not.
	// Those details decide nothing here, and are not remembered.
	Entries map[Ref]ical.Entry
	// Unshown is the nights of the [Calendar]'s expected guests that a whole poll lacks, unless an entry has their code.
	Unshown map[master.StayID]night.Set
	// EchoGuard is the nights that we must not sell ourselves once nothing else
	// closes them. It is nil if they are as before.
	EchoGuard *night.Set
	Questions []Question // Those that have begun, changed or ended.
	// Decided sums up the nights that this plan opens, or newly takes as this site's only.
	Decided ground.Findings
	// FirstPoll says that this is what the connection arrives with. The host is to look
	// over its suspected cases.
	FirstPoll bool

	// PollAt is the next moment at which the same feed would be decided
	// differently, and so when to poll early. It is zero if there is none.
	PollAt time.Time
	// Provisional says that the poll began before the site last fetched our
	// feed, so the next may decide the same feed differently.
	Provisional bool
	// DependsOnClosed says that the decision rested on the [Calendar]'s Closed or SurelyClosed. If it
	// did not, it is the same whatever they are, so they need not have been read.
	DependsOnClosed bool
}

// Claim is one stay as the master calendar should hold it.
type Claim struct {
	Ref   Ref
	New   bool
	Kind  ical.Kind
	Dates night.Range
	// Nights is what it takes from tonight on. It may be empty.
	Nights night.Set
	// MayBeEcho is those of an unlabelled stay's Nights that appeared only after we gave them.
	MayBeEcho night.Set
	// Opens has the rule for each night that it took before and no longer does.
	Opens ground.Findings
	// Leaving is those of its nights that the last poll lacked. A clash on them waits for the release.
	Leaving night.Set
	// Linked says that on the host's word the site cannot have sold both this room and one inside it.
	Linked bool

	UID, Code, Link, Summary string
	SplitFrom                Ref           // The stay that a new one was part of, if any.
	Expected                 master.StayID // The expected stay that a new one is, if any.
}

// Withdrawal is a stay that has no nights left.
type Withdrawal struct {
	Ref  Ref
	From night.Night // The first night that opens. Earlier ones were slept.
	Rule ground.Rule
}

// plan works out what each stay claims, and what differs from before.
func (d *decision) plan() Plan {
	d.findExpected()
	d.splitAtGaps()
	d.findSiteOnly()
	d.claim()
	d.updateAges()
	d.noteMayBeEcho()
	d.Remnants = d.Remnants.Intersect(d.claimedNights()).Intersect(d.masked())

	plan := Plan{PollAt: d.pollAt, DependsOnClosed: d.dependsOnClosed, FirstPoll: d.firstPoll, Questions: d.ask(), Entries: d.described}
	plan.Decided = d.SiteOnly.Within(d.SiteOnly.Nights().Minus(d.siteOnlyBefore))
	for i := range d.Stays {
		plan.Decided = plan.Decided.Or(d.opened[d.Stays[i].Ref])
		d.Stays[i].Linked = valueOf(d.Options.LinksRooms)
		var old stay
		if i < len(d.before) { // Stays are only appended until the last step below.
			old = d.before[i]
		}
		d.addStep(&plan, &old, &d.Stays[i])
	}
	d.Stays = slices.DeleteFunc(d.Stays, func(s stay) bool { return s.Nights.Empty() && (s.Slept.Empty() || d.opened[s.Ref] != nil) })

	e := &d.Echo
	e.HostReleased, e.HostConfirmed = e.HostReleased.Intersect(e.Nights), e.HostConfirmed.Intersect(e.Nights)
	guard := e.Nights.Minus(e.HostReleased).Union(d.linkedNights().Minus(d.missingNights()))
	guard = guard.Minus(d.linkedEchoes().Intersect(d.Inner.TooSoon)) // One room's notice must not keep the others from sale.
	if !guard.Equal(d.EchoGuard) {
		d.EchoGuard, plan.EchoGuard = guard, &guard
	}
	d.Upgrade.Pending = false
	if d.Upgrade.Floor < d.today {
		d.Upgrade = upgrade{}
	}
	plan.Memory = Memory{d.state}
	return plan
}

// addStep tells the calendar how a stay has changed, if it has.
func (d *decision) addStep(plan *Plan, old, s *stay) {
	if d.detached[s.Ref] {
		plan.Detached = append(plan.Detached, s.Ref)
	}
	if s.Nights.Empty() {
		if w := d.withdrawal(s.Ref); old.Ref != 0 && w.Rule != "" {
			plan.Withdrawn = append(plan.Withdrawn, w)
		}
		return
	}
	same := old.kind() == s.kind() && old.Dates == s.Dates && old.Claimed.Equal(s.Claimed) && old.Code == s.Code && old.Summary == s.Summary &&
		old.Leaving.Equal(s.Leaving) && old.Linked == s.Linked
	if same && !d.Upgrade.Pending {
		return
	}
	claim := Claim{
		Ref: s.Ref, New: old.Ref == 0, Kind: s.kind(), Dates: s.Dates, Nights: s.Claimed, Leaving: s.Leaving, Linked: s.Linked,
		UID: s.UID, Code: s.Code, Link: s.Link, Summary: s.Summary, SplitFrom: d.splitFrom[s.Ref], Expected: d.found[s.Ref],
	}
	if claim.Kind == ical.Unknown {
		claim.MayBeEcho = s.Claimed.Intersect(d.MayBeEcho)
	}
	if lost := old.Claimed.Minus(s.Claimed); !lost.Empty() {
		claim.Opens = d.opened[s.Ref].With(ground.Replaced, d.claimedNights()).Or(d.SiteOnly).Within(lost)
	}
	plan.Changed = append(plan.Changed, claim)
}

// withdrawal names the rule that opened a stay's earliest night. It has none if they merely passed.
func (d *decision) withdrawal(ref Ref) Withdrawal {
	first := d.opened[ref].Nights().Bounds().From
	return Withdrawal{ref, min(first, d.today), d.opened[ref].On(first)}
}
