package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightbook/ical"
	"nightbook/master/refusal"
)

// exportHeadings begin the bookings and the rooms of every export.
var exportHeadings = []string{"property room check_in check_out kind status units", "property town phone timezone currency latitude longitude"}

// isHeading reports whether a cell heads a column of any kind of sheet.
func (p *Plan) isHeading(cell string) bool {
	return cell != "" && len(cell) < 100 &&
		(cmp.Or(roomColumns.field(cell), bookingColumns.field(cell), nightColumns.field(cell)) != "" || p.layouts.knows(cell))
}

// open tells from a table's headings what it holds, and begins the account of its rows.
func (p *Plan) open(t table) (*sheet, error) {
	s, err := p.readHeadings(t)
	if err != nil {
		return nil, err
	}
	s.name, s.number, s.statuses = p.unusedName(t.file), len(p.Report.Files), map[string]status{}
	p.Report.Files = append(p.Report.Files, FileRows{File: s.name, Read: len(t.Rows)})
	for _, line := range t.Rows {
		if s.isTotal(line) {
			p.Report.passOver(Place{s, line.Number}, IsTotal)
		} else {
			s.rows = append(s.rows, line)
		}
	}
	if p.listsGuestsStates(s) {
		s.unread = append(s.unread, s.heading("status"))
		delete(s.fields, "status")
	}
	if s.layout != nil {
		p.Report.Files[s.number].Site = s.layout.Site
	} else if like := p.layouts.recognise(s.headings); like != nil && s.kind == ofBookings && s.heading("site") == "" {
		p.Report.Note(Place{sheet: s}, "", "import.note.edited_download", "Site", p.siteName(like.Site), "Heading", s.heading("room"))
	}
	if len(s.unread) > 0 {
		p.Report.Note(Place{sheet: s}, "", "import.note.unread", "Columns", strings.Join(s.unread, ", "))
	}
	p.settleDateOrder(s)
	return s, nil
}

// listsGuestsStates reports whether a column headed "State" has no status in it, and so says where guests are from.
func (p *Plan) listsGuestsStates(s *sheet) bool {
	if s.layout != nil || fold(s.heading("status")) != "state" {
		return false
	}
	for r := range s.all() {
		if p.layouts.statuses.meaning(r.value("status")) != "" {
			return false
		}
	}
	return true
}

// unusedName numbers a name that an earlier file has, since answers are given by file.
func (p *Plan) unusedName(name string) string {
	unused := name
	for n := 2; slices.ContainsFunc(p.Report.Files, func(f FileRows) bool { return sameName(f.File, unused) }); n++ {
		unused = fmt.Sprintf("%s (%d)", name, n)
	}
	return unused
}

// readHeadings takes whatever can be read as the host's own bookings for those, unless a layout lists its every heading.
func (p *Plan) readHeadings(t table) (*sheet, error) {
	headings := t.Headings.Cells
	if len(headings) == 0 {
		return nil, refusal.New(refusal.Invalid, "sheet.no_headings")
	}
	own, err := ownSheet(headings, p.sites)
	l := p.layouts.recognise(headings)
	if l == nil || err == nil && len(l.unknown(headings)) > 0 {
		return own, err
	}
	s := downloadSheet(headings, l)
	if heading := l.missing(s.fields); heading != "" {
		return nil, refusal.New(refusal.Invalid, "sheet.download_lacks_column", "Site", p.siteName(l.Site), "Heading", heading)
	}
	return s, nil
}

func downloadSheet(headings []string, l *Layout) *sheet {
	s := &sheet{kind: ofBookings, layout: l, headings: headings, fields: map[string]int{}, unread: l.unknown(headings)}
	for field, synonyms := range l.columns {
		for _, synonym := range slices.Backward(synonyms) {
			if i := indexOfHeading(headings, headingKey(synonym)); i >= 0 {
				s.fields[field] = i
			}
		}
	}
	// A host who keeps her other guests in the same file says so in a column of her own.
	if i := slices.IndexFunc(s.unread, func(heading string) bool { return bookingColumns.field(heading) == "site" }); i >= 0 {
		s.fields["site"] = slices.Index(headings, s.unread[i])
	}
	return s
}

func ownSheet(headings []string, sites *ical.Sites) (*sheet, error) {
	s := &sheet{headings: headings, fields: map[string]int{}}
	s.exported = slices.ContainsFunc(exportHeadings, func(first string) bool { return strings.HasPrefix(strings.Join(headings, " "), first) })
	heads := func(c columns, fields ...string) bool {
		return slices.ContainsFunc(s.headings, func(h string) bool { return slices.Contains(fields, c.field(h)) })
	}
	known, needed := roomColumns, []string{"property", "room"}
	switch {
	case heads(bookingColumns, "check_in", "check_out"):
		s.kind, known, needed = ofBookings, bookingColumns, []string{"room", "check_in", "check_out"}
		if !heads(known, "check_out") && heads(known, "nights") {
			needed = needed[:2]
		}
	case heads(nightColumns, "from", "to"):
		s.kind, known, needed = ofNights, nightColumns, []string{"room", "from", "to"}
	}
	for i, heading := range s.headings {
		field := known.field(heading)
		if site, ok := siteColumn(sites, heading); ok && field == "" && s.kind == ofRooms {
			field, s.sites = siteField(site), append(s.sites, site)
		}
		onlyOnce := field != "" && field != "note"
		field = cmp.Or(field, detailColumns[s.kind].field(heading))
		if field == "commission" && strings.Contains(heading, "%") { // It is no amount.
			field = ""
		}
		if first, twice := s.fields[field]; twice && onlyOnce {
			return s, refusal.New(refusal.Invalid, "sheet.same_columns", "First", s.headings[first], "Second", heading)
		} else if field != "" && !twice {
			s.fields[field] = i
		} else if heading != "" {
			s.unread = append(s.unread, heading)
		}
	}
	for _, field := range needed {
		if _, ok := s.fields[field]; !ok {
			return s, refusal.New(refusal.Invalid, "sheet.column_missing", "Heading", strings.Fields(known[field])[0])
		}
	}
	return s, nil
}
