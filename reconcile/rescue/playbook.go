package rescue

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Playbook is what one site expects after a double booking.
type Playbook struct {
	Wording // In English.

	// Translations has the same in other languages, by their codes.
	Translations map[string]Wording `toml:"in"`
	// MayRelocate says that the site lets a host move its guest to another property.
	MayRelocate bool      `toml:"may_relocate"`
	Penalties   []Penalty `toml:"penalties"` // The nearest first.
}

// Wording is the part of a playbook that people read.
type Wording struct {
	AsOf    string   `toml:"as_of"`
	Source  string   `toml:"source"`
	Steps   []string `toml:"steps"`
	WhoPays string   `toml:"who_pays"`
}

// In returns the playbook in a language, with English for whatever has not been translated.
func (p Playbook) In(language string) Wording {
	w := p.Translations[language]
	if len(w.Steps) == 0 {
		w.Steps = p.Steps
	}
	return Wording{cmp.Or(w.AsOf, p.AsOf), cmp.Or(w.Source, p.Source), w.Steps, cmp.Or(w.WhoPays, p.WhoPays)}
}

// Penalty is a site's charge for a cancellation by the host.
type Penalty struct {
	WithinHours int `toml:"within_hours"` // Of arrival; zero is any time.
	Percent     int `toml:"percent"`
}

// percent returns the likely penalty with that long to go, if it is known.
func (p Playbook) percent(untilArrival time.Duration) *int {
	for _, tier := range p.Penalties {
		if tier.WithinHours == 0 || untilArrival <= time.Duration(tier.WithinHours)*time.Hour {
			return &tier.Percent
		}
	}
	return nil
}

// Playbooks are the playbooks by site id. The one named "other" serves the rest.
type Playbooks map[string]Playbook

// ParsePlaybooks reads TOML documents. A later one's entries replace an earlier one's.
func ParsePlaybooks(documents ...[]byte) (Playbooks, error) {
	all := Playbooks{}
	for _, document := range documents {
		var some Playbooks
		err := toml.NewDecoder(bytes.NewReader(document)).DisallowUnknownFields().Decode(&some)
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			return nil, fmt.Errorf("playbooks: unknown key:\n%s", unknown.String())
		} else if err != nil {
			return nil, fmt.Errorf("playbooks: %w", err)
		}
		maps.Copy(all, some)
	}
	return all, nil
}

func (p Playbooks) of(site string) Playbook {
	if book, ok := p[site]; ok {
		return book
	}
	return p["other"]
}
