package master

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// Code says what kind of refusal an [Error] is.
type Code string

// The kinds of refusal.
const (
	Invalid      Code = "invalid"
	NotFound     Code = "not-found"
	Forbidden    Code = "forbidden"
	Conflict     Code = "conflict"
	NightsTaken  Code = "nights-taken"
	MinimumStay  Code = "minimum-stay"
	HoldLost     Code = "hold-lost" // Any payment taken for the hold must be returned.
	HasStays     Code = "has-stays"
	ExtraUnits   Code = "extra-units" // More units on a night than its room has, which takes confirming.
	TooManyHolds Code = "too-many-holds"
	Unchecked    Code = "sites-unchecked"  // A site could not be read, and the nights are not sold unless it is.
	TooFarAhead  Code = "nights-unchecked" // A site does not export its guests that far ahead.
	Unreachable  Code = "partner-unreachable"
	Paused       Code = "paused" // A backup has been restored, and no operator has resumed yet.
)

// Error is a refusal whose message is safe to show to the caller.
type Error struct {
	Code    Code
	Field   string // The input at fault, if there is one.
	Message string
	Nights  night.Set // The nights in the way.
	Stays   []StayID  // The stays in the way.
	// Allotted says that only allotments are in the way, which a host may override.
	Allotted bool

	// Format and Args are what Message was made from, so that it can be translated.
	Format string
	Args   []any
}

func (e *Error) Error() string {
	if e.Field != "" {
		return e.Field + ": " + e.Message
	}
	return e.Message
}

// Refuse returns an [Error] with a formatted message.
func Refuse(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Format: format, Args: args}
}

// BadField returns an [Invalid] error that names the field.
func BadField(field, format string, args ...any) *Error {
	return Refuse(Invalid, format, args...).At(field)
}

// At names the input at fault, and returns e.
func (e *Error) At(field string) *Error {
	e.Field = field
	return e
}

// Missing returns the [NotFound] error for a kind of object.
func Missing(what string) *Error { return Refuse(NotFound, "there is no such %s", what) }

// CodeOf returns the code of the [Error] in err's chain, or "" if it has none.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

func orMissing(err error, what string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return Missing(what)
	}
	return err
}
