package locale

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Refusal returns a refusal as a sentence. It leaves out the field's name.
func (p Printer) Refusal(e *refusal.Error) string { return p.Sentence(p.Message(e.Message)) }

// Message returns a message as a page words it.
func (p Printer) Message(m refusal.Message) string {
	if m.IsZero() {
		return ""
	}
	var pairs []any
	for name, arg := range m.Args {
		pairs = append(pairs, name, p.argument(arg))
	}
	if p.Language == English {
		return p.Or(m.Key+".page", m.Key, pairs...)
	}
	return p.T(m.Key, pairs...)
}

func (p Printer) argument(arg any) any {
	switch arg := arg.(type) {
	case night.Night:
		return p.Date(arg)
	case night.Range:
		return p.Stay(arg)
	case night.Set:
		return p.Nights(arg)
	case time.Duration:
		return p.Span(arg)
	case refusal.Message:
		return p.Message(arg)
	}
	return arg
}

// Sentence gives a phrase a capital and a full stop.
func (p Printer) Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	phrase = Capitalised(phrase)
	switch last, _ := utf8.DecodeLastRuneInString(phrase); {
	case strings.ContainsRune(".?!।", last):
		return phrase
	case strings.ContainsFunc(phrase, func(r rune) bool { return unicode.Is(unicode.Devanagari, r) }) && p.Language == Hindi:
		return phrase + "।"
	}
	return phrase + "."
}

// Capitalised gives a phrase a capital.
func Capitalised(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}
