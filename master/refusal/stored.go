package refusal

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"

	"nightbook/master/night"
)

// stored is a [Message] in a text column: {"key": "poll.site_error", "args": {"Status": "503"}}.
// An argument is a string, a [storedNight], a [night.Range] or another stored message. The zero Message is
// the empty string, and [Verbatim] text is stored as it is, unless it begins like JSON.
type stored struct {
	Key  string                     `json:"key"`
	Args map[string]json.RawMessage `json:"args,omitempty"`
}

// storedNight tells a date from text that looks like one.
type storedNight struct {
	Date string `json:"date"`
}

// Value lets a Message be written to a text column. Arguments other than dates, ranges
// and messages are kept as English writes them.
func (m Message) Value() (driver.Value, error) {
	if text, ok := m.Args["Text"].(string); m.IsZero() || m.Key == verbatimKey && ok && !strings.HasPrefix(text, "{") {
		return text, nil
	}
	encoded, err := m.encode()
	return string(encoded), err
}

func (m Message) encode() ([]byte, error) {
	s := stored{m.Key, map[string]json.RawMessage{}}
	for name, arg := range m.Args {
		encoded, err := encodeArg(arg)
		if err != nil {
			return nil, err
		}
		s.Args[name] = encoded
	}
	return json.Marshal(s)
}

func encodeArg(arg any) ([]byte, error) {
	switch arg := arg.(type) {
	case Message:
		return arg.encode()
	case night.Night:
		return json.Marshal(storedNight{arg.String()})
	case night.Range:
		return json.Marshal(arg)
	}
	return json.Marshal(fmt.Sprint(inEnglish(arg)))
}

// Scan reads a Message from a text column.
func (m *Message) Scan(src any) error {
	text, ok := src.(string)
	if !ok && src != nil {
		return fmt.Errorf("a message cannot be read from %T", src)
	}
	*m = FromStored(text)
	return nil
}

// FromStored returns the Message that a text column holds. What is no stored message is [Verbatim].
func FromStored(text string) Message {
	if !strings.HasPrefix(text, "{") {
		return Verbatim(text)
	}
	if m, ok := decode([]byte(text)); ok {
		return m
	}
	return Verbatim(text)
}

func decode(encoded []byte) (Message, bool) {
	var s stored
	if json.Unmarshal(encoded, &s) != nil || s.Key == "" {
		return Message{}, false
	}
	var pairs []any
	for name, arg := range s.Args {
		pairs = append(pairs, name, decodeArg(arg))
	}
	return NewMessage(s.Key, pairs...), true
}

func decodeArg(encoded []byte) any {
	var text string
	if json.Unmarshal(encoded, &text) == nil {
		return text
	}
	if m, ok := decode(encoded); ok {
		return m
	}
	var dates night.Range
	if json.Unmarshal(encoded, &dates) == nil && !dates.Empty() {
		return dates
	}
	var day storedNight
	if json.Unmarshal(encoded, &day) != nil {
		return ""
	}
	if n, err := night.Parse(day.Date); err == nil {
		return n
	}
	return ""
}
