package channextest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"nightbook/master/night"
)

var (
	weekdays      = []string{"su", "mo", "tu", "we", "th", "fr", "sa"}
	addressFields = []string{"property_id", "date", "date_from", "date_to", "days"}
)

// entry is one element of an ARI update, under examination.
type entry struct {
	fields     object
	problems   map[string][]string // any of these drops the entry
	violations []string
	moved      bool // its range began in the past
}

// refuse drops the entry for a reason that the client could not have known.
func (e *entry) refuse(field, reason string) {
	e.problems[field] = append(e.problems[field], reason)
}

// forbid drops the entry and blames the client.
func (e *entry) forbid(field, reason string) {
	e.refuse(field, reason)
	e.violations = append(e.violations, field+" "+reason)
}

func (e *entry) text(field string) string {
	text, _ := e.fields[field].(string)
	return text
}

// values returns the names of the fields that carry values, of which there must be one.
func (e *entry) values(idField string) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(e.fields)), func(name string) bool {
		return name == idField || slices.Contains(addressFields, name)
	})
	if len(names) == 0 {
		e.forbid("entry", "has no value field")
	}
	return names
}

// nights returns the dates that the entry covers.
func (e *entry) nights(kept night.Range) []night.Night {
	from, to := e.text("date_from"), e.text("date_to")
	if date := e.text("date"); date != "" {
		if from != "" || to != "" {
			e.forbid("date", "cannot go with date_from or date_to")
		}
		from, to = date, date
	}
	first, errFirst := night.Parse(from)
	last, errLast := night.Parse(to)
	switch {
	case errFirst != nil || errLast != nil || last < first:
		e.forbid("date", "is missing or invalid")
		return nil
	case last < kept.From:
		e.forbid("date", "is in the past")
		return nil
	case last >= kept.To:
		e.forbid("date", "is beyond state_length")
		return nil
	case first < kept.From:
		e.violations = append(e.violations, "date_from is in the past")
		first, e.moved = kept.From, true
	}
	days := e.days()
	return slices.DeleteFunc(slices.Collect(night.Range{From: first, To: last.Add(1)}.All()), func(n night.Night) bool {
		return !slices.Contains(days, weekdays[n.Weekday()])
	})
}

func (e *entry) days() (days []string) {
	if e.fields["days"] == nil {
		return weekdays
	}
	list, _ := e.fields["days"].([]any)
	for _, item := range list {
		if name, _ := item.(string); slices.Contains(weekdays, name) {
			days = append(days, name)
		}
	}
	if len(days) == 0 || len(days) < len(list) {
		e.forbid("days", "is invalid")
	}
	return days
}

// reader checks an entry's id and values, and returns its effect on one night.
type reader func(*entry, *property) func(night.Night)

// update applies the good entries in order and warns about the others.
func (s *Server) update(c *call, read reader) reply {
	var body map[string][]object
	decoder := json.NewDecoder(bytes.NewReader(c.Body))
	decoder.UseNumber()
	if decoder.Decode(&body) != nil || len(body["values"]) == 0 {
		s.violate(c, "the body is not a list of values")
		return badRequest("values is required")
	}
	tasks, warnings := []object{}, []any{}
	for _, fields := range body["values"] {
		e := &entry{fields: fields, problems: map[string][]string{}}
		s.apply(c, e, read)
		for _, v := range e.violations {
			s.violate(c, "%s in %v", v, fields)
		}
		if len(e.problems) > 0 {
			warnings = append(warnings, e.echo(e.problems))
			continue
		}
		if e.moved {
			warnings = append(warnings, s.movedWarning(e))
		}
		if len(tasks) == 0 {
			tasks = append(tasks, object{"type": "task", "id": uuid.NewString()})
		}
	}
	slices.Reverse(warnings) // Position must tell a client nothing.
	meta := object{"message": "Success"}
	if len(warnings) > 0 || len(s.requests)%2 == 0 {
		meta["warnings"] = warnings
	}
	return ok(object{"data": tasks, "meta": meta})
}

func (s *Server) apply(c *call, e *entry, read reader) {
	for name, value := range e.fields {
		if value == nil {
			e.forbid(name, "is null")
		}
	}
	if len(e.problems) > 0 {
		return
	}
	p := s.properties[e.text("property_id")]
	if p == nil {
		e.refuse("property_id", "is not found")
		return
	}
	nights, effect := e.nights(p.kept(c.at)), read(e, p)
	if len(e.problems) == 0 {
		for _, n := range nights {
			effect(n)
		}
	}
}

func (e *entry) echo(warning any) object {
	echoed := object{"warning": warning}
	maps.Copy(echoed, e.fields)
	return echoed
}

// movedWarning alternates between the two forms that the string may take.
func (s *Server) movedWarning(e *entry) any {
	text := fmt.Sprintf("date_from %s has passed and was moved to today", e.text("date_from"))
	if s.movedRanges++; s.movedRanges%2 == 0 {
		return text
	}
	return e.echo(text)
}
