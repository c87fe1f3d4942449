package web

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html/template"
	"net/http"
	"reflect"
	"slices"
	"strconv"
)

// onceField holds the key that makes a form act one time.
const onceField = "once"

// field is a control of a form, for the templates in parts/fields.html.
type field struct {
	ID, Name, Label    string
	Value              string
	Values             []string // All of them, for a group of checkboxes.
	Hint, Problem      string
	Type, Mode, Fill   string // The type, inputmode and autocomplete attributes.
	Prefix             string // Such as a currency's sign.
	Required, Optional bool
	Choices            []choice
	// Shown is set in a form that edits; see [visit.mergeEdit].
	Shown         string
	presentValues []string
}

// choice is an option of a select, or one of a group of radio buttons or checkboxes.
type choice struct{ Value, Label, Hint string }

// Has reports whether a choice is selected.
func (f *field) Has(c choice) bool { return slices.Contains(f.Values, c.Value) }

// renderer follows a page's forms while its template runs.
type renderer struct {
	*visit

	frame  *frame
	form   string          // The path of the form being drawn.
	ids    map[string]bool // Those of the fields so far.
	resent bool            // The form being drawn is the one that was refused.
	edits  bool            // It began with [renderer.editing].
	placed map[string]bool // The fields whose problems have been shown beside them.
}

func (v *visit) newRenderer(f *frame) *renderer {
	return &renderer{visit: v, frame: f, ids: map[string]bool{}, placed: map[string]bool{}}
}

// action begins a form, and returns its path.
func (d *renderer) action(parts ...any) string {
	path := joined(parts...)
	d.form, d.resent, d.edits = path, d.posted(path), false
	return path
}

// posted reports whether the form with that path has just been sent.
func (d *renderer) posted(parts ...any) bool {
	return d.r.Method == http.MethodPost && d.r.URL.Path == joined(parts...)
}

func joined(parts ...any) (path string) {
	for _, part := range parts {
		path += fmt.Sprint(part)
	}
	return path
}

// field describes a control that starts with the value, unless it is being drawn
// again with what was typed. A zero value shows as empty.
func (d *renderer) field(name, label string, value any) *field {
	f := &field{ID: d.fieldID(name), Name: name, Label: label, Type: "text", Values: texts(reflect.ValueOf(value))}
	if d.edits {
		f.Shown, f.presentValues = comparableText(f.Values), f.Values
	}
	if d.edits && d.resent {
		f.Shown = cmp.Or(d.typed.Get(shownPrefix+name), f.Shown)
	}
	if d.edits && d.resent && d.present != nil {
		d.present[name] = f
	}
	if d.resent {
		f.Values = d.typed[name]
		for _, p := range d.problems {
			// The API's ranges end at "to", where a host names the last night.
			if f.Problem == "" && (p.field == name || p.field == "to" && name == "last") {
				f.Problem, d.placed[p.field] = p.text, true
			}
		}
	}
	if len(f.Values) > 0 {
		f.Value = f.Values[0]
	}
	return f
}

// fieldID depends on no other form, so that a live page keeps what is being typed while forms come and go.
func (d *renderer) fieldID(name string) string {
	id := "f" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(d.form+" "+name))), 36)
	for d.ids[id] {
		id += "-"
	}
	d.ids[id] = true
	return id
}

func texts(value reflect.Value) (all []string) {
	switch {
	case !value.IsValid() || value.IsZero():
		return nil
	case value.Kind() == reflect.Pointer:
		return []string{fmt.Sprint(value.Elem())}
	case value.Kind() != reflect.Slice:
		return []string{fmt.Sprint(value)}
	}
	for i := range value.Len() {
		all = append(all, fmt.Sprint(value.Index(i)))
	}
	return all
}

// summary returns what to say at the top of a page whose form was refused.
func (d *renderer) summary() (lines []string) {
	for _, p := range d.problems {
		if !d.placed[p.field] && !slices.Contains(lines, p.text) {
			lines = append(lines, p.text)
		}
	}
	if len(d.placed) > 0 {
		lines = append(lines, d.T("form.check"))
	}
	return lines
}

// fieldFuncs refine a field in a pipeline: field NAME LABEL VALUE | required | hint TEXT.
func (d *renderer) fieldFuncs() template.FuncMap {
	return template.FuncMap{
		"action": d.action, "editing": d.editing, "posted": d.posted, "field": d.field,
		"required": func(f *field) *field { f.Required = true; return f },
		"optional": func(f *field) *field { f.Optional = true; return f },
		"hint":     func(text string, f *field) *field { f.Hint = text; return f },
		"kind":     func(inputType string, f *field) *field { f.Type = inputType; return f },
		"autofill": func(token string, f *field) *field { f.Fill = token; return f },
		"numeric":  func(f *field) *field { f.Mode = "numeric"; return f },
		"percent":  func(f *field) *field { f.Mode, f.Prefix = "decimal", "%"; return f },
		"priced":   func(currency string, f *field) *field { f.Mode, f.Prefix = "decimal", d.Sign(currency); return f },
		"among":    func(choices []choice, f *field) *field { f.Choices = append(f.Choices, choices...); return f },
		"choice": func(value any, label string, f *field) *field {
			f.Choices = append(f.Choices, choice{Value: fmt.Sprint(value), Label: label})
			return f
		},
		"meaning": func(text string, f *field) *field { f.Choices[len(f.Choices)-1].Hint = text; return f },
	}
}
