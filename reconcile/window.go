package reconcile

import (
	"slices"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

const (
	// horizonSlack is how far short of its horizon a site's export may end.
	horizonSlack = 5
	// longClosure is how many nights a tail must close everywhere for the host to be asked.
	longClosure = 30
)

// window is the closure that runs to the far end of the feed.
type window struct {
	Tail     night.Range `json:"tail,omitzero"` // As last seen.
	Labelled bool        `json:"labelled,omitzero"`
	Seen     night.Night `json:"seen,omitzero"`
	Start    drift       `json:"start,omitzero"`
	// Said is the host's word on the tail: for this site only, or a block for all.
	Said     ground.Answer `json:"said,omitzero"`
	Edge     night.Night   `json:"edge,omitzero"`     // The first night that is only a limit, if any is.
	Distance int           `json:"distance,omitzero"` // From today to a tail that has been seen to move.
}

// followWindow returns the closure at the feed's far end.
func (d *decision) followWindow(r reading) night.Set {
	w := &d.Limits.Window
	var tail night.Range
	if runs := r.shown.Runs(); len(runs) > 0 {
		last := runs[len(runs)-1]
		if last.To >= d.today.Add(d.Site.HorizonDays-horizonSlack) && r.soft.Contains(last.To-1) {
			tail = r.soft.Within(last).Bounds()
		}
	}
	if tail.Empty() || w.Edge != 0 && tail.To < w.Tail.To.Add(-horizonSlack) {
		if d.today.Sub(w.Seen) > forgetAfterDays {
			*w = window{}
		}
		return night.SetOf(tail)
	}
	w.Tail, w.Seen = tail, d.today
	w.Labelled = slices.ContainsFunc(r.entries, func(e ical.Entry) bool { return e.Kind == ical.Block && e.Nights.Contains(tail.To-1) })
	if w.Start.see(tail.From, d.today) >= movesToLearn && tail.From > d.today+1 { // Nearer than that, it is a stay in progress.
		w.Distance = tail.From.Sub(d.today)
	}
	return night.SetOf(tail)
}

// windowOn returns the nights that lie beyond the site's booking window.
func (d *decision) windowOn(blocks, unknown night.Set) ground.Findings {
	w, said := &d.Limits.Window, d.Habits.WindowDays
	rule, nights, distance := ground.SaidWindow, blocks.Union(unknown), w.Distance
	switch {
	case w.Tail.Empty(), w.Said == ground.IsBlock:
		return nil
	case w.Said == ground.SiteOnly:
	case valueOf(said) > 0:
		distance = *said
	case said == nil && w.Labelled && w.Distance > 0:
		rule, nights = ground.MovingWindow, blocks
	default:
		return nil
	}
	// The edge never moves back: a night that has been open may have been sold. It
	// lags a day behind the distance, since the site's midnight may come after ours.
	if w.Edge == 0 && distance > 0 {
		w.Edge = d.today.Add(distance)
	}
	if w.Edge = max(w.Edge, w.Tail.From); distance > 0 {
		w.Edge = max(w.Edge, d.today.Add(distance-1))
	}
	return ground.Findings{rule: nights.Within(night.Range{From: w.Edge, To: w.Tail.To})}
}

// doubtfulTail returns the far closure, if it closes every other site too and nobody has said that it should.
func (d *decision) doubtfulTail() night.Set {
	w := d.Limits.Window
	tail := d.claimedNights().Intersect(d.heldNights(d.undecided)).Within(w.Tail).Minus(d.Limits.WasStay).Minus(d.missingNights())
	if tail.Len() <= longClosure || w.Said == ground.IsBlock {
		return night.Set{}
	}
	return tail
}

// likelyWindow reports whether the far closure is more likely the site's own limit than the host's.
func (d *decision) likelyWindow() bool {
	w := d.Limits.Window
	return d.Site.ClosedTail || w.Labelled || w.Start.Moves > 0
}
