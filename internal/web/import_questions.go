package web

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/ical"
	"nightbook/internal/importer"
)

// questionField is a question of an upload, or a listing whose rooms can be put right, in the reader's words.
type questionField struct {
	Name, Label, Hint string
	Values            []string
	Choices           []choice
	TakesSeveral      bool
}

// Chosen returns the labels of the field's values.
func (f questionField) Chosen() (labels []string) {
	for _, c := range f.Choices {
		if slices.Contains(f.Values, c.Value) {
			labels = append(labels, c.Label)
		}
	}
	return labels
}

func (v *visit) questionFields(open importer.Questions, sites *ical.Sites) (fields []questionField) {
	for _, q := range open.List {
		f := questionField{Name: q.Key(), Hint: v.T("import.ask.where", "File", q.File, "Rows", q.Rows.String(), "Count", len(q.Rows))}
		for _, c := range q.Choices {
			f.Choices = append(f.Choices, v.answerChoice(q.Kind, c))
		}
		switch q.Kind {
		case importer.AsksDates:
			f.Label, f.Hint = v.T("import.which_date", "Cell", q.Cell, "Row", q.Rows[0], "File", q.File), v.T("import.which_date_hint")
		case importer.AsksStay:
			f.Label = v.T("import.ask.stay", "Name", q.Cell)
		case importer.AsksYear:
			f.Label = v.T("import.ask.year", "Count", len(q.Rows))
		case importer.AsksStatus:
			f.Label = v.T("import.ask.status", "Cell", q.Cell)
		case importer.AsksRoom:
			site, _ := sites.Get(q.Site)
			f.Label, f.TakesSeveral = v.T("import.ask.room", "Site", site.Name, "Title", q.Cell), true
			if q.Cell == "" {
				f.Label = v.T("import.ask.room_of_file", "File", q.File)
			}
			if q.Again != "" {
				f.Hint = v.T("import.again."+q.Again, "Site", site.Name)
			}
			f.Hint, f.Choices = v.T("import.tick_rooms")+" "+f.Hint, v.listingChoices(q.Choices, open.Rooms)
		}
		fields = append(fields, f)
	}
	return fields
}

func (v *visit) answerChoice(kind importer.QuestionKind, c importer.Choice) choice {
	switch kind {
	case importer.AsksDates:
		order := map[importer.DateOrder]string{importer.DayFirst: "import.day_first", importer.MonthFirst: "import.month_first"}
		return choice{c.Value, v.Date(c.Dates.From), v.T(order[importer.DateOrder(c.Value)])}
	case importer.AsksStay:
		return choice{c.Value, v.Stay(c.Dates), v.T("import.answer.nights", "Count", c.Dates.Len())}
	case importer.AsksYear:
		return choice{c.Value, v.T("import.answer." + c.Value), v.T("import.answer.arrives", "Date", v.DayWithYear(c.Dates.From))}
	case importer.AsksStatus:
		return choice{c.Value, v.T("import.answer." + c.Value), v.T("import.answer." + c.Value + "_hint")}
	}
	return choice{}
}

// listingChoices lists the likely rooms and then the rest, with their properties if there are several.
func (v *visit) listingChoices(likely, rooms []importer.Choice) (choices []choice) {
	several := slices.ContainsFunc(rooms, func(c importer.Choice) bool { return c.Property != rooms[0].Property })
	rest := slices.DeleteFunc(slices.Clone(rooms), func(c importer.Choice) bool { return slices.Contains(likely, c) })
	for _, c := range slices.Concat(likely, rest) {
		label := c.Room
		if several {
			label += " · " + c.Property
		}
		choices = append(choices, choice{Value: c.Value, Label: label})
	}
	return append(choices, choice{Value: importer.NoRoom, Label: v.T("import.no_room")})
}

func (v *visit) listingFields(r importer.Report, sites *ical.Sites) (fields []questionField) {
	choices := v.listingChoices(nil, r.RoomChoices)
	for _, l := range r.Listings {
		site, _ := sites.Get(l.Site)
		fields = append(fields, questionField{Name: l.Key(), Label: site.Name + " · " + cmp.Or(l.Title, l.Subject), Values: l.Values(), Choices: choices})
	}
	return fields
}

// showUploadListings is a page of its own, so that nobody changes a room and then imports without that change.
func (s *server) showUploadListings(v *visit) error {
	u, err := s.app.Upload(v.ctx, v.who, pathID[importer.Upload](v, "upload"))
	if err != nil {
		return err
	}
	if u.Stage != importer.Checked {
		return v.redirect("/imports/"+u.ID.String(), "")
	}
	return v.render("import_listings", uploadView{Upload: u, Listings: v.listingFields(u.Report, s.app.Sites())})
}

// answerUpload takes an answer to every question, and the rooms of the listings that have been changed.
func (s *server) answerUpload(v *visit) error {
	id := pathID[importer.Upload](v, "upload")
	u, err := s.app.Upload(v.ctx, v.who, id)
	if err != nil {
		return err
	}
	if u.Stage != importer.Asking && !strings.HasSuffix(v.r.URL.Path, "/listings") { // They were answered on another device, or by a second press.
		return v.redirect("/imports/"+id.String(), "")
	}
	answers := importer.Answers{}
	var required []string
	give := func(key string) {
		for _, answer := range v.typed[key] {
			answers.Add(key, answer)
		}
	}
	for _, q := range u.Questions.List {
		give(q.Key())
		required = append(required, q.Key())
	}
	for _, l := range u.Report.Listings {
		if !slices.Equal(v.typed[l.Key()], l.Values()) {
			give(l.Key())
		}
		required = append(required, l.Key())
	}
	if err := v.valid(required...); err != nil {
		return err
	}
	if err := s.app.AnswerUpload(v.ctx, v.who, id, answers); err != nil {
		return err
	}
	return v.redirect("/imports/"+id.String(), "")
}
