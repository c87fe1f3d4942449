package master

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// refreshClashes makes the property's open cases match its overflow.
func (e *Editor) refreshClashes(ctx context.Context, reviewed map[StayID]bool) error {
	var overfull []place
	var open []Clash
	e.queue(`SELECT room_id, night FROM nights WHERE property_id = $1 AND overflow > 0 AND night >= $2 ORDER BY night, room_id`,
		e.property.ID, e.property.tonight(e.now)).Query(into(&overfull, func(row pgx.Row) (place, error) {
		var at place
		err := row.Scan(&at.room, &at.night)
		return at, err
	}))
	e.queue(selectClashes+`WHERE c.property_id = $1 AND c.closed_at IS NULL ORDER BY c.touched_at, c.id`, e.property.ID).
		Query(into(&open, scanClash))
	if err := e.flush(ctx); err != nil {
		return err
	}
	found, err := e.findClashes(ctx, overfull, reviewed)
	if err != nil {
		return err
	}
	unmatched := slices.Clone(open)
	for _, clash := range found {
		i := slices.IndexFunc(unmatched, func(old Clash) bool { return old.continuesAs(clash) })
		if i < 0 {
			e.openClash(clash)
			continue
		}
		e.updateClash(unmatched[i], clash)
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	for _, old := range unmatched {
		if old.Touched == nil {
			e.closeClash(old, found)
		}
	}
	return e.flush(ctx)
}

// findClashes groups overfull places into clashes. Places belong together when
// the same two guests meet on them, so one long stay that crosses two others is
// two clashes, and three guests on one night are one.
func (e *Editor) findClashes(ctx context.Context, overfull []place, reviewed map[StayID]bool) ([]Clash, error) {
	if len(overfull) == 0 {
		return nil, nil
	}
	var rooms []RoomID
	var nights []night.Night
	for _, at := range overfull {
		rooms, nights = append(rooms, at.room), append(nights, at.night)
	}
	s, err := e.sheet(ctx, rooms, night.Collect(nights...))
	if err != nil {
		return nil, err
	}
	guests := slices.DeleteFunc(s.rooms.uses(s.stays), func(u use) bool { return !u.isGuest() })
	stays := map[StayID]Stay{}
	var found []Clash
	for _, at := range overfull {
		clash, booked := Clash{Nights: night.Collect(at.night), Certainty: Suspected}, 0
		for _, u := range guests {
			if u.part == at.room && u.nights.Contains(at.night) {
				clash.Stays, stays[u.stay.ID] = append(clash.Stays, u.stay.ID), u.stay
				if u.kind == Booking {
					booked += u.units
				}
			}
		}
		if booked > s.cells[at].units {
			clash.Certainty = Certain
		}
		found = slices.DeleteFunc(found, clash.absorb)
		found = append(found, clash)
	}
	for i := range found {
		clash := &found[i]
		slices.SortFunc(clash.Stays, func(a, b StayID) int { return cmp.Or(stays[a].Created.Compare(stays[b].Created), a.Compare(b)) })
		clash.Room = stays[clash.Stays[len(clash.Stays)-1]].Room
		for _, id := range clash.Stays {
			if reviewed[id] && clash.Certainty == Suspected {
				clash.Review = stays[id].Seller
			}
		}
	}
	return found, nil
}

// absorb takes in another clash if it is between the same guests.
func (c *Clash) absorb(other Clash) bool {
	if !c.sameGuests(other) {
		return false
	}
	c.Nights = c.Nights.Union(other.Nights)
	c.Stays = append(c.Stays, c.strangers(other)...)
	if other.Certainty == Certain {
		c.Certainty = Certain
	}
	return true
}

// strangers returns the stays of other that are not in c.
func (c *Clash) strangers(other Clash) []StayID {
	return slices.DeleteFunc(slices.Clone(other.Stays), func(id StayID) bool { return slices.Contains(c.Stays, id) })
}

// sameGuests reports whether two clashes have two stays in common. A clash has
// only one stay when the bed itself was taken away.
func (c *Clash) sameGuests(other Clash) bool {
	return len(other.Stays)-len(c.strangers(other)) >= min(2, len(c.Stays), len(other.Stays))
}

// continuesAs also accepts a clash on the same nights in which one stay has
// been replaced, as by a merger or a split.
func (c *Clash) continuesAs(next Clash) bool {
	return c.sameGuests(next) || c.Room == next.Room && c.Nights.Overlaps(next.Nights) && len(c.strangers(next)) < len(next.Stays)
}

func (e *Editor) dueAt(c Clash) Clash {
	c.Due = due(c.Opened, c.Nights.Bounds().From.Start(e.property.Zone))
	return c
}

func (e *Editor) openClash(c Clash) {
	c.Opened = e.now
	c = e.dueAt(c)
	e.queue(`
		INSERT INTO clashes (id, property_id, room_id, nights, stays, certainty, review_id, opened_at, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		NewID[Clash](), e.property.ID, c.Room, c.Nights, c.Stays, c.Certainty, c.Review, c.Opened, c.Due)
	e.record(Line{Action: "clash.opened", Room: c.Room, Nights: c.Nights, Detail: string(c.Certainty)})
	e.recordClashed(c, c.Stays)
}

// recordClashed notes the clash against each stay, so that whoever booked it can
// be told. A case in a review is too doubtful for that.
func (e *Editor) recordClashed(c Clash, stays []StayID) {
	if !c.Review.IsZero() {
		return
	}
	for _, id := range stays {
		e.record(Line{Action: Clashed, Room: c.Room, Stay: id, Nights: c.Nights, Detail: string(c.Certainty)})
	}
}

func (e *Editor) updateClash(old, c Clash) {
	if old.Room == c.Room && old.Nights.Equal(c.Nights) && slices.Equal(old.Stays, c.Stays) && old.Certainty == c.Certainty {
		return
	}
	// A review cannot quieten an urgent case. A case leaves its review when it
	// is confirmed, or when a stay that is under no review joins it.
	joined := len(c.Stays) > len(old.Stays)
	if c.Certainty == Certain || joined && c.Review.IsZero() {
		c.Review = SellerID{}
	} else {
		c.Review = old.Review
	}
	if old.Review.IsZero() && old.Certainty == c.Certainty {
		e.recordClashed(c, old.strangers(c))
	} else {
		e.recordClashed(c, c.Stays)
	}
	c.Opened = old.Opened
	c = e.dueAt(c)
	e.queue(`UPDATE clashes SET (room_id, nights, stays, certainty, review_id, due_at) = ($2, $3, $4, $5, $6, $7) WHERE id = $1`,
		old.ID, c.Room, c.Nights, c.Stays, c.Certainty, c.Review, c.Due)
}

func (e *Editor) closeClash(old Clash, found []Clash) {
	outcome := ClashEnded
	switch {
	case old.Nights.From(e.property.tonight(e.now)).Empty():
		outcome = ClashPassed
	case slices.ContainsFunc(found, old.continuesAs):
		outcome = ClashJoined
	}
	e.queue(`UPDATE clashes SET closed_at = $2, outcome = $3 WHERE id = $1`, old.ID, e.now, outcome)
	e.record(Line{Action: "clash.closed", Room: old.Room, Nights: old.Nights, Detail: string(outcome)})
}
