package ical

import "strings"

// scanner yields the unfolded lines of a text.
type scanner struct {
	rest string
	read int // Physical lines consumed.

	// A BEGIN or END line is never folded, so its surroundings show how the
	// file was saved: with lines indented, or padded with trailing spaces.
	indented, padded bool

	// foldedEnd is the last line that continued another but looked like an
	// event's end. The repairer resets it.
	foldedEnd int
}

// next returns the next line that is not blank, and the number of its start.
func (s *scanner) next() (line string, number int, ok bool) {
	for strings.TrimSpace(line) == "" {
		if s.rest == "" {
			return "", s.read, false
		}
		if c := s.rest[0]; isSpace(c) || c == bom[0] {
			s.rest = strings.TrimLeft(s.rest, " \t"+bom)
		}
		// Files joined end to end may have no line break between them.
		if hasPrefixFold(s.rest, endCalendar) {
			s.rest = s.rest[len(endCalendar):]
			return endCalendar, s.read + 1, true
		}
		line = s.physical()
	}
	number = s.read
	if isBoundary(line) {
		s.padded = s.padded || isSpace(line[len(line)-1])
		s.indented = s.indented || s.rest != "" && isSpace(s.rest[0]) && startsProperty(s.rest)
		return line, number, true
	}
	if !s.continues() {
		return line, number, true
	}
	var whole strings.Builder
	whole.Grow(2 * len(line))
	whole.WriteString(s.unpadded(line))
	for s.continues() {
		part := s.unpadded(s.physical()[1:])
		if s.indented {
			part = strings.TrimLeft(part, " \t")
		}
		if hasPrefixFold(strings.TrimLeft(part, " \t"), dtEnd) {
			s.foldedEnd = s.read
		}
		whole.WriteString(part)
	}
	return whole.String(), number, true
}

func (s *scanner) physical() (line string) {
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	s.read++
	return line
}

// continues skips empty lines, and reports whether the next one is a fold.
func (s *scanner) continues() bool {
	for strings.HasPrefix(s.rest, "\n") {
		s.physical()
	}
	return s.rest != "" && isSpace(s.rest[0]) && (!s.indented || !startsProperty(s.rest))
}

func (s *scanner) unpadded(line string) string {
	if s.padded {
		return strings.TrimRight(line, " \t")
	}
	return line
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// isBoundary reports whether line begins or ends a component.
func isBoundary(line string) bool {
	if !hasPrefixFold(line, begin) && !hasPrefixFold(line, end) {
		return false
	}
	l, _ := split(line)
	return l.isBoundary()
}

// startsProperty reports whether text, less its indentation, opens with a name
// and then a colon or semicolon.
func startsProperty(text string) bool {
	text = strings.TrimLeft(text, " \t")
	n := nameLength(text)
	return n > 0 && n < len(text) && (text[n] == ':' || text[n] == ';')
}

func nameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' {
			return i
		}
	}
	return len(text)
}
