package channextest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPageSize = 10
	maxPageSize     = 100
	stampLayout     = "2006-01-02T15:04:05.000000"
)

// row is a list item with the fields that it can be filtered and ordered by.
type row struct {
	fields map[string]string
	render func() object
}

var listParameter = regexp.MustCompile(`^(filter|order)\[(\w+)\](?:\[(gt|gte|lt|lte|eq|not)\])?$`)

// list filters, orders and pages rows. The first of fields is the default order.
func (s *Server) list(c *call, rows []row, direction string, fields ...string) reply {
	by, page, size := fields[0], 1, defaultPageSize
	for name := range c.Query {
		value := c.Query.Get(name)
		number, _ := strconv.Atoi(value)
		m := listParameter.FindStringSubmatch(name)
		known := m != nil && slices.Contains(fields, m[2])
		switch {
		case name == "pagination[page]" && number > 0:
			page = number
		case name == "pagination[limit]" && number > 0:
			if size = min(number, maxPageSize); size < number {
				s.violate(c, "page size %d is above %d", number, maxPageSize)
			}
		case known && m[1] == "order" && (value == "asc" || value == "desc"):
			by, direction = m[2], value
		case known && m[1] == "filter":
			if m[2] == "inserted_at" {
				if value = stamp(value); value == "" {
					s.violate(c, "%s is not a time", name)
					return badRequest(name + " is invalid")
				}
			}
			rows = slices.DeleteFunc(rows, func(r row) bool { return !passes(r.fields[m[2]], m[3], value) })
		default:
			s.violate(c, "unsupported parameter %s=%s", name, value)
			return badRequest(name + " is invalid")
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.fields[by], b.fields[by]), cmp.Compare(a.fields["id"], b.fields["id"]))
	})
	if direction == "desc" {
		slices.Reverse(rows)
	}
	data := []object{}
	start := min(min(page-1, len(rows))*size, len(rows))
	for _, r := range rows[start:min(start+size, len(rows))] {
		data = append(data, r.render())
	}
	meta := object{"page": page, "limit": size, "total": len(rows), "order_by": by, "order_direction": direction}
	return ok(object{"data": data, "meta": meta})
}

func passes(have, comparison, want string) bool {
	switch comparison {
	case "gt":
		return have > want
	case "gte":
		return have >= want
	case "lt":
		return have < want
	case "lte":
		return have <= want
	case "not":
		return have != want
	}
	return slices.Contains(strings.Split(want, ","), have)
}

// stamp rewrites a time so that it compares as text, or returns "".
func stamp(text string) string {
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC().Format(stampLayout)
		}
	}
	return ""
}
