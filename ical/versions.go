package ical

import (
	"slices"

	"nightbook/master/refusal"
)

// identity is what the versions of one event, or of one occurrence, share.
type identity struct {
	uid        string
	occurrence bool
	original   wallTime
}

func (r *reader) identity(e *event) identity {
	if e.original == nil {
		return identity{uid: e.UID}
	}
	return identity{e.UID, true, e.original.in(r.Zone)}
}

// latest drops the events that a higher SEQUENCE has replaced.
func (r *reader) latest(events []event) []event {
	if !slices.ContainsFunc(events, func(e event) bool { return e.Sequence > 0 }) {
		return events
	}
	type version struct {
		sequence, line int
		cancelled      bool
	}
	newest := make(map[identity]version, len(events))
	for i := range events {
		e := &events[i]
		if id := r.identity(e); e.UID != "" && e.Sequence > newest[id].sequence {
			newest[id] = version{e.Sequence, e.source.line, e.cancelled}
		}
	}
	kept := events[:0]
	for i := range events {
		e := &events[i]
		if winner := newest[r.identity(e)]; e.Sequence < winner.sequence {
			// Said aloud, in case the writer gives different stays one UID.
			if !e.cancelled && !winner.cancelled && e.Nights.Overlaps(r.Window) {
				r.warn(e.source.line, refusal.NewMessage("warning.later_version", "Line", winner.line))
			}
			continue
		}
		// Cancelling a series cancels the occurrences that were moved earlier.
		if series := newest[identity{uid: e.UID}]; series.cancelled && series.sequence > e.Sequence {
			e.cancelled = true
		}
		kept = append(kept, *e)
	}
	return kept
}
