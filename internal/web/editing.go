package web

import (
	"encoding/json"
	"slices"
	"strings"
)

// shownPrefix names the hidden companion of a field, which holds the value that its page showed.
const shownPrefix = "shown."

// editing is [renderer.action] for a form that edits something which others can change too.
func (d *renderer) editing(parts ...any) string {
	path := d.action(parts...)
	d.edits = true
	return path
}

// comparableText returns a field's values in one form, whatever their order and line ends.
func comparableText(values []string) string {
	plain := []string{}
	for _, value := range values {
		value = strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
		if value != "" {
			plain = append(plain, value)
		}
	}
	slices.Sort(plain)
	text, _ := json.Marshal(plain)
	return string(text)
}

// mergeEdit brings a form from an older view up to date, by what show draws now. A field that
// its sender left alone takes its present value. One that somebody else has changed too is a
// mistake, which sending the form again overrules.
func (v *visit) mergeEdit(show handler) error {
	if !v.isEdit() {
		return nil
	}
	now := *v
	now.present = map[string]*field{}
	if err := show(&now); err != nil {
		return err
	}
	for name, f := range now.present {
		shown, typed, present := v.typed.Get(shownPrefix+name), comparableText(v.typed[name]), comparableText(f.presentValues)
		switch {
		case typed == shown, shown == "" && !v.typed.Has(name):
			v.typed[name] = f.presentValues
			v.untouched = append(v.untouched, name)
		case shown != "" && present != shown && present != typed:
			_ = v.mistake(name, v.changedMeanwhile(f))
		}
		v.typed.Set(shownPrefix+name, present)
	}
	return v.valid()
}

func (f *form) isEdit() bool {
	for name := range f.typed {
		if strings.HasPrefix(name, shownPrefix) {
			return true
		}
	}
	return false
}

// setIfEdited stores a field's value if its sender changed it. Used under a lock, it leaves
// no moment in which another's change could be lost, however long the action has waited for a site.
func setIfEdited[T any](v *visit, name string, dest *T, value T) {
	if v.typed.Has(name) && !slices.Contains(v.untouched, name) {
		*dest = value
	}
}

func (v *visit) changedMeanwhile(f *field) string {
	words := slices.Clone(f.presentValues)
	for i, value := range words {
		if j := slices.IndexFunc(f.Choices, func(c choice) bool { return c.Value == value }); j >= 0 {
			words[i] = f.Choices[j].Label
		} else if n, isDate := parseNight(value); isDate {
			words[i] = v.Date(n)
		}
	}
	if len(words) == 0 {
		return v.T("form.cleared_meanwhile")
	}
	return v.T("form.changed_meanwhile", "Value", v.List(words))
}
