package spreadsheet

import (
	"archive/zip"
	"bytes"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// uncalculated stands for a formula that a program wrote without its result.
const uncalculated = "#FORMULA!"

// xlsxBook is an open .xlsx file.
type xlsxBook struct {
	*excelize.File

	formats  []numberFormat // By style.
	from1904 bool
}

func readXLSX(data []byte, into *workbook) error {
	if err := checkArchive(data); err != nil {
		return err
	}
	// With the two limits equal, excelize puts no guest's details in a temporary file.
	file, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes})
	if err != nil {
		return err
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return err
	}
	book := xlsxBook{file, xlsxFormats(file), properties.Date1904 != nil && *properties.Date1904}
	if len(book.GetSheetList()) == 0 {
		return errDamaged
	}
	for _, name := range book.GetSheetList() {
		sheet, err := into.addSheet(name)
		if err != nil {
			return err
		}
		if err := book.readSheet(name, sheet); err != nil {
			return err
		}
	}
	return nil
}

// checkArchive refuses a zip archive that is too large or is no .xlsx file. Its entries cannot
// be longer than they say, since archive/zip stops there.
func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	var unpacked uint64
	isWorkbook := false
	for _, entry := range archive.File {
		unpacked += min(entry.UncompressedSize64, maxUnpackedBytes+1)
		switch name := strings.ReplaceAll(entry.Name, `\`, "/"); {
		case name == "content.xml":
			return otherFormat("OpenDocument (.ods)")
		case name == "xl/workbook.bin":
			return otherFormat("Excel Binary (.xlsb)")
		case strings.HasSuffix(name, ".iwa"):
			return otherFormat("Apple Numbers")
		case strings.HasPrefix(name, "xl/"):
			isWorkbook = true
		}
	}
	if !isWorkbook {
		return errNotASheet
	}
	if unpacked > maxUnpackedBytes {
		return errTooLarge
	}
	return nil
}

func xlsxFormats(file *excelize.File) (byStyle []numberFormat) {
	if file.Styles.CellXfs == nil {
		return nil
	}
	defined := map[int]string{}
	if file.Styles.NumFmts != nil {
		for _, f := range file.Styles.NumFmts.NumFmt {
			defined[f.NumFmtID] = f.FormatCode
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		byStyle = append(byStyle, parseNumberFormat(id, defined))
	}
	return byStyle
}

func (b xlsxBook) readSheet(name string, into *grid) error {
	types, err := b.cellTypes(name)
	if err != nil {
		return err
	}
	rows, err := b.Rows(name)
	if err != nil {
		return err
	}
	for row := 0; rows.Next(); row++ {
		values, err := rows.Columns()
		if err != nil {
			return err
		}
		for column, value := range values {
			if err := into.set(row, column, b.text(value, types[position{row, column}])); err != nil {
				return err
			}
		}
	}
	for _, t := range types {
		if t.holds == holdsSharedString && t.index >= len(b.SharedStrings.SI) {
			return errDamaged
		}
	}
	return rows.Close()
}

func (b xlsxBook) text(value string, t cellType) string {
	switch t.holds {
	case holdsBoolean:
		return booleanText(value == "1" || value == "true")
	case holdsNoResult:
		return uncalculated
	case holdsNumber:
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil {
			return value
		}
		return formatAt(b.formats, t.index).text(n, b.from1904)
	default:
		return value
	}
}
