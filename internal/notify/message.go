package notify

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"nightbook/internal/locale"
	"nightbook/master/night"
)

// maxListed is how many things a message names. It counts the rest.
const maxListed = 20

// testMessage is the type of a message that somebody asked for.
const testMessage = "test"

// message is what is queued, and a webhook's data. It holds no guest's details
// beyond those in an alert's own words.
type message struct {
	Type    string `json:"type"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Link    string `json:"link"` // To the page that it is about. The text ends with it too.
	Urgent  bool   `json:"urgent"`
	Site    string `json:"site,omitempty"`
	Count   int    `json:"count" doc:"How many cases, alerts or stays it is about."`
	Items   []item `json:"items,omitempty" doc:"The first 20 of them."`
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

func (it item) line(p locale.Printer) string {
	if it.Nights.Empty() {
		return it.place()
	}
	return p.T("message.nights", "Place", it.place(), "Count", it.Nights.Len(), "Nights", p.Nights(it.Nights))
}

// inEachLanguage writes a message for every reader. A query picks each destination's own.
func inEachLanguage(now time.Time, write func(locale.Printer) message) map[locale.Language]message {
	all := map[locale.Language]message{}
	for _, l := range locale.Languages {
		all[l] = write(locale.Printer{Language: l, Now: now})
	}
	return all
}

// compose writes a message on one or more entries. Words that several share are said once.
func compose(p locale.Printer, event, title string, entries []entry, link string) message {
	m := message{Type: event, Subject: title, Link: link, Count: len(entries)}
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
		if line := e.item.line(p); line != "" {
			lines[e.words] += "\n- " + line
		}
	}
	for i, words := range order {
		order[i] = words + lines[words]
	}
	if more := len(entries) - maxListed; more > 0 {
		order = append(order, p.T("message.more", "Count", more))
	}
	m.Text = strings.TrimSpace(strings.Join(append(order, link), "\n\n")) + "\n"
	return m
}

// headerText makes text one line that no reader will decode as something else.
func headerText(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.ReplaceAll(strings.Join(words, " "), "=?", "= ?")
}
