package api

import (
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// date is a night on the wire. It is checked against its schema, where the error
// can name the field, before it is converted.
type date string

// Schema implements [huma.SchemaProvider].
func (date) Schema(huma.Registry) *huma.Schema {
	s := &huma.Schema{Type: huma.TypeString, Format: "date", Pattern: "^[1-9]", PatternDescription: "a date in the form YYYY-MM-DD"}
	s.PrecomputeMessages()
	return s
}

func dateOf(n night.Night) date { return date(n.String()) }

func (d date) night() night.Night {
	n, _ := night.Parse(string(d))
	return n
}

func between(from, to date) night.Range { return night.Range{From: from.night(), To: to.night()} }

// optionalRange is empty if neither end is given.
func optionalRange(from, to date) (night.Range, error) {
	switch r := between(from, to); {
	case from == "" && to == "":
		return night.Range{}, nil
	case from == "":
		return r, refusal.BadField("from", "input.from_needed")
	case to == "" || r.Empty():
		return r, refusal.BadField("to", "input.to_needed")
	default:
		return r, nil
	}
}

// datesOf lists the nights one by one, as far as the horizon could reach.
func datesOf(nights night.Set) []date {
	dates := []date{}
	for n := range nights.Within(night.Span(nights.Bounds().From, 2*master.HorizonDays)).All() {
		dates = append(dates, dateOf(n))
	}
	return dates
}

type rangeJSON struct {
	From date `json:"from"`
	To   date `json:"to" doc:"Not itself included."`
}

func rangesOf(nights night.Set) []rangeJSON {
	return each(nights.Runs(), func(r night.Range) rangeJSON { return rangeJSON{dateOf(r.From), dateOf(r.To)} })
}

// idOf reads an id. Ids are opaque, so text that is not one is no error: it
// becomes an id that names nothing. Empty text is the zero id.
func idOf[T any](text string) master.ID[T] {
	var id master.ID[T]
	if text != "" && (id.UnmarshalText([]byte(text)) != nil || id.IsZero()) {
		return master.ID[T]{15: 1}
	}
	return id
}

func idsOf[T any](texts []string) []master.ID[T] { return each(texts, idOf[T]) }

func idText[T any](id master.ID[T]) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

func idTexts[T any](ids []master.ID[T]) []string { return each(ids, idText[T]) }

// each converts a list, and never returns nil, so that JSON has [] and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// set copies an optional field of a PATCH.
func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// Inputs embed these types, and huma reads only exported fields.
type (
	// PathID is the id in a route's path.
	PathID[T any] struct {
		ID string `path:"id"`
	}

	// Paging is the query of every list.
	Paging struct {
		Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
		Cursor string `query:"cursor" doc:"The previous page's next."`
	}
)

func (p PathID[T]) id() master.ID[T] { return idOf[T](p.ID) }

type list[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
}

var errBadCursor = refusal.BadField("cursor", "input.bad_cursor")

// paged fetches one page. It asks for one item more, to learn whether there is another.
func paged[Key, Item, JSON any](p Paging, fetch func(master.Page[Key]) ([]Item, error), id func(Item) master.ID[Key],
	convert func(Item) JSON,
) (list[JSON], error) {
	page := master.Page[Key]{Limit: p.Limit + 1}
	if p.Cursor != "" && page.After.UnmarshalText([]byte(p.Cursor)) != nil {
		return list[JSON]{}, errBadCursor
	}
	items, err := fetch(page)
	var next string
	if len(items) > p.Limit {
		items, next = items[:p.Limit], fmt.Sprint(id(items[p.Limit-1]))
	}
	return list[JSON]{each(items, convert), next}, err
}

// withBody is the input of a route with an id in its path and a body.
type withBody[T, Body any] struct {
	PathID[T]

	Body Body
}

// withPaging is the input of a list that belongs to the object in its path.
type withPaging[T any] struct {
	PathID[T]
	Paging
}
