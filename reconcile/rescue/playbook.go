package rescue

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Playbook is what one site expects after a double booking.
type Playbook struct {
	Wording // In English.

	// MayRelocate says that the site lets a host move its guest to another property.
	MayRelocate bool

	translations map[string]Wording // By language code.
	penalties    []penalty          // The nearest first.
}

// playbookTable is a playbook as it is written.
type playbookTable struct {
	Wording

	MayRelocate  bool               `toml:"may_relocate"`
	Translations map[string]Wording `toml:"in"`
	Penalties    []penalty          `toml:"penalties"`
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
	w := p.translations[language]
	if len(w.Steps) == 0 {
		w.Steps = p.Steps
	}
	return Wording{cmp.Or(w.AsOf, p.AsOf), cmp.Or(w.Source, p.Source), w.Steps, cmp.Or(w.WhoPays, p.WhoPays)}
}

// penalty is a site's charge for a cancellation by the host.
type penalty struct {
	WithinHours int `toml:"within_hours"` // Of arrival; zero is any time.
	Percent     int `toml:"percent"`
}

// percent returns the likely penalty with that long to go, if it is known.
func (p Playbook) percent(untilArrival time.Duration) *int {
	for _, tier := range p.penalties {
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
		var some map[string]playbookTable
		err := toml.NewDecoder(bytes.NewReader(document)).DisallowUnknownFields().Decode(&some)
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			return nil, fmt.Errorf("playbooks: unknown key:\n%s", unknown.String())
		} else if err != nil {
			return nil, fmt.Errorf("playbooks: %w", err)
		}
		for site, t := range some {
			all[site] = Playbook{t.Wording, t.MayRelocate, t.Translations, t.Penalties}
		}
	}
	return all, nil
}

func (p Playbooks) of(site string) Playbook {
	if book, ok := p[site]; ok {
		return book
	}
	return p["other"]
}
