package webtest

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// Press sends the form that has the button with that text. Pairs of name and value
// are typed into it first; a name may repeat, and an empty value clears a checkbox.
func (b *Browser) Press(button string, typed ...string) *Browser {
	b.t.Helper()
	method, action, values := b.Form(button, typed...)
	if method == http.MethodPost {
		return b.Post(action, values)
	}
	to, _ := url.Parse(action)
	return b.Open(to.EscapedPath() + "?" + values.Encode())
}

// Form returns what [Browser.Press] would send.
func (b *Browser) Form(button string, typed ...string) (method, action string, values url.Values) {
	b.t.Helper()
	pressed := b.named("form button:not([type=button])", button)
	form := pressed.Closest("form")
	values = valuesOf(form)
	for i := 0; i < len(typed); i += 2 {
		if form.Find(`[name="`+typed[i]+`"]`).Length() == 0 {
			b.fatal("the form with %q has no field %q", button, typed[i])
		}
		values.Del(typed[i])
	}
	for i := 0; i < len(typed); i += 2 {
		if typed[i+1] != "" {
			values.Add(typed[i], typed[i+1])
		}
	}
	if name, ok := pressed.Attr("name"); ok {
		values.Set(name, pressed.AttrOr("value", ""))
	}
	return strings.ToUpper(form.AttrOr("method", "get")), pressed.AttrOr("formaction", form.AttrOr("action", b.URL.Path)), values
}

// WantField checks what the first field of that name holds.
func (b *Browser) WantField(name, want string) *Browser {
	b.t.Helper()
	if got := valuesOf(b.Find(`[name="` + name + `"]`).First().Closest("form")).Get(name); got != want {
		b.fatal("%s holds %q, want %q", name, got, want)
	}
	return b
}

func valuesOf(form *goquery.Selection) url.Values {
	values := url.Values{}
	for _, s := range form.Find("input[name], textarea[name], select[name]").EachIter() {
		name := s.AttrOr("name", "")
		switch {
		case s.Is("textarea"):
			values.Add(name, s.Text())
		case s.Is("select"):
			values.Add(name, s.Find("[selected]").AttrOr("value", s.Find("option").AttrOr("value", "")))
		case !s.Is("[type=checkbox], [type=radio]") || s.Is("[checked]"):
			values.Add(name, s.AttrOr("value", ""))
		}
	}
	return values
}
