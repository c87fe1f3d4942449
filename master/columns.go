package master

import (
	"fmt"
	"strings"
)

// column pairs a column's name with a pointer to its field in some struct.
type column struct {
	name  string
	field any
}

type columns []column

func (cs columns) names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.name
	}
	return names
}

// fields returns the pointers, to scan into or to pass as arguments.
func (cs columns) fields() []any {
	fields := make([]any, len(cs))
	for i, c := range cs {
		fields[i] = c.field
	}
	return fields
}

// list returns the names for a query, each after a prefix such as "s.".
func (cs columns) list(prefix string) string { return prefix + strings.Join(cs.names(), ", "+prefix) }

// placeholders returns count of a query's parameters, from the first: "$2, $3".
func placeholders(first, count int) string {
	parameters := make([]string, count)
	for i := range parameters {
		parameters[i] = fmt.Sprint("$", first+i)
	}
	return strings.Join(parameters, ", ")
}
