package reconcile

import (
	"maps"

	"nightbook/master/night"
)

// Concern is something about a connection that its host should hear once.
type Concern string

// The concerns.
const (
	// MassRelease: the feed has lost so much that its nights are being held.
	MassRelease Concern = "mass_release"
	// LinkedRoom: an entry on a containing room is taken for the site's own link
	// to a room inside, but might be a guest.
	LinkedRoom Concern = "linked_room"
	// Mirrored: the site's closures keep copying other stays, by hand or through
	// a leftover link.
	Mirrored Concern = "mirrored"
	// LongClosure: the site is closed to its far end, which closes every other too.
	LongClosure Concern = "long_closure"
)

func (d *decision) concern(c Concern, nights night.Set) {
	if d.Concerns[c].Equal(nights) {
		return
	}
	concerns := map[Concern]night.Set{}
	maps.Copy(concerns, d.Concerns)
	concerns[c] = nights
	maps.DeleteFunc(concerns, func(_ Concern, nights night.Set) bool { return nights.Empty() })
	d.Concerns = concerns
}

func (d *decision) raiseConcerns() {
	d.concern(MassRelease, d.Concerns[MassRelease].Intersect(d.missingNights()))
	d.concern(LinkedRoom, d.doubtfulLinks())
	d.concern(Mirrored, d.Mirror.concern(d.Today))
	tail := unionOf(d.Stays, func(s stay) night.Set {
		if !d.undecided(&s) {
			return night.Set{}
		}
		return s.Claimed.Within(d.Limits.Window.Tail)
	})
	if tail.Len() <= tailMargin {
		tail = night.Set{}
	}
	d.concern(LongClosure, tail)
}

// newConcerns returns the concerns that have begun or ended, and those about
// particular nights that have spread to others.
func (d *decision) newConcerns() map[Concern]night.Set {
	news := map[Concern]night.Set{}
	for _, c := range []Concern{MassRelease, LinkedRoom, Mirrored, LongClosure} {
		was, is := d.concernsBefore[c], d.Concerns[c]
		spread := (c == MassRelease || c == LinkedRoom) && !is.Minus(was).Empty()
		if was.Empty() != is.Empty() || spread {
			news[c] = is
		}
	}
	return news
}
