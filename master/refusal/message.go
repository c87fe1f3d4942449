package refusal

import (
	"errors"
	"fmt"
	"strings"

	"nightbook/configs/messages"
	"nightbook/master/night"
)

// Message is something to tell a person, before it is put into their language.
// The zero Message says nothing. It can be stored in a text column, and returned
// as the error that says why a site could not be read or sent to.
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

const verbatimKey = "verbatim"

// Verbatim returns a message that is the same in every language: a name, an id, or somebody else's words.
func Verbatim(text string) Message {
	if text == "" {
		return Message{}
	}
	return NewMessage(verbatimKey, "Text", text)
}

// MessageOf returns the [Message] in err's chain, or else err's text as [Verbatim].
func MessageOf(err error) Message {
	if m, ok := errors.AsType[Message](err); ok {
		return m
	}
	return Verbatim(err.Error())
}

// IsZero reports whether there is nothing to say.
func (m Message) IsZero() bool { return m.Key == "" }

// Is reports whether target is a Message with the same key, whatever its arguments.
func (m Message) Is(target error) bool {
	other, ok := target.(Message)
	return ok && other.Key == m.Key
}

func (m Message) Error() string { return m.String() }

// String returns the message in English, as the API and the logs give it.
func (m Message) String() string {
	if m.IsZero() {
		return ""
	}
	args := make(map[string]any, len(m.Args))
	for name, arg := range m.Args {
		args[name] = inEnglish(arg)
	}
	text, ok := messages.Text("en", m.Key, args)
	if !ok { // A newer release may have stored it.
		return fmt.Sprint(m.Key, " ", args)
	}
	return text
}

// inEnglish lists a set's first nights by date. Any other argument prints itself.
func inEnglish(arg any) any {
	nights, ok := arg.(night.Set)
	if !ok {
		return arg
	}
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
