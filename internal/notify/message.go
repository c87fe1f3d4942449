package notify

import (
	"fmt"
	"strings"
	"unicode"

	"nightbook/master/night"
)

// A message names this many things, and this many runs of nights for each. It
// counts the rest.
const maxListed, maxRuns = 20, 5

// message is what is queued, and a webhook's data. It holds no guest's details
// beyond those in an alert's own words.
type message struct {
	Type    string `json:"type"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Urgent  bool   `json:"urgent"`
	Site    string `json:"site,omitempty"`
	Count   int    `json:"count"`
	Items   []item `json:"items,omitempty"`
}

// item is an alert, a case or a stay.
type item struct {
	ID           string    `json:"id"`
	Property     string    `json:"property,omitempty"`
	PropertyName string    `json:"property_name,omitempty"`
	RoomName     string    `json:"room_name,omitempty"`
	Nights       night.Set `json:"-"`
}

// entry is an item with what is to be said of it.
type entry struct {
	item  item
	words string
}

func (it item) place() string {
	if it.RoomName == "" {
		return it.PropertyName
	}
	return it.PropertyName + ", " + it.RoomName
}

func (it item) line() string {
	if it.Nights.Empty() {
		return it.place()
	}
	runs := it.Nights.Runs()
	line := it.place() + ": " + night.SetOf(runs[:min(len(runs), maxRuns)]...).String()
	if more := len(runs) - maxRuns; more > 0 {
		line += fmt.Sprintf(", and %d more", more)
	}
	return line
}

// compose writes a message on one or more entries. Words that several share are said once.
func compose(event, title string, entries []entry) message {
	m := message{Type: event, Subject: title, Count: len(entries)}
	if len(entries) > 1 {
		m.Subject += fmt.Sprintf(" (%d)", len(entries))
	} else if place := entries[0].item.place(); place != "" {
		m.Subject += ": " + place
	}
	m.Subject = headerText(m.Subject)

	var order []string
	lines := map[string]string{}
	for _, e := range entries[:min(len(entries), maxListed)] {
		m.Items = append(m.Items, e.item)
		if _, seen := lines[e.words]; !seen {
			order, lines[e.words] = append(order, e.words), ""
		}
		if line := e.item.line(); line != "" {
			lines[e.words] += "\n- " + line
		}
	}
	for i, words := range order {
		order[i] = words + lines[words]
	}
	if more := len(entries) - maxListed; more > 0 {
		order = append(order, fmt.Sprintf("And %d more.", more))
	}
	m.Text = strings.TrimSpace(strings.Join(order, "\n\n")) + "\n"
	return m
}

// headerText makes text one line that no reader will decode as something else.
func headerText(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.ReplaceAll(strings.Join(words, " "), "=?", "= ?")
}
