package web

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type cancellationView struct {
	master.Property

	Summary string
	Presets []choice
	Preset  string // Empty if the steps are the host's own.
	Steps   []stepRow
}

// stepRow is a step of the form, as text, since zero is a value.
type stepRow struct{ DaysField, Days, PercentField, Percent string }

func (s *server) cancellationRoutes(r routes) {
	const path = "/properties/{property}/cancellation"
	page := managing(s.cancellationPage)
	r.get(path, page)
	r.post(path, s.chooseCancellationPreset, page)
	r.post(path+"/steps", s.saveCancellationSteps, page)
}

func cancellationChoices() []terms.CancellationPreset {
	return append([]terms.CancellationPreset{{Name: "none"}}, terms.CancellationPresets()...)
}

func (s *server) cancellationPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	steps := p.Cancellation.InOrder()
	view := cancellationView{Property: p, Summary: v.describeSteps(steps)}
	for _, preset := range cancellationChoices() {
		view.Presets = append(view.Presets, choice{preset.Name, v.T("cancellation.preset_" + preset.Name), v.describeSteps(preset.Steps)})
		if slices.Equal(preset.Steps, steps) {
			view.Preset = preset.Name
		}
	}
	for i := range min(len(steps)+2, terms.MaxCancellationSteps) {
		row := stepRow{DaysField: terms.CancellationField(i, "within_days"), PercentField: terms.CancellationField(i, "fee_percent")}
		if i < len(steps) {
			row.Days, row.Percent = strconv.Itoa(steps[i].WithinDays), steps[i].FeePercent.String()
		}
		view.Steps = append(view.Steps, row)
	}
	return v.render("cancellation", view)
}

// describeSteps says terms that are in order, for no arrival in particular.
func (v *visit) describeSteps(steps terms.Cancellation) string {
	if len(steps) == 0 {
		return v.T("cancellation.always_free")
	}
	sentences := []string{v.T("cancellation.free_at_first")}
	for _, step := range steps {
		if step.WithinDays == 0 {
			sentences = append(sentences, v.T("cancellation.from_arrival", "Percent", step.FeePercent))
		} else {
			sentences = append(sentences, v.T("cancellation.from_days", "Count", step.WithinDays, "Percent", step.FeePercent))
		}
	}
	return strings.Join(sentences, " ")
}

func (s *server) chooseCancellationPreset(v *visit) error {
	for _, preset := range cancellationChoices() {
		if preset.Name == v.text("preset") {
			return s.saveCancellation(v, preset.Steps)
		}
	}
	return v.mistake("preset", v.T("form.choice"))
}

func (s *server) saveCancellationSteps(v *visit) error {
	var steps terms.Cancellation
	var required []string
	typedIn := map[string]string{} // A blank row is no step, so a step's fields may be those of a later row.
	for row := range terms.MaxCancellationSteps {
		days, percent := terms.CancellationField(row, "within_days"), terms.CancellationField(row, "fee_percent")
		if v.text(days) == "" && v.text(percent) == "" {
			continue
		}
		typedIn[terms.CancellationField(len(steps), "within_days")], typedIn[terms.CancellationField(len(steps), "fee_percent")] = days, percent
		steps = append(steps, terms.CancellationStep{WithinDays: v.number(days), FeePercent: terms.Percent(v.decimal(percent))})
		required = append(required, days, percent)
	}
	if err := v.valid(required...); err != nil {
		return err
	}
	if refused, ok := errors.AsType[*refusal.Error](steps.Check()); ok {
		return refused.At(cmp.Or(typedIn[refused.Field], refused.Field))
	}
	return s.saveCancellation(v, steps)
}

func (s *server) saveCancellation(v *visit, steps terms.Cancellation) error {
	p, err := s.app.UpdateProperty(v.ctx, v.who, pathID[master.Property](v, "property"), func(d *master.PropertyDetails) { d.Cancellation = steps })
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(p.ID)+"/cancellation", v.T("cancellation.saved"))
}
