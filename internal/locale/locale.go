// Package locale puts messages, dates and money into a reader's language.
//
// Messages are in messages/AREA.LANGUAGE.toml, by key. The refusals of lower
// packages are in refusals/AREA.LANGUAGE.toml, by their English format. Why a
// site could not be read or sent to is in causes/LANGUAGE.toml, by a telling phrase.
package locale

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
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

//go:embed messages/*.toml refusals/*.toml causes/*.toml
var files embed.FS

var (
	matcher = language.NewMatcher([]language.Tag{language.English, language.Hindi})
	strict  = &template.TextParser{Option: "missingkey=error"}
	bundle  = sync.OnceValue(func() *i18n.Bundle {
		b := i18n.NewBundle(language.English)
		b.RegisterUnmarshalFunc("toml", toml.Unmarshal)
		names, _ := fs.Glob(files, "messages/*.toml")
		for _, name := range names {
			if _, err := b.LoadMessageFileFS(files, name); err != nil {
				panic(fmt.Errorf("%s: %w", name, err))
			}
		}
		return b
	})
)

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
}

// T returns a message. Its values follow as pairs of name and value, and one
// named Count also picks the plural form.
func (p Printer) T(key string, pairs ...any) string {
	values := make(map[string]any, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		values[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	text, err := i18n.NewLocalizer(bundle(), string(p.Language)).Localize(&i18n.LocalizeConfig{
		MessageID: key, TemplateData: values, PluralCount: values["Count"], TemplateParser: strict,
	})
	if err != nil && text == "" {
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
