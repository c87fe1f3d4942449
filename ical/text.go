package ical

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
)

const (
	maxTextRunes = 200
	// maxTextBytes is how much of a text value is looked at.
	maxTextBytes = 4096
	bom          = "\uFEFF"
)

// decode returns the body with LF line ends and no NULs. Bytes that are not
// UTF-8 are left for textOf, because a fold may fall inside a character.
func decode(body []byte) (string, error) {
	if len(body) > MaxBytes {
		return "", errTooLarge
	}
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) {
		var err error
		if body, err = utf.UTF16(utf.BigEndian, utf.ExpectBOM).NewDecoder().Bytes(body); err != nil {
			return "", errNotCalendar
		}
	}
	if bytes.IndexByte(body, 0) >= 0 {
		body = bytes.ReplaceAll(body, []byte{0}, nil)
	}
	text := strings.TrimPrefix(withLineFeeds(body), bom)
	switch content := strings.TrimSpace(text); {
	case content == "":
		return "", errEmpty
	case isWebPage(content):
		return "", errWebPage
	}
	return text, nil
}

// withLineFeeds turns CR, CRLF and the CR CR LF of a file converted twice into LF.
func withLineFeeds(body []byte) string {
	var text strings.Builder
	text.Grow(len(body))
	for {
		i := bytes.IndexByte(body, '\r')
		if i < 0 {
			text.Write(body)
			return text.String()
		}
		text.Write(body[:i])
		body = body[i+1:]
		if (len(body) == 0 || body[0] != '\n') && !bytes.HasPrefix(body, []byte("\r\n")) {
			text.WriteByte('\n')
		}
	}
}

// textOf unescapes a text value. One that is not UTF-8 is read as Windows-1252,
// which includes Latin-1.
func textOf(value string) string {
	valid := utf8.ValidString(value)
	value = value[:min(len(value), maxTextBytes)]
	if !valid {
		value, _ = charmap.Windows1252.NewDecoder().String(value) // Every byte decodes.
	}
	if strings.Contains(value, `\`) {
		return ics.FromText(value)
	}
	return value
}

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
		if limit--; limit < 0 {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

// label returns a text value as an entry carries it. It is a copy, so that an
// entry does not keep the whole body alive.
func label(value string) string { return strings.Clone(clip(oneLine(textOf(value)), maxTextRunes)) }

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
