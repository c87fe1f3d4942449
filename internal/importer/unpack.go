package importer

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/refusal"
)

// maxUnpacked bounds each file in an archive.
const maxUnpacked = 32 << 20

// table is a CSV file, or one sheet of a workbook.
type table struct {
	spreadsheet.Sheet

	file string // What the report calls it.
}

// unpack returns the tables in a file. The error is an [*Unreadable].
func (p *Plan) unpack(given File) (tables []table, _ error) {
	files, err := filesInExport(given)
	if err != nil {
		return nil, unreadable(given.Name, err)
	}
	for _, f := range files {
		sheets, err := spreadsheet.Read(f.Data, p.isHeading)
		if err != nil {
			return nil, unreadable(f.Name, err)
		}
		for _, s := range sheets {
			tables = append(tables, table{s, f.Name})
		}
	}
	return tables, nil
}

// filesInExport returns the sheets in an export, or else the file itself.
func filesInExport(f File) (inside []File, err error) {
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
