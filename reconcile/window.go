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
	// leastHorizon is the shortest that any site's export is taken to be.
	leastHorizon = 365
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

// tail returns the closure at the feed's far end, if it has one.
func (d *decision) tail(r reading) night.Range {
	runs := r.shown.Runs()
	if len(runs) == 0 {
		return night.Range{}
	}
	last := runs[len(runs)-1]
	reach := d.Site.HorizonDays
	if last.Len() > longClosure { // No guest stays so long, so its export may end sooner than we think.
		reach = min(reach, leastHorizon)
	}
	if last.To < d.today.Add(reach-horizonSlack) || !r.nonBooking.Contains(last.To-1) {
		return night.Range{}
	}
	return r.nonBooking.Within(last).Bounds()
}

// beyondWindow returns the nights that have been taken for the booking window.
func (d *decision) beyondWindow() night.Set {
	return d.SiteOnly[ground.SaidWindow].Union(d.SiteOnly[ground.MovingWindow])
}

// leftWindow returns the nights that were beyond the window and may have been sold since:
// they stand apart from the far end, are no echo, and have been seen open or are few enough
// for a guest; or they have been seen open and now join its front, even as an echo.
func (d *decision) leftWindow(r reading, echoes night.Set) (left night.Set) {
	apart := r.nonBooking.Minus(night.SetOf(d.tail(r))).Intersect(d.beyondWindow())
	for _, run := range apart.Runs() {
		if run.Len() <= longClosure {
			left = left.Union(night.SetOf(run))
		}
	}
	reopened := apart.Minus(echoes).Union(d.Limits.Window.joined(d.tail(r))).Intersect(d.missingNights())
	return left.Minus(echoes).Union(reopened)
}

// joined returns the nights by which the tail has grown at its front, if they are few
// enough for a guest. They were open until now, so they are a stay.
func (w *window) joined(tail night.Range) night.Set {
	if more := w.Tail.From.Sub(tail.From); w.Tail.Empty() || tail.Empty() || more <= 0 || more > longClosure {
		return night.Set{}
	}
	return night.SetOf(night.Range{From: tail.From, To: w.Tail.From})
}

// followWindow follows the closure at the feed's far end, and returns as much of it as can be a limit.
func (d *decision) followWindow(r reading) night.Set {
	w, tail := &d.Limits.Window, d.tail(r)
	if tail.Empty() || w.Edge != 0 && tail.To < w.Tail.To.Add(-horizonSlack) {
		if d.today.Sub(w.Seen) > forgetAfterDays {
			*w = window{}
		}
		return night.SetOf(tail)
	}
	limit := night.SetOf(tail).Minus(w.joined(tail))
	w.Tail, w.Seen = tail, d.today
	w.Labelled = slices.ContainsFunc(r.entries, func(e ical.Entry) bool { return e.Kind == ical.Block && e.Nights.Contains(tail.To-1) })
	if w.Start.see(tail.From, d.today) >= movesToLearn && tail.From > d.today+1 { // Nearer than that, it is a stay in progress.
		w.Distance = tail.From.Sub(d.today)
	}
	return limit
}

// windowOn returns the nights that lie beyond the site's booking window.
func (d *decision) windowOn(blocks, unknown night.Set) ground.Findings {
	w, said := &d.Limits.Window, d.Options.WindowDays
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
	// follows the distance only at noon, since the site's midnight may come after ours.
	if w.Edge == 0 && distance > 0 {
		w.Edge = d.today.Add(distance)
	}
	w.Edge = max(w.Edge, w.Tail.From)
	if distance > 0 {
		w.Edge = max(w.Edge, d.tonight.Add(distance))
	}
	beyond := night.SetOf(night.Range{From: w.Edge, To: w.Tail.To})
	if distance == 0 { // The host's word on a season outlasts the opening of a week within it.
		beyond = beyond.Union(d.SiteOnly[rule])
	}
	return ground.Findings{rule: nights.Intersect(beyond)}
}

// possibleWindow returns the far closure, if it closes every other site too and nobody has said that it should.
func (d *decision) possibleWindow() night.Set {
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
