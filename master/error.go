package master

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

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
	TooManyHolds Code = "too-many-holds"
	Unchecked    Code = "sites-unchecked" // A site could not be read, and the property will not sell unless it is.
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

const (
	maxNameLength = 200
	maxNoteLength = 2000
	maxPrice      = Money(1_000_000_000_000) // Leaves room to sum every night of every unit.
)

// CheckName refuses a required line of text that is blank or unfit to store.
func CheckName(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return BadField(field, "must not be empty")
	}
	return CheckLine(field, text)
}

// CheckLine refuses an optional line of text that is unfit to store.
func CheckLine(field, text string) error { return checkText(field, text, maxNameLength) }

// CheckNote refuses several lines of text that are unfit to store.
func CheckNote(text string) error {
	return checkText("note", strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text), maxNoteLength)
}

func checkText(field, text string, maxLength int) error {
	switch {
	case !utf8.ValidString(text), strings.ContainsFunc(text, unicode.IsControl):
		return BadField(field, "must be plain text, without control characters")
	case utf8.RuneCountInString(text) > maxLength:
		return BadField(field, "must be at most %d characters", maxLength)
	}
	return nil
}

func checkBetween[N ~int | ~int64 | ~float64](field string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return BadField(field, "must be between %v and %v", least, most)
}
