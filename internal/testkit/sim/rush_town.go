package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"nightbook/master/night"
)

// outlet is where some of the town's guests shop.
type outlet struct {
	site    *site // Nil for direct sale.
	percent int
}

var outlets = []outlet{
	{&site{format: airbnb, readsEvery: 3 * time.Hour, echoes: true, linksRooms: true}, 35},
	{&site{format: booking, readsEvery: 2 * time.Hour, echoes: true}, 30},
	{&site{format: agoda, readsEvery: 3 * time.Hour, echoes: true}, 15},
	{&site{format: vrbo, readsEvery: 30 * time.Minute}, 5},
	{nil, 15},
}

// street is the houses that the town repeats. It has 50 rooms.
var street = []struct {
	rooms     int // Let singly.
	cottage   bool
	identical int
}{{rooms: 2, cottage: true}, {rooms: 3}, {identical: 8}, {rooms: 4}, {rooms: 5}, {rooms: 6}, {rooms: 2, cottage: true}, {rooms: 4}, {rooms: 5}, {rooms: 7}}

const (
	oneFamilyIn = 25 // They want a whole cottage.
	oneCancelIn = 10
)

// buildTown lists every room on all four sites.
func (t *town) buildTown() {
	for i := uint64(0); t.outcome.Supply < t.Rooms*festivalNights.Len(); i++ {
		plan := street[i%uint64(len(street))]
		h := &run{Scenario: Scenario{Name: "rush"}, seed: i, zone: t.zone, now: t.now, trace: t.trace, audit: newAudit(), host: newHost(atOnce), inTown: true}
		h.rand = rand.New(rand.NewPCG(t.Seed, h.seed+1))
		add := func(name string, units int) *room {
			h.rooms = append(h.rooms, newRoom(fmt.Sprintf("%s-%d", name, i), units))
			t.outcome.Supply += units * festivalNights.Len()
			return h.rooms[len(h.rooms)-1]
		}
		for n := range plan.rooms {
			add(fmt.Sprint("room", n), 1)
		}
		if plan.identical > 0 {
			add("standard", plan.identical)
		}
		if plan.cottage {
			parts := []*room{add("upper", 1), add("lower", 1)}
			h.rooms = append(h.rooms, &room{name: fmt.Sprint("cottage-", i), units: 1, parts: parts})
		}
		for _, rm := range h.rooms {
			for _, o := range outlets {
				if o.site != nil {
					h.list(rm, o.site)
				}
			}
		}
		h.export()
		t.houses = append(t.houses, h)
	}
}

// shopsAt returns a guest's site, or nil for a direct guest.
func (r *run) shopsAt() *site {
	roll := r.rand.IntN(100)
	for _, o := range outlets {
		if roll -= o.percent; roll < 0 {
			return o.site
		}
	}
	return nil
}

func (r *run) listingOn(s *site, rm *room) *listing {
	if i := slices.IndexFunc(r.listings, func(l *listing) bool { return l.site == s && l.room == rm }); i >= 0 {
		return r.listings[i]
	}
	return nil
}

// shopper uses one seller only, and takes the first room that it has open.
type shopper struct {
	site    *site
	dates   night.Range
	choices []choice
	cancels time.Duration // How long after booking, if at all.
}

type choice struct {
	house *run
	room  *room
}

// planGuests draws every guest beforehand, so that nothing a set-up does changes them.
func (t *town) planGuests() {
	var rooms, cottages []choice // A room comes once for each unit, so that larger houses get more guests.
	for _, h := range t.houses {
		for _, rm := range h.rooms {
			if len(rm.parts) > 1 {
				cottages = append(cottages, choice{h, rm})
			} else {
				rooms = append(rooms, slices.Repeat([]choice{{h, rm}}, rm.units)...)
			}
		}
	}
	for asked := 0; float64(asked) < t.Demand*float64(t.outcome.Supply); {
		length, pool, beds := 1+t.rand.IntN(longestStay), rooms, 1
		if t.oneIn(oneFamilyIn) {
			pool, beds = cottages, 2
		}
		// A stay may begin before the festival or end after it; only its festival nights are played.
		first := festivalNights.From.Add(t.rand.IntN(festivalNights.Len()+length-1) - (length - 1))
		s := shopper{site: t.shopsAt(), dates: night.Span(first, length).Intersect(festivalNights)}
		for range t.Shortlist {
			h := pick(t.run, pool...).house
			for _, i := range t.rand.Perm(len(h.rooms)) {
				if c := (choice{h, h.rooms[i]}); len(c.room.parts) == beds && !slices.Contains(s.choices, c) {
					s.choices = append(s.choices, c)
				}
			}
		}
		comes := t.upTo(rushLasts)
		if t.oneIn(oneCancelIn) {
			s.cancels = time.Second + t.upTo(rushLasts-comes)
		}
		t.after(rushBegins+comes, func(ctx context.Context) error { return t.shop(ctx, s) })
		asked += beds * s.dates.Len()
	}
}

func (t *town) shop(ctx context.Context, s shopper) error {
	for _, c := range s.choices {
		h, v := c.house, reservation{purpose: guest, room: c.room, listing: c.house.listingOn(s.site, c.room), dates: s.dates}
		switch {
		case v.listing != nil && h.closures(v.listing).all().Within(s.dates).Empty():
		case v.listing == nil && t.hosts.onSale(h, c.room).Covers(s.dates):
			v.told = night.SetOf(s.dates)
			if booked, err := t.hosts.book(ctx, h, &v); err != nil {
				return err
			} else if !booked {
				continue
			}
		default:
			continue
		}
		t.enter(h, h.ledger.add(v), s.cancels)
		return nil
	}
	return nil
}

// enter counts a sale, and plans its cancellation if there is to be one.
func (t *town) enter(h *run, v *reservation, cancels time.Duration) {
	known := len(h.audit.doubles)
	h.sold(v)
	h.export()
	if len(h.audit.doubles) > known {
		t.clashes, t.outcome.Clashes = append(t.clashes, clash{h.audit.doubles[known], t.now}), t.outcome.Clashes+1
	}
	for _, part := range v.room.parts {
		t.outcome.DoubleSold += h.ledger.oversold(part, night.SetOf(v.dates), guests).Len()
	}
	if cancels == 0 {
		return
	}
	t.after(cancels, func(ctx context.Context) error {
		h.logf("cancelled: %s", v)
		v.move(night.Range{})
		if h.export(); v.listing != nil {
			return nil
		}
		return t.hosts.cancel(ctx, h, v)
	})
}
