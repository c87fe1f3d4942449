package web

import "nightbook/master"

// pageSize is how many items a list shows at once.
const pageSize = 50

// listPage asks for the page of a list that the query's "after" names, and one more item.
func listPage[T any](v *visit) master.Page[T] {
	after, _ := parseID[T](v.r.URL.Query().Get("after"))
	return master.Page[T]{After: after, Limit: pageSize + 1}
}

// paged trims what [listPage] asked for. It returns the link to the next page, if there is one.
func paged[Item, T any](v *visit, items []Item, id func(Item) master.ID[T]) (shown []Item, more string) {
	if len(items) <= pageSize {
		return items, ""
	}
	query := v.r.URL.Query()
	query.Set("after", id(items[pageSize-1]).String())
	return items[:pageSize], "?" + query.Encode()
}
