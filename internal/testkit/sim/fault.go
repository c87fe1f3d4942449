package sim

import "time"

// FaultLengths bounds how long each class of fault lasts.
type FaultLengths struct {
	Misleading time.Duration // A valid feed that is stale or lacks events.
	Empty      time.Duration // A valid feed with no events.
	Refused    time.Duration // An error, a web page, or a body that breaks off.
}

type faultKind string

const (
	healthy   faultKind = ""
	stale     faultKind = "a stale feed"
	short     faultKind = "a feed that lacks events"
	empty     faultKind = "an empty feed"
	cutOff    faultKind = "a body that breaks off"
	webPage   faultKind = "a web page"
	httpError faultKind = "an error"
)

const (
	maxStaleness = 3 * time.Hour
	// recovery outlasts the longest back-off, so that a good poll separates two
	// faults. Without one they would be a single, longer fault.
	recovery = 35 * time.Minute
)

// fault is a spell in which a listing's export is wrong, or the partner's callback fails.
type fault struct {
	kind        faultKind
	from, until time.Time
	staleAs     time.Time
}

// planFaults gives each listing a series of faults while trade lasts.
func (r *run) planFaults() {
	if r.Faults == (FaultLengths{}) {
		return
	}
	longest := map[faultKind]time.Duration{
		stale: r.Faults.Misleading, short: r.Faults.Misleading, empty: r.Faults.Empty,
		cutOff: r.Faults.Refused, webPage: r.Faults.Refused, httpError: r.Faults.Refused,
	}
	for _, l := range r.listings {
		for at := r.now.Add(time.Minute + r.upTo(3*time.Hour)); at.Before(r.now.Add(tradeFor)); {
			kind := pick(r, stale, stale, short, short, empty, empty, cutOff, webPage, httpError)
			f := fault{kind, at, at.Add(longest[kind]/4 + r.upTo(longest[kind]*3/4)), at.Add(-r.upTo(maxStaleness))}
			l.faults = append(l.faults, f)
			at = f.until.Add(recovery + r.upTo(3*time.Hour))
		}
	}
}

func faultAt(faults []fault, now time.Time) fault {
	for _, f := range faults {
		if !now.Before(f.from) && now.Before(f.until) {
			return f
		}
	}
	return fault{}
}
