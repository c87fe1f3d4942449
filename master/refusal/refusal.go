// Package refusal is how any package says no, or says why something failed, in
// words that a reader's language can be chosen for later.
//
// A [Message] is a key of the catalogue in configs/messages, with named arguments.
// An [Error] adds the kind of refusal, which the API and the pages act on.
package refusal

import (
	"errors"

	"github.com/google/uuid"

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
	Restricted   Code = "restricted" // By some restriction other than the minimum stay.
	HoldLost     Code = "hold-lost"  // Any payment taken for the hold must be returned.
	HasStays     Code = "has-stays"
	ExtraUnits   Code = "extra-units"        // More units on a night than its room has, which takes confirming.
	OutOfLine    Code = "amount-out-of-line" // An amount that may be a slip, which takes confirming.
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
	Message Message
	Nights  night.Set   // The nights in the way.
	Stays   []uuid.UUID // The ids of the stays in the way.
	// Allotted says that only allotments are in the way, which a host may override.
	Allotted bool
	// Preparation says that only preparation nights are in the way, which a host may waive.
	Preparation bool
}

// New returns a refusal. Its key and arguments are as for [NewMessage].
func New(code Code, key string, pairs ...any) *Error {
	return &Error{Code: code, Message: NewMessage(key, pairs...)}
}

// BadField returns an [Invalid] refusal that names the field.
func BadField(field, key string, pairs ...any) *Error {
	return New(Invalid, key, pairs...).At(field)
}

// Missing returns the [NotFound] refusal for a kind of thing.
func Missing(thing string) *Error { return New(NotFound, "input.no_such", "Thing", thing) }

// At names the input at fault, and returns e.
func (e *Error) At(field string) *Error {
	e.Field = field
	return e
}

// Error returns the field and the message in English, as the API and the command line give them.
func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message.String()
	}
	return e.Field + ": " + e.Message.String()
}

// CodeOf returns the code of the [Error] in err's chain, or "" if it has none.
func CodeOf(err error) Code {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Code
	}
	return ""
}
