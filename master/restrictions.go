package master

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// RoomRestrictions are what a room asks of every stay, beside its minimum.
type RoomRestrictions struct {
	MaxStay int // For nights that have none of their own. Zero is no limit.
	Notice  terms.Notice
}

func (r RoomRestrictions) check(minStay int) error {
	if r.MaxStay > 0 && r.MaxStay < minStay {
		return refusal.BadField("max_stay", "restriction.max_below_min", "Least", minStay)
	}
	return cmp.Or(checkBetween("max_stay", r.MaxStay, 0, HorizonDays), r.Notice.Check())
}

// restrictionState is what is remembered about a room's restrictions.
type restrictionState struct {
	appliedNotice

	everRestricted bool
}

// EverRestricted reports whether the room has had a maximum stay, or a night closed to
// arrival or departure. Until then, a hub's own settings for those are not ours to overwrite.
func (r Room) EverRestricted() bool { return r.everRestricted }

func (r *Room) restrictionColumns() columns {
	return columns{
		{"max_stay", &r.MaxStay}, {"notice_days", &r.Notice.Days}, {"cut_off", &r.Notice.CutOff},
		{"first_arrival", &r.firstArrival}, {"notice_moves_at", &r.noticeMovesAt}, {"ever_restricted", &r.everRestricted},
	}
}

// maxStaySQL is the maximum stay of a row n of the nights table, whose room is r.
const maxStaySQL = `coalesce(nullif(n.max_stay, 0), r.max_stay)`

// queueRestrictions returns a room's restrictions on a stay, which are filled in by the next flush.
func (e *Editor) queueRestrictions(id RoomID, dates night.Range) *terms.Restrictions {
	room := e.rooms[id]
	r := &terms.Restrictions{FirstArrival: room.Notice.FirstArrival(e.now, e.property.Zone), Arrival: terms.Rate{MaxStay: room.MaxStay}}
	e.queue(`SELECT night, min_stay, max_stay, closed_to_arrival, closed_to_departure FROM nights WHERE room_id = $1 AND night IN ($2, $3)`,
		id, dates.From, dates.To).Query(func(rows pgx.Rows) error {
		var n night.Night
		var rate terms.Rate
		_, err := pgx.ForEachRow(rows, []any{&n, &rate.MinStay, &rate.MaxStay, &rate.ClosedToArrival, &rate.ClosedToDeparture}, func() error {
			rate.MaxStay = cmp.Or(rate.MaxStay, room.MaxStay)
			if n == dates.From {
				r.Arrival = rate
			} else {
				r.Departure = rate
			}
			return nil
		})
		return err
	})
	return r
}

// restrictions is [Editor.queueRestrictions] for a snapshot that has the dates of check-in and check-out.
func (s *snapshot) restrictions(id RoomID, dates night.Range) terms.Restrictions {
	room := s.rooms[id]
	r := terms.Restrictions{FirstArrival: room.firstArrival, Arrival: s.rows[roomNight{id, dates.From}].Rate, Departure: s.rows[roomNight{id, dates.To}].Rate}
	r.Arrival.MaxStay = cmp.Or(r.Arrival.MaxStay, room.MaxStay)
	return r
}

// enforce refuses the breaches that are not waived, and notes those that are.
func (e *Editor) enforce(broken terms.Breaches, waive terms.Waiver) error {
	if err := broken.Refuse(waive); err != nil {
		return err
	}
	for _, b := range broken {
		e.noteWaived(b)
	}
	return nil
}

// noteWaived notes a breach once, though all of a group's rooms may have it.
func (e *Editor) noteWaived(b terms.Breach) {
	if !slices.ContainsFunc(e.waived, func(noted terms.Breach) bool { return noted.Message.String() == b.Message.String() }) {
		e.waived = append(e.waived, b)
	}
}

// Waived returns the restrictions that this editor's stays have been allowed to break.
func (e *Editor) Waived() terms.Breaches { return slices.Clone(e.waived) }

// CheckParty refuses a booking app a party that has outgrown its room since before, which is
// zero for a new stay. A host may find extra beds, so for anybody else it is noted in [Editor.Waived].
func (e *Editor) CheckParty(before, after Stay, byApp bool) error {
	room, exists := e.rooms[after.Room]
	if !exists || before.Room == after.Room && before.Units <= after.Units && before.Guest.Party >= after.Guest.Party {
		return nil
	}
	waive := terms.WaiveAll
	if byApp {
		waive = terms.WaiveNothing
	}
	return e.enforce(after.Party().CheckSize(room.Sleeps), waive)
}

