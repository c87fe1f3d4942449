// Package messages is the catalogue of all that nightbook says to people: on pages, in
// alerts, and when it refuses or fails.
//
// A message is a line of AREA.LANGUAGE.toml: a key, and a text/template of its named
// arguments. Every language has every key. A refusal's English is the API's, and
// KEY.page, where there is one, is the plainer English that pages show instead.
package messages

import (
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

//go:embed *.toml
var files embed.FS

var bundle = sync.OnceValue(func() *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	b.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	names, _ := fs.Glob(files, "*.toml")
	for _, name := range names {
		if _, err := b.LoadMessageFileFS(files, name); err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
	}
	return b
})

// cachingParser lets go-i18n parse each message once, which it otherwise forgoes when there are functions.
type cachingParser struct{ *template.TextParser }

func (cachingParser) Cacheable() bool { return true }

var parser = cachingParser{&template.TextParser{
	Option: "missingkey=error",
	Funcs:  map[string]any{"quote": func(value any) string { return strconv.Quote(fmt.Sprint(value)) }},
}}

// Text returns a message in the language with that BCP 47 code. An argument named Count
// also picks the plural form. It reports false for an unknown key or a missing argument.
func Text(languageCode, key string, args map[string]any) (string, bool) {
	text, err := i18n.NewLocalizer(bundle(), languageCode).Localize(&i18n.LocalizeConfig{
		MessageID: key, TemplateData: args, PluralCount: args["Count"], TemplateParser: parser,
	})
	return text, err == nil || text != ""
}

// Args turns pairs of name and value into a message's arguments.
func Args(pairs []any) map[string]any {
	if len(pairs) == 0 {
		return nil
	}
	args := make(map[string]any, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		args[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return args
}
