// Package locale puts messages, dates and money into a reader's language.
// The words themselves are in configs/messages.
package locale

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"nightbook/configs/messages"
)

// Language is one that the catalogue speaks, by its BCP 47 code.
type Language string

// The languages.
const (
	English Language = "en"
	Hindi   Language = "hi"
)

// Languages lists them, the default first.
var Languages = []Language{English, Hindi}

// MissingMark begins what is printed in place of a message that cannot be made.
const MissingMark = "⟦"

var matcher = language.NewMatcher([]language.Tag{language.English, language.Hindi})

// Choose returns the first of the wishes that is a language's code, or else the
// best match for an Accept-Language header.
func Choose(acceptLanguage string, wishes ...string) Language {
	for _, wish := range wishes {
		if slices.Contains(Languages, Language(wish)) {
			return Language(wish)
		}
	}
	_, i := language.MatchStrings(matcher, acceptLanguage)
	return Languages[i]
}

// Printer words things for one reader at one moment.
type Printer struct {
	Language Language
	Now      time.Time
	// Zone is where clock times are read. With none they are the machine's, and say so.
	Zone *time.Location
	// ForRecord gives every date its year and names every night, so that the words do not depend on Now.
	ForRecord bool
}

// T returns a message. Its values follow as pairs of name and value, and one
// named Count also picks the plural form.
func (p Printer) T(key string, pairs ...any) string {
	text, ok := messages.Text(string(p.Language), key, messages.Args(pairs))
	if !ok {
		return MissingMark + key + "⟧"
	}
	return text
}

// Or is [Printer.T] for a key that is made from data: if there is no such
// message, it returns the other.
func (p Printer) Or(key, otherKey string, pairs ...any) string {
	if text := p.T(key, pairs...); !strings.HasPrefix(text, MissingMark) {
		return text
	}
	return p.T(otherKey, pairs...)
}

// List joins names as in "A, B and C".
func (p Printer) List(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return p.T("list.and", "Rest", strings.Join(names[:last], ", "), "Last", names[last])
}
