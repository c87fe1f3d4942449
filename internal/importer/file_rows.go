package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/locale"
)

// FileRows says what became of each row below a file's headings, but for blank ones. Once
// every property is done, Read is the sum of the others.
type FileRows struct {
	File       string
	Site       string // Whose download it is, if any's.
	Read       int
	Added      int
	Updated    int
	Waiting    int // Here already, with a [Change] that was not applied.
	Known      int
	PassedOver []PassedRow
	LeftOut    RowNumbers // Wholly or in part. Each has a problem.
}

// Sum says how the counts add up, as in "5 rows: 3 new, 2 passed over".
func (f FileRows) Sum(p locale.Printer) string {
	var parts []string
	for _, count := range []struct {
		name string
		rows int
	}{{"added", f.Added}, {"updated", f.Updated}, {"waiting", f.Waiting}, {"known", f.Known}, {"passed_over", len(f.PassedOver)}, {"left_out", len(f.LeftOut)}} {
		if count.rows > 0 {
			parts = append(parts, p.T("import.rows."+count.name, "Number", count.rows))
		}
	}
	read := p.T("import.rows_read", "Count", f.Read)
	if len(parts) == 0 {
		return read
	}
	return read + ": " + strings.Join(parts, ", ")
}

// PassedRow is a row that rightly adds nothing.
type PassedRow struct {
	Row    int
	Reason Reason
}

// Reason is why a row was passed over.
type Reason string

// The reasons.
const (
	IsCancelled  Reason = "cancelled"
	IsPast       Reason = "past"
	IsOutdated   Reason = "outdated" // Its stay has been cancelled since the file was made.
	IsEnquiry    Reason = "enquiry"
	IsHold       Reason = "hold" // A shopper's, in an export.
	IsNoStay     Reason = "not_a_stay"
	IsPartOfStay Reason = "part_of_a_stay"
	IsUncounted  Reason = "money_not_counted"
	IsOtherRoom  Reason = "not_my_room"
	IsTotal      Reason = "total_or_heading" // Or a comment, or a template's example.
)

var reasons = []Reason{IsCancelled, IsPast, IsOutdated, IsEnquiry, IsHold, IsOtherRoom, IsPartOfStay, IsUncounted, IsNoStay, IsTotal}

// PassedRows is the rows that were passed over for one reason.
type PassedRows struct {
	Reason Reason     `json:"reason"`
	Rows   RowNumbers `json:"rows"`
}

// ByReason returns the rows that were passed over.
func (f FileRows) ByReason() (all []PassedRows) {
	for _, reason := range reasons {
		var rows RowNumbers
		for _, passed := range f.PassedOver {
			if passed.Reason == reason {
				rows = append(rows, passed.Row)
			}
		}
		if slices.Sort(rows); len(rows) > 0 {
			all = append(all, PassedRows{reason, rows})
		}
	}
	return all
}

// RowNumbers are rows of one file.
type RowNumbers []int

// mostRunsShown bounds a list of rows that people read.
const mostRunsShown = 20

// String returns the first of the rows, as in "2, 5-9".
func (rows RowNumbers) String() string {
	sorted := slices.Compact(slices.Sorted(slices.Values(rows)))
	var runs []string
	for len(sorted) > 0 && len(runs) < mostRunsShown {
		n := 1
		for n < len(sorted) && sorted[n] == sorted[0]+n {
			n++
		}
		run := strconv.Itoa(sorted[0])
		if n > 1 {
			run = fmt.Sprint(run, "-", sorted[n-1])
		}
		runs, sorted = append(runs, run), sorted[n:]
	}
	if len(sorted) > 0 {
		runs = append(runs, "…")
	}
	return strings.Join(runs, ", ")
}

func (r *Report) passOver(at Place, why Reason) {
	f := &r.Files[at.sheet.number]
	f.PassedOver = append(f.PassedOver, PassedRow{at.Row, why})
}

func (r *Report) leaveOut(at Place) {
	f := &r.Files[at.sheet.number]
	f.LeftOut = append(f.LeftOut, at.Row)
}

// skipBooking passes over a row that is a stay, but closes no night.
func (r *Report) skipBooking(at Place, why Reason) {
	r.Bookings.Count(Skipped)
	r.passOver(at, why)
}

// countUnplanned counts the rows that reading left out. Each other row with a problem is counted with its property.
func (p *Plan) countUnplanned() {
	for _, problem := range p.Report.Problems {
		if problem.Row > 0 && !p.faulty[problem.at] && !p.planned[problem.at] {
			p.Report.leaveOut(problem.at)
		}
		p.faulty[problem.at] = true
	}
}

// rowOutcomes are what became of a property's rows.
type rowOutcomes map[Place]Outcome

// outcomesByWeight orders the outcomes of the several things that one row may hold. The last is the row's.
var outcomesByWeight = []Outcome{Skipped, Known, Updated, Added, Waiting}

func (all rowOutcomes) add(at Place, o Outcome) {
	if first, has := all[at]; !has || slices.Index(outcomesByWeight, o) > slices.Index(outcomesByWeight, first) {
		all[at] = o
	}
}

// countRows puts each of the property's rows in one count of its file, given the problems that its import has had.
func (m *propertyImport) countRows(plan *Plan, problems []Remark) {
	m.report.Files = slices.Clone(m.report.Files) // A transaction that is tried again starts from the same report.
	refused := map[Place]bool{}
	for _, problem := range problems {
		refused[problem.at] = true
	}
	ended := m.endedRows()
	for _, at := range m.planned.rows {
		f := &m.report.Files[at.sheet.number]
		outcome, has := m.outcomes[at]
		switch {
		case refused[at] || plan.faulty[at]:
			m.report.leaveOut(at)
		case has && outcome != Skipped:
			*map[Outcome]*int{Added: &f.Added, Updated: &f.Updated, Waiting: &f.Waiting, Known: &f.Known}[outcome]++
		case ended[at] != "":
			m.report.passOver(at, ended[at])
		case has && at.sheet.kind == ofBookings:
			m.report.passOver(at, IsOutdated)
		case at.sheet.kind == ofRooms: // It says again what another row says, or what is here.
			f.Known++
		}
	}
}

// endedRows returns the property's rows that are cancelled or past.
func (m *propertyImport) endedRows() map[Place]Reason {
	ended := map[Place]Reason{}
	if m.property.ID.IsZero() {
		return ended
	}
	for _, b := range m.planned.Bookings {
		if b.Cancelled {
			ended[b.Place] = IsCancelled
		} else if b.Dates.To <= m.property.Today(m.now) {
			ended[b.Place] = IsPast
		}
	}
	for _, n := range m.planned.Nights {
		if n.Dates.To <= m.property.Today(m.now) {
			ended[n.Place] = IsPast
		}
	}
	return ended
}
