package webtest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"nightbook/internal/locale"
)

// misprint matches what a missing message, value or format leaves behind.
var misprint = regexp.MustCompile(locale.MissingMark + `[^⟧]*|%!.\(|<no value>|&lt;nil&gt;|ZgotmplZ`)

// audit lists what is wrong with a page, whatever it is about.
func audit(page *goquery.Document) (faults []string) {
	fault := func(s *goquery.Selection, what string) {
		html, _ := goquery.OuterHtml(s)
		faults = append(faults, fmt.Sprintf("%s: %.200s", what, html))
	}
	html, _ := page.Html()
	faults = misprint.FindAllString(html, -1)
	if n := page.Find("h1").Length(); n != 1 || strings.HasPrefix(words(page.Find("head title")), "·") {
		faults = append(faults, fmt.Sprintf("it has %d top headings, or no title", n))
	}
	ids := map[string]bool{}
	for _, s := range page.Find("[id]").EachIter() {
		id := s.AttrOr("id", "")
		if ids[id] {
			fault(s, "a repeated id")
		}
		ids[id] = true
	}
	for _, s := range page.Find("input:not([type=hidden]), select, textarea").EachIter() {
		if !s.Is("[aria-label], label *") && page.Find(`label[for="`+s.AttrOr("id", "")+`"]`).Length() == 0 {
			fault(s, "a control without a label")
		}
	}
	for _, s := range page.Find("a, button, summary").EachIter() {
		if s.AttrOr("aria-label", words(s)) == "" {
			fault(s, "a link or button without a name")
		}
	}
	for _, s := range page.Find("[style], style, script:not([src]), [data-live]:not([id])").EachIter() {
		fault(s, "inline style or script, or a live part without an id")
	}
	return faults
}
