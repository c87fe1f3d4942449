// Package casereport adds up cases: how many there were and why, how quickly they were
// worked, and what they cost. docs/support/numbers.md defines each figure.
package casereport

import (
	"context"
	"time"

	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/night"
)

// Numbers is the figures of some cases, in all and in parts. Nights are in order of
// date, and in the other lists the part with the most cases comes first.
type Numbers struct {
	Figures

	LeftOut     LeftOut
	LongestOpen time.Duration // How long the oldest of the open cases has waited.
	Waits       []WaitBand

	Nights     []Part[night.Night]
	Sites      []Part[string] // The site that the cause blames, which is empty if it blames none.
	Causes     []CausePart
	Hosts      []Part[*Host]
	Properties []Part[*Property]
	Outcomes   []Part[master.Outcome] // Empty for the open cases.
}

// Part is the figures of the cases that have something in common.
type Part[K any] struct {
	Figures

	Key K
}

// CausePart is the figures of one cause.
type CausePart struct {
	Part[cause.Cause]

	// Worst is the property with the most of these cases. It is zero if all have been deleted.
	Worst Property
}

// Host is the account of a case's property.
type Host struct {
	ID   master.AccountID
	Name string
}

// Property is where a case was.
type Property struct {
	ID      master.PropertyID
	Name    string
	Deleted bool
	Host    *Host
}

// LeftOut counts the cases that are in no figure but cost.
type LeftOut struct {
	FalseAlarms int // There was no second guest, or the case was opened by mistake.
	Unconfirmed int // They were only possible, and ended by themselves.
	Joined      int // They grew into another case, which is counted.
	Reviews     int // They never left a set-up review.
}

// Read adds up the cases of a part, which may be all. q must see one moment throughout.
func Read(ctx context.Context, q master.Querier, f master.CasePart) (Numbers, error) {
	now, err := master.Now(ctx, q)
	if err != nil {
		return Numbers{}, err
	}
	t := newTally(now)
	if err := eachRecord(ctx, q, f, t.add); err != nil {
		return Numbers{}, err
	}
	return t.numbers(), nil
}