// checkStayLengths refuses the rooms' coming nights whose maximum stay is now below their minimum, and blames that field.
func (e *Editor) checkStayLengths(ctx context.Context, rooms []RoomID, field string) error {
	e.queue(`
		SELECT r.name, range_agg(daterange(n.night, n.night + 1)) FROM rooms r JOIN nights n ON n.room_id = r.id
		WHERE r.id = ANY($1) AND n.night >= $2 AND `+maxStaySQL+` BETWEEN 1 AND n.min_stay - 1 GROUP BY r.id ORDER BY r.id LIMIT 1`,
		rooms, e.tonight()).Query(func(rows pgx.Rows) error {
		var name string
		var nights night.Set
		_, err := pgx.ForEachRow(rows, []any{&name, &nights}, func() error {
			return refusal.BadField(field, "restriction.no_stay_fits", "Room", name, "Nights", nights)
		})
		return err
	})
	return e.flush(ctx)
}

// applyRoomRestrictions brings a room's nights into step with a change to its restrictions.
func (e *Editor) applyRoomRestrictions(ctx context.Context, old, room Room) error {
	field := "min_stay"
	if room.MaxStay != old.MaxStay {
		field = "max_stay"
		e.queue(`UPDATE nights SET rate_version = $3 WHERE room_id = $1 AND night >= $2 AND max_stay = 0`, room.ID, e.tonight(), e.property.Version)
	}
	return e.checkStayLengths(ctx, []RoomID{room.ID}, field)
}

// NightRestrictions are what can be set on a night beside its minimum stay. A nil field is left as it is.
type NightRestrictions struct {
	MaxStay                            *int // For stays that begin on the night. Zero goes back to the room's.
	ClosedToArrival, ClosedToDeparture *bool
}

// patchRestrictions stores the patches' restrictions, once their minimum stays have been queued.
func (e *Editor) patchRestrictions(ctx context.Context, patches []NightPatch) error {
	var rooms, resized []RoomID
	var nights []night.Night
	var maxStays []*int
	var noArrivals, noDepartures []*bool
	field := "min_stay"
	for _, p := range patches {
		if (p.MinStay != nil || p.MaxStay != nil) && !slices.Contains(resized, p.Room) {
			resized = append(resized, p.Room)
		}
		if p.MaxStay != nil {
			field = "max_stay"
		}
		if p.NightRestrictions != (NightRestrictions{}) {
			rooms, nights, maxStays = append(rooms, p.Room), append(nights, p.Night), append(maxStays, p.MaxStay)
			noArrivals, noDepartures = append(noArrivals, p.ClosedToArrival), append(noDepartures, p.ClosedToDeparture)
		}
	}
	if len(rooms) > 0 {
		e.queue(`
			WITH changed AS (
				UPDATE nights n SET max_stay = coalesce(p.max_stay, n.max_stay), rate_version = $6,
					closed_to_arrival = coalesce(p.no_arrival, closed_to_arrival), closed_to_departure = coalesce(p.no_departure, closed_to_departure)
				FROM unnest($1::uuid[], $2::date[], $3::int[], $4::boolean[], $5::boolean[]) p (room_id, night, max_stay, no_arrival, no_departure)
				WHERE n.room_id = p.room_id AND n.night = p.night
					AND (p.max_stay <> n.max_stay OR p.no_arrival <> closed_to_arrival OR p.no_departure <> closed_to_departure)
				RETURNING n.room_id)
			UPDATE rooms SET ever_restricted = true WHERE id IN (SELECT room_id FROM changed) AND NOT ever_restricted RETURNING id`,
			rooms, nights, maxStays, noArrivals, noDepartures, e.property.Version).Query(e.noteRestricted)
	}
	if len(resized) == 0 {
		return nil
	}
	return e.checkStayLengths(ctx, resized, field)
}

func (e *Editor) noteRestricted(rows pgx.Rows) error {
	ids, err := pgx.CollectRows(rows, pgx.RowTo[RoomID])
	for _, id := range ids {
		room := e.rooms[id]
		room.everRestricted = true
		e.rooms[id] = room
	}
	return err
}
