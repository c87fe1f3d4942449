package channels

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PushTimeout is the longest that one request to a partner may take. It is
// shorter than a lease.
const PushTimeout = 15 * time.Second

// Stream is a kind of news that is pushed, and acknowledged, by itself.
type Stream string

// The streams.
const (
	Counts Stream = "counts" // What is for sale. It leaves at once.
	Rates  Stream = "rates"  // Prices and restrictions. A burst of edits leaves as one.
	Stays  Stream = "stays"  // Events of stays made here, which are never merged.
)

// Pusher is a [Driver] that sends our calendar in one partner's protocol. The [Sender]
// owns all that is common: what to send and when, leases, retries and health.
type Pusher interface {
	// Send delivers a push, calling [Push.Begin] before each request. Nil means
	// that the partner has it, apart from what [Push.Refuse] was told of. A
	// [*Failure] is retried, with whatever is current then.
	Send(ctx context.Context, p *Push) error
	// Compare reads back the partner's calendar and returns the nights on which it
	// differs from want. It returns [ErrCannotCompare] if there is no way to.
	Compare(ctx context.Context, c Connection, want Snapshot) (Drift, error)
	// CalendarStreams returns the streams to resend for the partner to have the whole calendar.
	CalendarStreams() []Stream
}

// EventPusher is a [Pusher] that takes the [Stays] stream.
type EventPusher interface {
	Pusher
	// Events says which events the connection is told of.
	Events(c Connection) master.EventFilter
}

// BookingComparer is an [EventPusher] whose partners can list their bookings along with their calendar.
type BookingComparer interface {
	// CompareWithBookings is [Pusher.Compare], and also returns a check unless the partner
	// gave no list. It may return one with [ErrCannotCompare].
	CompareWithBookings(ctx context.Context, c Connection, want Snapshot) (Drift, BookingCheck, error)
}

// BookingCheck compares a partner's list of bookings with the locked property's, mends what it can and
// raises [AlertBookingsDiffer]. It runs only if the partner has had every event, and nothing has changed since it was asked.
type BookingCheck func(ctx context.Context, tx pgx.Tx, e *master.Editor) error

// ErrCannotCompare says that a partner's calendar cannot be read back. It is sent
// everything instead.
var ErrCannotCompare = errors.New("the partner's calendar cannot be read")

// Drift is the nights on which a partner is wrong, by stream and room.
type Drift map[Stream]map[master.RoomID]night.Set

// Add notes some nights.
func (d Drift) Add(stream Stream, room master.RoomID, nights night.Set) {
	if d[stream] == nil {
		d[stream] = map[master.RoomID]night.Set{}
	}
	d[stream][room] = d[stream][room].Union(nights)
}

// Run is consecutive nights of a room that have the same values.
type Run struct {
	Values

	Room  master.RoomID
	Dates night.Range
}

// Values are what a connection is told of a night, after its [Rules].
type Values struct {
	terms.Rate

	Available int
	Closed    bool
}

// Snapshot is some of a property's nights, as they stood at one version.
type Snapshot struct {
	Property master.Property
	Today    night.Night
	Rooms    map[master.RoomID]master.Room
	Runs     []Run // By room, then by date.
}

// Push is one delivery on one stream. It holds either Runs or Events, and never neither.
type Push struct {
	Snapshot

	Connection Connection
	Stream     Stream
	Events     []master.Event
	Changed    time.Time // When the property last changed.
	// FailingFor is how long this stream has been failing, if it has.
	FailingFor time.Duration
	// Repeat is not zero if nights are being sent again on purpose. Each such occasion has its own.
	Repeat int64

	lease      *pushLease
	property   master.PropertyID
	version    int64 // The one to acknowledge.
	readAt     time.Time
	redos      []int64
	refusals   []refusedNights
	began      bool
	hasRefused bool // Other nights, which the partner refused, are waiting.
}

type refusedNights struct {
	room   master.RoomID
	dates  night.Range
	reason refusal.Message
	retry  time.Duration
}

// Begin renews the lease for one request, and keeps the stream's next push at
// least gap away even if this daemon dies. An error means that nothing may be sent.
func (p *Push) Begin(ctx context.Context, gap time.Duration) error {
	p.began = true
	return p.lease.renew(ctx, p.Stream, gap)
}

// Reload reads the push again. A driver that takes the partner's bookings in
// before sending counts calls it afterwards. The push may then be empty.
func (p *Push) Reload(ctx context.Context) error { return p.lease.read(ctx, p) }

// Refuse notes nights that the partner would not take, so that they do not hold
// up the rest. They are shown to the host and tried again after retry.
func (p *Push) Refuse(room master.RoomID, dates night.Range, reason refusal.Message, retry time.Duration) {
	p.refusals = append(p.refusals, refusedNights{room, dates, reason, retry})
}
