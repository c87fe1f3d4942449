package locale

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"nightbook/master"
	"nightbook/master/night"
)

// refusals maps English formats to each language's. English itself has an entry
// only where the API's wording would puzzle a host.
var refusals = byEnglish("refusals/*.")

// byEnglish loads, when first asked, each language's files that begin with the pattern.
func byEnglish(pattern string) func() map[Language]map[string]string {
	return sync.OnceValue(func() map[Language]map[string]string {
		all := map[Language]map[string]string{}
		for _, l := range Languages {
			wordings := map[string]string{}
			names, _ := fs.Glob(files, pattern+string(l)+".toml")
			for _, name := range names {
				text, _ := files.ReadFile(name)
				if err := toml.Unmarshal(text, &wordings); err != nil {
					panic(fmt.Errorf("%s: %w", name, err))
				}
			}
			all[l] = wordings
		}
		return all
	})
}

// Refusal returns a refusal as a sentence. It leaves out the field's name.
func (p Printer) Refusal(e *master.Error) string {
	format, known := refusals()[p.Language][e.Message] // It may be another package's words, passed on whole.
	if !known {
		format, known = refusals()[p.Language][e.Format]
	}
	switch {
	case e.Format == "" && !known:
		return p.Sentence(e.Message)
	case !known:
		format = e.Format
	}
	args := make([]any, len(e.Args))
	for i, arg := range e.Args {
		switch arg := arg.(type) {
		case night.Night:
			args[i] = p.Date(arg)
		case night.Range:
			args[i] = p.Stay(arg)
		case interface{ Nights() night.Set }:
			args[i] = p.Nights(arg.Nights())
		case time.Duration:
			args[i] = p.Span(arg)
		case error:
			args[i] = p.Cause(arg.Error())
		default:
			args[i] = arg
		}
	}
	// A translation may leave values out, which fmt would remark on.
	text, _, _ := strings.Cut(fmt.Sprintf(format, args...), "%!(EXTRA ")
	return p.Sentence(text)
}

// Sentence gives a phrase a capital and a full stop.
func (p Printer) Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	phrase = string(unicode.ToUpper(first)) + phrase[size:]
	switch last, _ := utf8.DecodeLastRuneInString(phrase); {
	case strings.ContainsRune(".?!।", last):
		return phrase
	case strings.ContainsFunc(phrase, func(r rune) bool { return unicode.Is(unicode.Devanagari, r) }) && p.Language == Hindi:
		return phrase + "।"
	}
	return phrase + "."
}
