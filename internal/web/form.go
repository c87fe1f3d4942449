package web

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// errForm says that the visit's problems explain why a form was not acted on.
var errForm = errors.New("the form has mistakes")

// form is what a visitor sent: the body of a POST, or else the query. Fields are
// named as in the API, so that a refusal finds its own.
//
// The readers below return zero for an empty field, and note a problem for one
// that they cannot read. Call valid before acting on what they returned.
type form struct {
	typed    url.Values
	problems []problem
	refusal  *refusal.Error // Why the action was refused, if it was.
	// newQuote is what the action would have cost, if that was not the total shown.
	newQuote *terms.Quote
	// newBreaches is the restrictions that it would then have broken.
	newBreaches terms.Breaches
	// untouched is the fields of an edit that were sent as they were shown.
	untouched []string
	// present is set while a page is drawn only to collect the sent form's fields.
	present map[string]*field
}

type problem struct {
	field string // Empty if it is about the whole form.
	text  string
}

// mistake notes a problem with a field, and returns the error that draws the form again.
func (f *form) mistake(field, text string) error {
	f.problems = append(f.problems, problem{field, text})
	return errForm
}

func (v *visit) refused(refused *refusal.Error) {
	v.refusal = refused
	_ = v.mistake(refused.Field, v.Refusal(refused))
}

// valid returns an error if a field could not be read, or a required one is empty.
func (v *visit) valid(required ...string) error {
	for _, name := range required {
		if v.text(name) == "" {
			_ = v.mistake(name, v.T("form.required"))
		}
	}
	if len(v.problems) > 0 {
		return errForm
	}
	return nil
}

func (f *form) text(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(f.typed.Get(name), "\r\n", "\n"))
}

// commaList reads a field of several items with commas between them.
func (f *form) commaList(name string) (items []string) {
	for item := range strings.SplitSeq(f.text(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (f *form) checked(name string) bool { return f.typed.Get(name) != "" }

// read parses a field, or notes the message with that key.
func read[T any](v *visit, name, key string, parse func(string) (T, bool), args ...any) (value T) {
	text := v.text(name)
	if text == "" {
		return value
	}
	parsed, ok := parse(text)
	if !ok {
		_ = v.mistake(name, v.T(key, args...))
		return value
	}
	return parsed
}

// ifTyped returns nil for a field that was left empty, and otherwise its value.
func ifTyped[T any](v *visit, name string, value T) *T {
	if v.text(name) == "" {
		return nil
	}
	return &value
}

func (v *visit) number(name string) int {
	return read(v, name, "form.number", func(text string) (int, bool) {
		n, err := strconv.ParseInt(locale.Digits(text), 10, 32)
		return int(n), err == nil
	})
}

func (v *visit) decimal(name string) float64 {
	return read(v, name, "form.decimal", func(text string) (float64, bool) {
		n, err := strconv.ParseFloat(locale.Digits(text), 64)
		return n, err == nil
	})
}

func (v *visit) money(name, currency string) terms.Money {
	key := "form.money"
	if locale.PointMayGroup(v.text(name), currency) {
		key = "form.money_point"
	}
	return read(v, name, key, func(text string) (terms.Money, bool) { return locale.ParseMoney(text, currency) }, "Currency", currency)
}

// parseNight takes a year outside this millennium for a slip. The day after 9999 could not be stored.
func parseNight(text string) (night.Night, bool) {
	n, err := night.Parse(text)
	year, _, _ := n.Date()
	return n, err == nil && year >= 2000 && year < 3000
}

func (v *visit) night(name string) night.Night { return read(v, name, "form.date", parseNight) }

// nights reads a run of nights as hosts name it, by the fields "from" and "last".
func (v *visit) nights() night.Range {
	if v.text("from") == "" && v.text("last") == "" {
		return night.Range{}
	}
	return night.Range{From: v.night("from"), To: v.night("last").Add(1)}
}

// validNights is valid for a form that also needs a run of nights, once that has been read.
func (v *visit) validNights(required ...string) error {
	if err := v.valid(append(required, "from", "last")...); err != nil {
		return err
	}
	if v.nights().Empty() {
		return v.mistake("last", v.T("form.last_night"))
	}
	return nil
}

func parseID[T any](text string) (id master.ID[T], ok bool) {
	if id.UnmarshalText([]byte(text)) != nil {
		return master.ID[T]{}, false
	}
	return id, true
}

func idField[T any](v *visit, name string) master.ID[T] {
	return read(v, name, "form.choice", parseID[T])
}

// idFields reads a group of checkboxes.
func idFields[T any](v *visit, name string) []master.ID[T] {
	var ids []master.ID[T]
	for _, text := range v.typed[name] {
		if id, ok := parseID[T](text); ok {
			ids = append(ids, id)
		} else {
			_ = v.mistake(name, v.T("form.choice"))
		}
	}
	return ids
}

// pathID returns the id in a wildcard of the path. If it is none, the id is one that nothing has.
func pathID[T any](v *visit, wildcard string) master.ID[T] {
	if id, ok := parseID[T](v.r.PathValue(wildcard)); ok && !id.IsZero() {
		return id
	}
	return master.NewID[T]()
}
