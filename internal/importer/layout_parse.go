package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nightbook/ical"
	"nightbook/internal/locale"
)

// layoutTable is one [layouts.<id>] table.
type layoutTable struct {
	Site               string                     `toml:"site"`
	Name               map[locale.Language]string `toml:"name"`
	Where              map[locale.Language]string `toml:"where"`
	Signs              []string                   `toml:"signs"`
	Unused             []string                   `toml:"unused"`
	UsualDates         DateOrder                  `toml:"usual_dates"`
	PhonesHaveCountry  bool                       `toml:"phones_have_country"`
	OnePropertyAFile   bool                       `toml:"one_property_a_file"`
	MonthlyInstalments bool                       `toml:"monthly_instalments"`
	FeeStatuses        []string                   `toml:"fee_statuses"`
	Columns            map[string][]string        `toml:"columns"`
	Statuses           map[status][]string        `toml:"statuses"`
	Types              map[lineType][]string      `toml:"types"`
}

// layoutFields gives the field that each key of a layout's columns stands for.
var layoutFields = map[string]string{
	"reference": "reference", "status": "status", "type": "type", "listing": "room", "rooms": "units",
	"check_in": "check_in", "check_out": "check_out", "nights": "nights", "other_date": "other_date",
	"name": "guest.name", "booker": "booker", "phone": "guest.phone", "email": "guest.email", "note": "note",
	"party": "guest.party", "adults": "adults", "children": "children",
	"currency": "currency", "total": "total", "payout": "payout", "commission": "commission",
}

// ParseLayouts reads layouts from TOML documents. A later document adds layouts and statuses,
// and wholly replaces a layout with the same id. An error names the layout and key.
func ParseLayouts(sites *ical.Sites, documents ...[]byte) (Layouts, error) {
	var ls Layouts
	for _, document := range documents {
		var file struct {
			Statuses map[status][]string    `toml:"statuses"`
			Layouts  map[string]layoutTable `toml:"layouts"`
		}
		decoder := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(document, []byte("\ufeff"))))
		if err := decoder.DisallowUnknownFields().Decode(&file); err != nil {
			return Layouts{}, explainTOML(err)
		}
		statuses, err := compileVocabulary("statuses", file.Statuses, allStatuses)
		if err != nil {
			return Layouts{}, err
		}
		ls.statuses = append(ls.statuses, statuses...)
		for _, id := range slices.Sorted(maps.Keys(file.Layouts)) {
			l, err := file.Layouts[id].compile(id, sites)
			if err != nil {
				return Layouts{}, fmt.Errorf("layout %q: %w", id, err)
			}
			ls.All = append(slices.DeleteFunc(ls.All, func(old *Layout) bool { return old.ID == id }), l)
		}
	}
	return ls, nil
}

func explainTOML(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("layouts, line %d: unknown key %s", line, strings.Join(strict.Errors[0].Key(), "."))
	}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		return fmt.Errorf("layouts, line %d: %w", line, err)
	}
	return fmt.Errorf("layouts: %w", err)
}

func (t layoutTable) compile(id string, sites *ical.Sites) (*Layout, error) {
	l := &Layout{
		ID: id, Site: t.Site, name: t.Name, where: t.Where, columns: map[string][]string{}, known: map[string]bool{}, usualDates: t.UsualDates,
		phonesHaveCountry: t.PhonesHaveCountry, onePropertyAFile: t.OnePropertyAFile, monthlyInstalments: t.MonthlyInstalments,
	}
	var statusesErr, feesErr, typesErr error
	l.statuses, statusesErr = compileVocabulary("statuses", t.Statuses, allStatuses)
	l.feeStatuses, feesErr = compileVocabulary("fee_statuses", map[status][]string{cancelled: t.FeeStatuses}, allStatuses)
	l.types, typesErr = compileVocabulary("types", t.Types, allLineTypes)
	for key, headings := range t.Columns {
		l.columns[layoutFields[key]] = headings
	}
	for _, sign := range t.Signs {
		l.signs = append(l.signs, headingKey(sign))
	}
	for _, heading := range slices.Concat(append(slices.Collect(maps.Values(t.Columns)), t.Signs, t.Unused)...) {
		l.known[headingKey(heading)] = true
	}
	return l, errors.Join(statusesErr, feesErr, typesErr, t.check(sites))
}

func (t layoutTable) check(sites *ical.Sites) error {
	var errs []error
	check := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	has := func(key string) bool { return len(t.Columns[key]) > 0 }
	_, profiled := sites.Get(t.Site)
	check(profiled, "site: %q is not the id of a site profile", t.Site)
	check(t.Name[locale.English] != "", "name.en is missing")
	check(slices.Contains([]DateOrder{"", DayFirst, MonthFirst}, t.UsualDates), "usual_dates: %q is not day-first or month-first", t.UsualDates)
	check(len(t.Signs) >= signsNeeded, "signs needs %d headings or more", signsNeeded)
	for _, sign := range t.Signs {
		check(bookingColumns.field(sign) == "", "signs: %q is a heading of hosts' own sheets too", sign)
	}
	check(has("reference"), "columns.reference is missing")
	check(has("check_in"), "columns.check_in is missing")
	check(has("check_out") || has("nights"), "columns needs check_out or nights")
	check(has("type") == (len(t.Types[stayLine]) > 0), "columns.type and types.stay go together")
	check(has("type") || !t.MonthlyInstalments, "monthly_instalments needs columns.type")
	under := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(t.Columns)) {
		check(layoutFields[key] != "", "columns.%s is not one of %s", key, strings.Join(slices.Sorted(maps.Keys(layoutFields)), ", "))
		for _, heading := range t.Columns[key] {
			first := cmp.Or(under[headingKey(heading)], key)
			check(fold(heading) != "", "columns.%s: %q has no letter or digit", key, heading)
			check(first == key, "columns.%s: %q is under columns.%s too", key, heading, first)
			under[headingKey(heading)] = first
		}
	}
	return errors.Join(errs...)
}
