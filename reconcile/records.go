package reconcile

import (
	"time"

	"nightbook/master/night"
)

// dated is some nights, and the moment at which something happened to them.
type dated struct {
	Nights night.Set `json:"nights"`
	At     time.Time `json:"at"`
	Ticket Ticket    `json:"ticket,omitzero"` // The last one issued by then.
}

func datedNights(d *dated) *night.Set { return &d.Nights }

func always(dated) bool { return true }

// nightsOf returns the nights of the records that pass the test.
func nightsOf(records []dated, test func(dated) bool) night.Set {
	var nights night.Set
	for _, d := range records {
		if test(d) {
			nights = nights.Union(d.Nights)
		}
	}
	return nights
}

// without returns the records with some nights taken out.
func without(records []dated, nights night.Set) []dated {
	return narrow(records, datedNights, func(old night.Set) night.Set { return old.Minus(nights) })
}

// narrow returns the records with f applied to their nights, less the empty ones.
func narrow[T any](records []T, nights func(*T) *night.Set, f func(night.Set) night.Set) []T {
	var kept []T
	for _, record := range records {
		if n := nights(&record); !f(*n).Empty() {
			*n = f(*n)
			kept = append(kept, record)
		}
	}
	return kept
}

func unionOf[T any](items []T, nights func(T) night.Set) night.Set {
	if len(items) == 1 {
		return nights(items[0])
	}
	runs := make([]night.Range, 0, len(items))
	for _, item := range items {
		runs = append(runs, nights(item).Runs()...)
	}
	return night.SetOf(runs...)
}
