package importer

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/refusal"
)

const (
	// maxUnpacked bounds each file in an archive.
	maxUnpacked = 32 << 20
	// maxEntries bounds an archive's list of files, which takes several times its size in memory.
	maxEntries = 10_000
	// headingsOfOurs is how many known headings show that a sheet was meant to be imported.
	// A sheet of expenses may have a date, an amount and a note.
	headingsOfOurs = 4
)

// table is a CSV file, or one sheet of a workbook.
type table struct {
	spreadsheet.Sheet

	file string // What the report calls it.
}

// openFile opens the sheets of a CSV file, a workbook or an export.
func (p *Plan) openFile(ctx context.Context, reader *spreadsheet.Reader, given File) (sheets []*sheet, _ error) {
	files, err := filesInExport(given)
	if err != nil {
		return nil, unreadable(given.Name, err)
	}
	for _, f := range files {
		read, err := reader.Read(ctx, f.Data)
		if err != nil {
			return nil, unreadable(f.Name, err)
		}
		opened, err := p.openSheets(f.Name, read)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, opened...)
	}
	return sheets, nil
}

// openSheets opens those of a file's sheets that it can, and reports the others. If it
// can open none, the error is that of the one with the most known headings.
func (p *Plan) openSheets(file string, read []spreadsheet.Sheet) (sheets []*sheet, likeliest error) {
	mostKnown := -1
	for _, s := range read {
		t := table{s, file}
		if len(read) > 1 {
			t.file += " [" + s.Name + "]"
		}
		opened, err := p.open(t)
		if err == nil {
			sheets = append(sheets, opened)
			continue
		}
		if refusal.CodeOf(err) == "" {
			return nil, err
		}
		known := len(slices.DeleteFunc(slices.Clone(s.Headings.Cells), func(cell string) bool { return !p.isHeading(cell) }))
		if known > mostKnown {
			mostKnown, likeliest = known, unreadable(t.file, err)
		}
		whole := Place{sheet: &sheet{name: t.file}}
		if known < headingsOfOurs {
			p.Report.Note(whole, "", "import.note.sheet_not_read")
			continue
		}
		_ = p.Report.addProblem(whole, err) // It is a refusal.
	}
	if len(sheets) == 0 {
		return nil, likeliest
	}
	return sheets, nil
}

// filesInExport returns the sheets in an export, or else the file itself.
func filesInExport(f File) (inside []File, err error) {
	if bytes.Count(f.Data, []byte("PK\x01\x02")) > maxEntries {
		return nil, refusal.New(refusal.Invalid, "sheet.foreign_archive")
	}
	archive, notZip := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
	if notZip != nil {
		return []File{f}, nil //nolint:nilerr // Most files are no archive.
	}
	for _, name := range []string{RoomsFile, BookingsFile, NightsFile} {
		i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return path.Base(entry.Name) == name })
		if i < 0 {
			continue
		}
		data, err := readEntry(archive.File[i])
		if err != nil || len(data) > maxUnpacked {
			return nil, refusal.New(refusal.Invalid, "sheet.damaged_in_archive", "File", name)
		}
		inside = append(inside, File{name, data})
	}
	if inside == nil && !strings.EqualFold(path.Ext(f.Name), ".zip") {
		return []File{f}, nil
	} else if inside == nil {
		return nil, refusal.New(refusal.Invalid, "sheet.foreign_archive")
	}
	return inside, nil
}

// readEntry reads at most one byte more than [maxUnpacked].
func readEntry(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, maxUnpacked+1))
}
