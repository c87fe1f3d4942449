package sim

import (
	"context"
	"time"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/master/night"
)

// Setup is how a town's hosts keep their sites in step.
type Setup string

// The set-ups. The first two are models; the others run the real daemon.
const (
	LinkedSites  Setup = "Sites linked to each other"
	HourlyHub    Setup = "A plain hub, polling hourly"
	Nightbook    Setup = "nightbook"
	FestivalMode Setup = "nightbook in festival mode"
)

// hosts is what a set-up does for a town.
type hosts interface {
	// open connects every house to its sites.
	open(ctx context.Context) error
	// runUntil does the set-up's own work that is not on the town's agenda.
	runUntil(ctx context.Context, at time.Time) error
	// onSale returns the nights that a direct guest is offered.
	onSale(h *run, rm *room) night.Set
	book(ctx context.Context, h *run, v *reservation) (bool, error)
	cancel(ctx context.Context, h *run, v *reservation) error
	knowOf(d *doubleSale) bool
}

func (t *town) newHosts(db *scratch.Database) hosts {
	switch t.Setup {
	case LinkedSites:
		return linkedSites{diary{t}}
	case HourlyHub:
		return hourlyHub{diary{t}}
	default:
		return &withNightbook{town: t, db: db}
	}
}

// diary is what the modelled set-ups share: the ledger itself is the host's record
// of direct guests, and all that happens is on the town's agenda.
type diary struct{ *town }

func (diary) runUntil(context.Context, time.Time) error              { return nil }
func (diary) book(context.Context, *run, *reservation) (bool, error) { return true, nil }
func (diary) cancel(context.Context, *run, *reservation) error       { return nil }

// importEvery has each listing import what closed returns, as often as its site does.
func (d diary) importEvery(closed func(*run, *listing) night.Set) {
	for _, h := range d.houses {
		for _, l := range h.listings {
			d.every(h.upTo(l.readsEvery), l.readsEvery, offline(func() {
				if nights := closed(h, l); !nights.Equal(l.fromUs) {
					l.fromUs = nights
					h.export()
				}
			}))
		}
	}
}

// full returns the nights on which direct guests and the listings' closures leave
// nothing of a room. Each closure counts as a guest.
func full(h *run, rm *room, shown func(*listing) night.Set) night.Set {
	return filter(night.SetOf(festivalNights), func(n night.Night) bool {
		left := h.ledger.free(rm, n, func(v *reservation, n night.Night) bool { return v.listing == nil && guests(v, n) })
		for _, l := range h.listings {
			if l.room.sharesBeds(rm) && shown(l).Contains(n) {
				left--
			}
		}
		return left <= 0
	})
}

// linkedSites has every listing import the others that share its beds, and the
// host's diary. The host looks at every site before a direct sale. Nothing looks for clashes.
type linkedSites struct{ diary }

func (s linkedSites) open(context.Context) error {
	s.importEvery(func(h *run, l *listing) night.Set {
		closed := full(h, l.room, func(*listing) night.Set { return night.Set{} })
		for _, other := range h.listings {
			if other != l && other.room.sharesBeds(l.room) {
				closed = closed.Union(other.pageAt(h.now).shown)
			}
		}
		return closed
	})
	return nil
}

func (linkedSites) onSale(h *run, rm *room) night.Set {
	return night.SetOf(festivalNights).Minus(full(h, rm, func(l *listing) night.Set {
		if rm.units > 1 {
			return h.closures(l).guests // Every site closes with the first of them, so the host counts heads.
		}
		return l.pageAt(h.now).shown
	}))
}

func (linkedSites) knowOf(*doubleSale) bool { return false }

// hourlyHub gives each listing a feed of what the others showed when it last read
// them. It is credited with a clash as soon as it has read both sales, though it
// cannot tell that from an echo.
type hourlyHub struct{ diary }

func (s hourlyHub) open(context.Context) error {
	for _, h := range s.houses {
		for _, l := range h.listings {
			l.served.good = l.pageAt(h.now)
			s.every(h.upTo(time.Hour), time.Hour, offline(func() {
				l.served.record(l.pageAt(h.now), h.now)
				h.followDoubleSales()
			}))
		}
	}
	s.importEvery(func(h *run, l *listing) night.Set {
		return full(h, l.room, func(other *listing) night.Set {
			if other == l {
				return night.Set{}
			}
			return other.served.good.shown
		})
	})
	return nil
}

func (hourlyHub) onSale(h *run, rm *room) night.Set {
	return night.SetOf(festivalNights).Minus(full(h, rm, func(l *listing) night.Set { return l.served.good.shown }))
}

func (hourlyHub) knowOf(d *doubleSale) bool { return d.shown }

// Setups returns the set-ups that a rush compares.
func Setups() []Setup { return []Setup{LinkedSites, HourlyHub, Nightbook, FestivalMode} }
