package spreadsheet

import (
	"bytes"
	"regexp"

	"nightbook/internal/infra/charset"
	"nightbook/master/refusal"
)

var (
	errNotASheet = refusal.New(refusal.Invalid, "sheet.not_a_sheet")
	errEmpty     = refusal.New(refusal.Invalid, "sheet.empty")
	errCalendar  = refusal.New(refusal.Invalid, "sheet.calendar")
	errNoTable   = refusal.New(refusal.Invalid, "sheet.no_table")
	errDamaged   = refusal.New(refusal.Invalid, "sheet.damaged")
	errPassword  = refusal.New(refusal.Invalid, "sheet.password")
	errOldExcel  = otherFormat("Excel 95")
)

func otherFormat(name string) error {
	return refusal.New(refusal.Invalid, "sheet.other_format", "Format", name)
}

// A format reads a file's cells into a workbook.
type format func(data []byte, into *workbook) error

var (
	markup = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|!--|(html|head|meta|style|body|div|table|workbook|h\d|p|br|b|center|font|link|title)[\s/>])`)
	// bareBIFF begins the records of a workbook that has no compound file around them.
	bareBIFF = regexp.MustCompile(`^\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00`)
)

// formatOf returns nil for what can only be CSV. It goes by a file's first bytes, since sites
// call CSV and HTML ".xls" so that Excel will open them.
func formatOf(data []byte) format {
	start := data[:min(len(data), 1024)]
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return readXLSX
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return readXLS
	case bareBIFF.Match(start):
		return readBIFF
	case bytes.HasPrefix(start, []byte("%PDF-")):
		return refuse("PDF")
	case bytes.HasPrefix(start, []byte("MIME-Version:")):
		return refuse("MHTML")
	case markup.MatchString(charset.DecodeMarked(string(start))):
		return readHTML
	}
	return nil
}

func refuse(name string) format {
	return func([]byte, *workbook) error { return otherFormat(name) }
}
