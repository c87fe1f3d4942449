package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// status is what a row's Status cell means. It is empty if that is not known.
type status string

const (
	coming    status = "coming"
	pending   status = "pending" // The guest may not come, and the nights are closed all the same.
	cancelled status = "cancelled"
	enquiry   status = "enquiry"
	blocked   status = "block"
)

var allStatuses = []status{coming, pending, cancelled, enquiry, blocked}

// vocabulary gives the meanings of the words in a column.
type vocabulary[M ~string] []phrase[M]

type phrase[M ~string] struct {
	pattern *regexp.Regexp
	meaning M
}

func compileVocabulary[M ~string](key string, patterns map[M][]string, meanings []M) (v vocabulary[M], _ error) {
	for _, meaning := range slices.Sorted(maps.Keys(patterns)) {
		if !slices.Contains(meanings, meaning) {
			return nil, fmt.Errorf("%s.%s is not one of %q", key, meaning, meanings)
		}
		for _, text := range patterns[meaning] {
			// Compiled alone first, so that the error shows only what was written.
			_, alone := regexp.Compile(text)
			pattern, err := regexp.Compile(`^(?i:` + norm.NFKC.String(text) + `)$`)
			if err := cmp.Or(alone, err); err != nil {
				return nil, fmt.Errorf("%s.%s: %w", key, meaning, err)
			}
			v = append(v, phrase[M]{pattern, meaning})
		}
	}
	return v, nil
}

// meaning returns "" for a cell that has no meaning, or two.
func (v vocabulary[M]) meaning(cell string) (found M) {
	text := plainWords(cell)
	for _, p := range v {
		if !p.pattern.MatchString(text) {
			continue
		}
		if found != "" && found != p.meaning {
			return ""
		}
		found = p.meaning
	}
	return found
}

// plainWords drops case and punctuation, but not the doubt in "Cancelled?".
func plainWords(cell string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFKC.String(cell)), func(r rune) bool {
		return r != '?' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	}), " ")
}

// status reads a row's status by its layout's words, then by those of every file, and then by the person's answer.
func (p *Plan) status(r *row) status {
	cell := r.value("status")
	if cell == "" {
		return coming
	}
	meaning, seen := r.sheet.statuses[cell]
	if !seen {
		if l := r.sheet.layout; l != nil {
			meaning = l.statuses.meaning(cell)
		}
		meaning = cmp.Or(meaning, p.layouts.statuses.meaning(cell), p.answeredStatus(cell))
		r.sheet.statuses[cell] = meaning
	}
	return meaning
}

func statusQuestion(cell string) Question {
	return Question{Kind: AsksStatus, Subject: cell, Cell: cell, Choices: []Choice{{Value: string(coming)}, {Value: string(cancelled)}}}
}

func (p *Plan) answeredStatus(cell string) status {
	chosen, _ := p.answer(statusQuestion(cell))
	return status(chosen.Value)
}

// settleStatus asks about a status that has no meaning and notes a doubtful one, unless the stay is over.
func (p *Plan) settleStatus(r *row, meaning status, b Booking) {
	if p.isPast(b) && !b.Downloaded && b.details["group"].text == "" {
		return
	}
	switch meaning {
	case "":
		p.ask(r.Place, statusQuestion(r.value("status")))
	case pending:
		p.Report.Note(r.Place, "status", "import.note.pending", "Cell", r.value("status"))
	}
}
