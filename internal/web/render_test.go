package web

import (
	"html/template"
	"testing"
)

// A page is parsed when it is first asked for, which would be too late to learn of a typing mistake.
func TestEveryPageParses(t *testing.T) {
	t.Parallel()
	for name, pool := range pages() {
		page := pool.Get().(*template.Template)
		if page.Lookup(name+".html") == nil {
			t.Errorf("%s has no content", name)
		}
		pool.Put(page)
	}
}
