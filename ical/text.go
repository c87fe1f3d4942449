package ical

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"nightbook/internal/infra/charset"
)

const (
	maxTextRunes = 200
	// maxTextBytes is how much of a text value is looked at.
	maxTextBytes = 4096
	bom          = "\uFEFF"
)

// textOf returns the body with LF line ends and no NULs. Unless it has a
// byte-order mark, its lines have yet to be decoded.
func textOf(body []byte) (string, error) {
	if len(body) > MaxBytes {
		return "", errTooLarge
	}
	text := strings.ReplaceAll(charset.DecodeMarked(string(body)), "\x00", "")
	text = strings.TrimPrefix(lineEnds.Replace(text), bom)
	switch content := strings.TrimSpace(text); {
	case content == "":
		return "", errEmpty
	case isWebPage(content):
		return "", errWebPage
	}
	return text, nil
}

// lineEnds includes the CR CR LF of a file that was converted twice.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// clipBytes returns as much of a value as is read.
func clipBytes(value string) string { return value[:min(len(value), maxTextBytes)] }

// oneLine makes text safe to store, show and write: valid UTF-8 on one line,
// with no control characters and none that reverse the text around it.
func oneLine(text string) string {
	if isPlain(text) {
		return strings.TrimSpace(text)
	}
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return ' '
		case unicode.IsControl(c), unicode.Is(unicode.Bidi_Control, c), c == '\uFEFF':
			return -1
		}
		return c
	}, text))
}

// isPlain reports whether text is all printable ASCII, as nearly every value is.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// clip returns at most the first limit runes of text.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		limit--
		if limit < 0 {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

// label returns a text value as an entry carries it. It is a copy, so that an
// entry does not keep the whole body alive.
func label(value string) string { return strings.Clone(clip(oneLine(value), maxTextRunes)) }

// boundedUID shortens a long UID and adds its digest, so that two which differ
// only near the end stay different.
func boundedUID(uid string) string {
	if clip(uid, maxTextRunes) == uid {
		return strings.Clone(uid)
	}
	sum := sha256.Sum256([]byte(uid))
	return fmt.Sprintf("%s~%x", clip(uid, maxTextRunes-17), sum[:8])
}

// quote returns the start of a value, for a warning.
func quote(value string) string {
	const limit = 32
	return strconv.Quote(clip(oneLine(value[:min(len(value), limit*utf8.UTFMax)]), limit))
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
