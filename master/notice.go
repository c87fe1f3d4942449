package master

import (
	"context"
	"time"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// appliedNotice is how far a room's notice period had got when its property was last locked.
// Stored counts go by it, so that they never change without a write. Readers go by the clock.
type appliedNotice struct {
	firstArrival  night.Night
	noticeMovesAt *time.Time
}

// followNotice stamps the nights that have entered or left a notice period, so that they are pushed.
func (e *Editor) followNotice(ctx context.Context) error {
	var moved change
	for _, id := range e.rooms.ids() {
		room := e.rooms[id]
		was := room.appliedNotice
		room.appliedNotice = appliedNotice{room.Notice.FirstArrival(e.now, e.property.Zone), room.Notice.MovesAt(e.now, e.property.Zone)}
		if room.equal(was) {
			continue
		}
		e.rooms[id] = room
		nights := night.Range{From: max(e.tonight(), min(was.firstArrival, room.firstArrival)), To: max(was.firstArrival, room.firstArrival)}
		e.queue(`UPDATE rooms SET first_arrival = $2, notice_moves_at = $3 WHERE id = $1`, id, room.firstArrival, room.noticeMovesAt)
		e.queue(`UPDATE nights SET version = $4 WHERE room_id = $1 AND night >= $2 AND night < $3`, id, nights.From, nights.To, e.property.Version)
		moved.rooms, moved.nights = append(moved.rooms, id), moved.nights.Union(night.SetOf(nights))
	}
	if len(moved.rooms) == 0 {
		return nil
	}
	return e.settle(ctx, moved) // Echo guards depend on the period.
}

func (a appliedNotice) equal(other appliedNotice) bool {
	if a.noticeMovesAt == nil || other.noticeMovesAt == nil {
		return a == other
	}
	return a.firstArrival == other.firstArrival && a.noticeMovesAt.Equal(*other.noticeMovesAt)
}

// WithMovedNotice returns the properties in which a notice period has reached another night. Locking one is all that it needs.
func WithMovedNotice(ctx context.Context, q Querier) ([]PropertyID, error) {
	return collect(ctx, q, scanValue[PropertyID],
		`SELECT DISTINCT property_id FROM rooms WHERE notice_moves_at <= nightbook_now() AND deleted_in IS NULL`)
}

// readNoticeAt has a reader's rooms go by the clock, however long ago their property was last locked.
func (s *snapshot) readNoticeAt(now time.Time, zone *time.Location) {
	for id, room := range s.rooms {
		room.appliedNotice = appliedNotice{room.Notice.FirstArrival(now, zone), room.Notice.MovesAt(now, zone)}
		s.rooms[id] = room
	}
}

// tooSoon reports whether a night is inside the room's notice period.
func (r Room) tooSoon(n night.Night) bool { return n < r.firstArrival }

// noticeFor returns the nights that the notice period closes for a seller. It leaves out those that the
// seller has closed itself with no word of a guest, since an echo would hide that entry's going.
func (v *View) noticeFor(seller ConnectionID) night.Set {
	nights := v.forSale().Before(v.Room.firstArrival)
	for _, stay := range v.snapshot.stays {
		if stay.Connection == seller && stay.Kind != Booking {
			nights = nights.Minus(stay.Nights)
		}
	}
	return nights
}

// TooSoonInside returns the nights that are within the notice period of any room inside the view's, whether or not they are on the view.
func (v *View) TooSoonInside() night.Set {
	nights := night.Span(v.Tonight(), 0)
	for _, part := range v.Room.parts {
		nights.To = max(nights.To, v.snapshot.rooms[part].firstArrival)
	}
	return night.SetOf(nights)
}

// WithoutNotice returns the view as it would be if its room asked for no notice. A notice
// period protects no guest, so nobody is asked to close it by hand, or warned that it is open.
func (v *View) WithoutNotice() *View {
	plain := *v
	plain.Room.Notice, plain.Room.appliedNotice = terms.Notice{}, appliedNotice{}
	return &plain
}

// firstArrivalSQL is [terms.Notice.FirstArrival] for a room r, given SQL for its property's date and time of day.
func firstArrivalSQL(today, clock string) string {
	return `CASE WHEN r.cut_off <> '' THEN ` + today + ` + r.notice_days - (r.cut_off < '` + terms.SmallHoursEnd + `')::int + (` + clock + ` >= r.cut_off)::int
		WHEN r.notice_days > 0 THEN ` + today + ` + r.notice_days ELSE 'epoch' END`
}
