package reconcile

import (
	"nightbook/ical"
	"nightbook/master/night"
)

// noteMayBeEcho follows the unlabelled nights that became the site's own although it may
// have been showing them on our account. The calendar closes them, but keeps no preparation
// nights around them: if they are an echo of a gap, it would otherwise grow at each fetch.
func (d *decision) noteMayBeEcho() {
	echoable := d.echoable.Union(d.Inner.Echoes)
	if echoable.Empty() && d.MayBeEcho.Empty() {
		return
	}
	unlabelled := func(s stay) night.Set {
		if s.Label != ical.Unknown {
			return night.Set{}
		}
		return s.Claimed
	}
	claimed := unionOf(d.Stays, unlabelled)
	fresh := claimed.Minus(unionOf(d.before, unlabelled))
	d.MayBeEcho = d.MayBeEcho.Union(fresh.Intersect(echoable)).Intersect(claimed)
}
