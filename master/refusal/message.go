package refusal

import (
	"fmt"
	"strings"

	"nightbook/configs/messages"
	"nightbook/master/night"
)

// Message is something to tell a person, before it is put into their language.
// The zero Message says nothing.
type Message struct {
	Key  string
	Args map[string]any
}

// NewMessage returns the catalogue's message with that key. Its arguments follow as
// pairs of name and value. Pass nights, ranges, sets of nights, durations and other
// messages as they are, so that each language can write them in its own way.
func NewMessage(key string, pairs ...any) Message {
	return Message{key, messages.Args(pairs)}
}

// String returns the message in English, as the API and the logs give it.
func (m Message) String() string {
	if m.Key == "" {
		return ""
	}
	args := make(map[string]any, len(m.Args))
	for name, arg := range m.Args {
		if nights, ok := arg.(night.Set); ok {
			arg = listNights(nights)
		}
		args[name] = arg
	}
	text, ok := messages.Text("en", m.Key, args)
	if !ok { // A newer release may have stored it.
		return fmt.Sprint(m.Key, " ", args)
	}
	return text
}

func listNights(nights night.Set) string {
	const shown = 7
	var names []string
	for n := range nights.All() {
		if len(names) == shown {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), nights.Len()-shown)
		}
		names = append(names, n.String())
	}
	return strings.Join(names, ", ")
}
