package explain

import (
	"fmt"
	"strings"
	"unicode"
)

// FileType is the media type of [Words.File].
const FileType = "text/plain; charset=utf-8"

// FileName names the file of a timeline.
func (t Timeline) FileName() string { return "timeline-" + t.Case.ID.String() + ".txt" }

// File returns a whole timeline as plain text, which any phone opens and no program runs. Only a line's
// time begins at the margin, and what people wrote is marked as quoted, so no note can pass for a line.
func (w Words) File(t Timeline) string {
	s := w.Story(t)
	var file strings.Builder
	// Without the mark, some viewers take Hindi and the rupee sign for another encoding.
	fmt.Fprintf(&file, "\uFEFF%s\n\n", oneLine(s.Title))
	for _, f := range s.Heading {
		fmt.Fprintf(&file, "%s: %s\n", f.Label, oneLine(f.Value))
	}
	fmt.Fprintf(&file, "\n%s\n", w.T("timeline.about"))
	for _, line := range s.Lines {
		head := []string{line.When}
		if line.Who != "" {
			head = append(head, line.Who)
		}
		if line.Internal {
			head = append(head, w.T("timeline.internal"))
		}
		fmt.Fprintf(&file, "\n%s\n", oneLine(strings.Join(head, " · ")))
		if line.Text != "" {
			fmt.Fprintf(&file, "    %s\n", oneLine(line.Text))
		}
		for quoted := range strings.FieldsFuncSeq(line.Quote, breaksLine) {
			fmt.Fprintf(&file, "    > %s\n", oneLine(quoted))
		}
		if line.Copied != "" {
			fmt.Fprintf(&file, "    (%s)\n", line.Copied)
		}
	}
	fmt.Fprintf(&file, "\n%s\n", w.T("timeline.end", "Count", len(s.Lines)))
	return strings.ReplaceAll(file.String(), "\u00a0", " ") // So that a date can be searched for.
}

func breaksLine(r rune) bool { return strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r) }

// oneLine makes a space of whatever would break a line, steer a terminal or reorder the text.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if breaksLine(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}
