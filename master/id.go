package master

import (
	"bytes"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// ID identifies a T. Ids sort in the order in which they were made. The zero
// ID means none, and is stored as NULL.
type ID[T any] [16]byte

// Connection is a link to a site, a hub or a booking app. Package channels keeps
// those; the calendar knows only their ids.
type Connection struct{}

// Group is the stays of one party, such as a family's several rooms.
type Group struct{}

type (
	// AccountID identifies an account.
	AccountID = ID[Account]
	// PropertyID identifies a property.
	PropertyID = ID[Property]
	// RoomID identifies a room.
	RoomID = ID[Room]
	// StayID identifies a hold, a booking or a block.
	StayID = ID[Stay]
	// GroupID identifies a group.
	GroupID = ID[Group]
	// PaymentID identifies a payment.
	PaymentID = ID[Payment]
	// ConnectionID identifies a connection.
	ConnectionID = ID[Connection]
	// CaseID identifies a case.
	CaseID = ID[Case]
	// AlertID identifies an alert.
	AlertID = ID[Alert]
	// AllotmentID identifies an allotment.
	AllotmentID = ID[Allotment]
	// FestivalID identifies a festival.
	FestivalID = ID[Festival]
	// HistoryLineID identifies a line of history.
	HistoryLineID = ID[HistoryLine]
)

// NewID returns an id that has never been used.
func NewID[T any]() ID[T] { return ID[T](uuid.Must(uuid.NewV7())) }

// IsZero reports whether the id names nothing.
func (id ID[T]) IsZero() bool { return id == ID[T]{} }

// Compare orders ids, the earlier made first.
func (id ID[T]) Compare(other ID[T]) int { return bytes.Compare(id[:], other[:]) }

func (id ID[T]) String() string { return uuid.UUID(id).String() }

// MarshalText writes the id as a UUID.
func (id ID[T]) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText reads a UUID.
func (id *ID[T]) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }

// UUIDValue implements [pgtype.UUIDValuer].
func (id ID[T]) UUIDValue() (pgtype.UUID, error) {
	return pgtype.UUID{Bytes: id, Valid: !id.IsZero()}, nil
}

// ScanUUID implements [pgtype.UUIDScanner].
func (id *ID[T]) ScanUUID(v pgtype.UUID) error {
	*id = v.Bytes
	return nil
}
