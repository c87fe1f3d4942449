package channextest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"nightbook/master/night"
)

// feedLife is how long after its inserted_at a revision stays in the feed.
const feedLife = 30 * time.Minute

// Room is one room of a booking.
type Room struct {
	RoomType  string // "" is unmapped, and sent as null
	Dates     night.Range
	Cancelled bool
}

// Booking is the whole of a booking at one revision.
type Booking struct {
	ID         string // "" makes a new booking
	Property   string
	Channel    string // BDC, ABB, GMT and so on
	Code       string // the site's reservation code
	Status     string // new (default), modified or cancelled
	Name       string
	Rooms      []Room
	InsertedAt time.Time // zero means now, kept strictly rising
}

type revision struct {
	Booking
	id     string
	serial int
	home   *property
	plans  map[string]string // by room type
	acked  bool
}

// Revise queues a revision. An empty Property, Channel, Code or Name is taken
// from the booking's previous revision. A new booking lowers the counts, as far
// as zero; later revisions leave them alone.
func (s *Server) Revise(b Booking) (bookingID string) {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	serial := len(s.revisions)
	previous, known := s.latest()[b.ID]
	defaults := Booking{Channel: "BDC", Code: strconv.Itoa(4_100_000 + serial)}
	if known {
		defaults = previous.Booking
	}
	b.ID, b.Status = cmp.Or(b.ID, uuid.NewString()), cmp.Or(b.Status, "new")
	b.Property, b.Name = cmp.Or(b.Property, defaults.Property), cmp.Or(b.Name, defaults.Name)
	b.Channel, b.Code = cmp.Or(b.Channel, defaults.Channel), cmp.Or(b.Code, defaults.Code)
	b.Rooms = slices.Clone(b.Rooms)
	if b.InsertedAt.IsZero() {
		b.InsertedAt = now.Truncate(time.Microsecond)
		if !b.InsertedAt.After(s.lastInserted) {
			b.InsertedAt = s.lastInserted.Add(time.Microsecond)
		}
		s.lastInserted = b.InsertedAt
	}
	r := &revision{Booking: b, id: uuid.NewString(), serial: serial, home: must(s.properties, b.Property), plans: map[string]string{}}
	for id, plan := range s.ratePlans {
		r.plans[plan.roomType.id] = max(r.plans[plan.roomType.id], id)
	}
	s.revisions = append(s.revisions, r)
	if !known && b.Status == "new" {
		s.take(b.Rooms)
	}
	return b.ID
}

func (s *Server) take(rooms []Room) {
	for _, room := range rooms {
		if r := s.roomTypes[room.RoomType]; r != nil && !room.Cancelled {
			for n := range room.Dates.All() {
				r.free[n] = max(r.free[n]-1, 0)
			}
		}
	}
}

// Unacknowledged counts the revisions never acknowledged, including those
// that have left the feed.
func (s *Server) Unacknowledged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := 0
	for _, r := range s.revisions {
		if !r.acked {
			count++
		}
	}
	return count
}

// latest returns each booking's newest revision.
func (s *Server) latest() map[string]*revision {
	newest := map[string]*revision{}
	for _, r := range s.revisions {
		if old := newest[r.ID]; old == nil || !r.InsertedAt.Before(old.InsertedAt) {
			newest[r.ID] = r
		}
	}
	return newest
}

func (r *revision) row(render func() object) row {
	stay := r.stay()
	return row{map[string]string{
		"id": r.id, "property_id": r.Property, "inserted_at": r.InsertedAt.UTC().Format(stampLayout),
		"arrival_date": stay.From.String(), "departure_date": stay.To.String(),
	}, render}
}

// feed, like the other booking lists, is newest first unless asked otherwise.
func (s *Server) feed(c *call) reply {
	var rows []row
	for _, r := range s.revisions {
		if !r.acked && c.at.Sub(r.InsertedAt) < feedLife {
			rows = append(rows, r.row(r.render))
		}
	}
	return s.list(c, rows, "desc", "inserted_at", "property_id")
}

func (s *Server) listRevisions(c *call) reply {
	for name := range c.Query {
		if s.refuseFilters && strings.HasPrefix(name, "filter[inserted_at]") {
			return badRequest("inserted_at is not a filter")
		}
	}
	var rows []row
	for _, r := range s.revisions {
		rows = append(rows, r.row(r.render))
	}
	return s.list(c, rows, "desc", "inserted_at", "property_id")
}

func (s *Server) revision(id string) *revision {
	for _, r := range s.revisions {
		if r.id == id {
			return r
		}
	}
	return nil
}

func (s *Server) getRevision(c *call) reply {
	if r := s.revision(c.id); r != nil {
		return ok(object{"data": r.render()})
	}
	return notFound()
}

func (s *Server) acknowledge(c *call) reply {
	r := s.revision(c.id)
	if r == nil || r.acked {
		return notFound()
	}
	r.acked = true
	return success()
}

func (s *Server) listBookings(c *call) reply {
	// A booking filters by when it was first received, so later changes are missed.
	received := map[string]string{}
	for _, r := range slices.Backward(s.revisions) {
		received[r.ID] = r.InsertedAt.UTC().Format(stampLayout)
	}
	var rows []row
	for id, r := range s.latest() {
		item := r.row(r.renderBooking)
		item.fields["inserted_at"] = received[id]
		rows = append(rows, item)
	}
	return s.list(c, rows, "desc", "inserted_at", "property_id", "arrival_date", "departure_date")
}
