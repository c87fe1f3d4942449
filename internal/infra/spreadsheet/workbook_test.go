package spreadsheet

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// fixture returns a file that testdata/save.py had LibreOffice save, or its source.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func archive(parts map[string]string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, content := range parts {
		entry, _ := w.Create(name)
		_, _ = entry.Write([]byte(content))
	}
	_ = w.Close()
	return file.Bytes()
}

// xlsx returns a workbook as a site's program might write it. Parts are pairs of name and content.
func xlsx(rows string, parts ...string) []byte {
	const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	all := map[string]string{
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + relationships + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="b" Type="` + relationships + `/worksheet" Target="/xl/worksheets/sheet1.xml"/></Relationships>`,
		"xl/workbook.xml":          `<workbook ` + mainSpace + ` xmlns:r="` + relationships + `"><sheets><sheet name="One" sheetId="1" r:id="b"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml": `<worksheet ` + mainSpace + `><sheetData>` + rows + `</sheetData></worksheet>`,
	}
	for pair := range slices.Chunk(parts, 2) {
		all[pair[0]] = pair[1]
	}
	return archive(all)
}

const (
	mainSpace    = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	xlsxHeadings = `<row><c t="inlineStr"><is><t>room</t></is></c><c t="inlineStr"><is><t>price</t></is></c></row>`
)

// biff returns a record. Its fields are as for [binary.Append].
func biff(id uint16, fields ...any) []byte {
	var data []byte
	for _, field := range fields {
		data, _ = binary.Append(data, binary.LittleEndian, field)
	}
	header, _ := binary.Append(nil, binary.LittleEndian, []uint16{id, uint16(len(data))})
	return append(header, data...)
}

// xls returns the records of a workbook of one sheet, with no compound file around them.
func xls(shared, cells []byte) []byte {
	begin, end := biff(recordBOF, uint16(0x0600), [14]byte{}), biff(recordEOF)
	sheetAt := func(offset int) []byte { return biff(recordBoundSheet, uint32(offset), []byte("\x00\x00\x03\x00One")) }
	offset := len(begin) + len(sheetAt(0)) + len(shared) + len(end)
	return slices.Concat(begin, sheetAt(offset), shared, end, begin, cells, end)
}

func lines(s Sheet) string {
	text := fmt.Sprintln(s.Headings.Number, strings.Join(s.Headings.Cells, "|"))
	for _, row := range s.Rows {
		text += fmt.Sprintln(row.Number, strings.Join(row.Cells, "|"))
	}
	return text
}

func TestCellsMeanWhatTheyDoInTheSpreadsheet(t *testing.T) {
	const want = `3 room|price
4 day first|2027-04-03
5 month first|2027-04-03
6 no year|2028-02-29
7 moment|2027-04-03 18:30
8 time|18:00
9 percent|7.5%
10 rupees|₹4200.5
11 dollars|$50
12 negative|-1250.75
13 in days|3
14 booking number|5000000000
15 phone|919812345670
16 leading zero|09812345670
17 digits lost|1.23456789012346E+19
18 latitude|32.243187
19 noise|0.1
20 a third|333.33
21 next day|2027-04-04
22 joined|आशा Rao
23 nothing
24 yes|TRUE
25 division|#DIV/0!
26 missing|#N/A
27 like a formula|=1+1
28 like a date|03/04/2027
29 like a number|007.50
30 two lines|पहली
second
31 partly bold|Devदार
32 link|https://example.com/a.ics
33 hidden|1
34 run|1|2.5|-3||4
`
	for _, name := range []string{"cells.xlsx", "cells.xls", "cells-1904.xlsx", "cells-1904.xls"} {
		sheets := read(t, fixture(t, name))
		if len(sheets) != 2 || sheets[0].Name != "कमरे" || !reflect.DeepEqual(sheets[1], Sheet{Name: "Notes"}) {
			t.Fatalf("%s: %v", name, sheets)
		}
		if got := lines(sheets[0]); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

// In an .xls file these strings fill several records, and some are split between two.
func TestALongTableOfStringsReadsAsItsCSV(t *testing.T) {
	want := lines(read(t, fixture(t, "strings.csv"))[0])
	for _, name := range []string{"strings.xlsx", "strings.xls"} {
		if got := lines(read(t, fixture(t, name))[0]); got != want {
			t.Errorf("%s differs", name)
		}
	}
}

func TestWhatSitesProgramsWriteReadsTheSame(t *testing.T) {
	const page = `<html><body><table><tr><td colspan=2>Our rooms<tr><th>room<th> price
		<tbody><tr><td><b>Caf&eacute;</b>&nbsp;  One<td>4200</table>`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(page))
	label := func(row, column uint16, text string) []byte {
		return biff(recordLabel, []uint16{row, column, 0, uint16(len(text))}, uint8(0), []byte(text))
	}
	chart := slices.Concat(biff(recordBOF, [16]byte{}), label(2, 0, "A chart's own"), biff(recordEOF))
	for name, file := range map[string][]byte{
		"HTML":        []byte(page),
		"UTF-16 HTML": wide,
		"TSV":         []byte("Our rooms\nroom\tprice\nCafé One\t4200\n"),
		"cells without names, and a formatted last row": xlsx(`<row/>` + xlsxHeadings +
			`<row><c t="str"><v>Café One</v></c><c><v>4.2E3</v></c></row><row r="1048576"><c r="XFD1048576" s="1"/></row>`),
		"bare records, out of order": xls(nil, slices.Concat(
			biff(recordNumber, []uint16{2, 1, 0}, 4200.0), label(2, 0, "Caf\xe9 One"), label(1, 0, "room"), label(1, 1, "price"), chart)),
		"a string that widens in its next record": xls(
			slices.Concat(biff(recordSST, []uint32{1, 1}, uint16(8), []byte("\x00Caf")), biff(recordContinue, uint8(1), []uint16{'é', ' ', 'O', 'n', 'e'})),
			slices.Concat(label(1, 0, "room"), label(1, 1, "price"), biff(recordLabelSst, []uint16{2, 0, 0}, uint32(0)), label(2, 1, "4200"))),
	} {
		if got := lines(read(t, file)[0]); got != "2 room|price\n3 Café One|4200\n" {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestMergedCellsOfAPageKeepTheirColumns(t *testing.T) {
	sheets := read(t, []byte(`<table><tr><td>Menu<td><table><tr><td>room<td>price<td>note
		<tr><td rowspan=2>Attic<td>1<td>a<br>b<tr><td>2<tr><td colspan=2>Garden<td>c</table></table>`))
	if got := lines(sheets[1]); got != "1 room|price|note\n2 Attic|1|a\nb\n3 |2\n4 Garden||c\n" {
		t.Error(got)
	}
}

func TestAFormulaWithNoResultIsNotAnEmptyCell(t *testing.T) {
	sheets := read(t, xlsx(xlsxHeadings+`<row><c r="B2"><f>1+1</f><v/></c><c t="str"><f>A1</f></c><c t="str"><f>""</f><v/></c></row>`))
	if got := lines(sheets[0]); got != "1 room|price\n2 |#FORMULA!|#FORMULA!\n" {
		t.Error(got)
	}
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		id   int
		code string
		n    float64
		want string
	}{
		{14, "", 46480, "2027-04-03"},
		{22, "", 46480.999999999, "2027-04-04"},
		{14, "", 9812345670, "9812345670"},
		{20, "", 0, "00:00"},
		{46, "", 1.5, "36:00"},
		{9, "", 0.07, "7%"},
		{3, "", 4200.555, "4200.56"},
		{4, "", 1.005, "1.01"},
		{49, "", 123456789012345, "123456789012345"},
		{0, "", 1234567.1 + 0.2, "1234567.3"},
		{0, "", -1e-17, "0"},
		{164, `[$-4000439]dddd\,\ d\ mmmm\ yyyy;@`, 46480, "2027-04-03"},
		{164, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, 46480, "2027-04-03"},
		{164, `[Red]0.000`, 4.1254, "4.125"},
		{164, `"Rs."\ #,##0`, 4200, "4200"},
		{164, `[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0`, 120000, "120000"},
		{44, `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, 50, "$50"},
		{164, `#,##0.00\ "EUR"`, 50, "EUR50"},
		{164, `\+0`, 919812345670, "+919812345670"},
		{164, `\+\9\1\ 00000\ 00000`, 9812345670, "+919812345670"},
		{164, `"+91-"0000000000`, 9812345670, "+919812345670"},
		{164, `"+880 "#`, 1712345678, "+8801712345678"},
		{164, `\+\1\ \(000\)\ 000\-0000`, 3125550123, "+13125550123"},
	} {
		if got := parseNumberFormat(c.id, map[int]string{c.id: c.code}).text(c.n, false); got != c.want {
			t.Errorf("%v in format %d %s: %s", c.n, c.id, c.code, got)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"password.xlsx":    {fixture(t, "password.xlsx"), "password"},
		"password.xls":     {fixture(t, "password.xls"), "password"},
		"ods":              {fixture(t, "cells.ods"), ".ods"},
		"numbers":          {archive(map[string]string{"Index/Document.iwa": ""}), "Numbers"},
		"xlsb":             {archive(map[string]string{"xl/workbook.bin": ""}), ".xlsb"},
		"docx":             {archive(map[string]string{"word/document.xml": ""}), "not a spreadsheet"},
		"pdf":              {[]byte("%PDF-1.7\n"), "PDF"},
		"Excel 95":         {biff(recordBOF, []uint16{0x0500, 5, 0, 0}), "Excel 95"},
		"XML":              {[]byte(`<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">`), "2003 XML"},
		"a sign-in page":   {[]byte("<!DOCTYPE html><p>Please sign in"), "web page"},
		"half a page":      {[]byte("<table><tr><td>room<td>price<tr><td>Attic<td>42"), "cut short"},
		"half an xlsx":     {fixture(t, "strings.xlsx")[:6000], "cut short"},
		"half an xls":      {fixture(t, "strings.xls")[:30000], "cut short"},
		"half a sheet":     {xlsx("", "xl/worksheets/sheet1.xml", "<worksheet><sheetData>"+xlsxHeadings), "cut short"},
		"a missing sheet":  {xlsx("", "xl/worksheets/sheet1.xml", ""), "damaged"},
		"a missing string": {xlsx(xlsxHeadings + `<row><c t="s"><v>7</v></c></row>`), "damaged"},
	} {
		if _, err := readAlone(c.file, known); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnXLSFileThatIsCutAnywhereLosesNoRowInSilence(t *testing.T) {
	whole := fixture(t, "strings.xls")
	want := parse(bytes.NewReader(whole))
	for size := 8; size < len(whole); size += 499 {
		if got := parse(bytes.NewReader(whole[:size])); got.Refusal.IsZero() && !reflect.DeepEqual(got, want) {
			t.Errorf("%d bytes gave other rows", size)
		}
	}
}

func FuzzBIFF(f *testing.F) {
	f.Add(xls(biff(recordSST, []uint32{1, 1}, uint16(1), []byte("\x00a")), slices.Concat(
		biff(recordLabelSst, []uint16{0, 0, 0}, uint32(0)), biff(recordMulRk, [18]byte{}), biff(recordFormula, [22]byte{}))))
	f.Fuzz(func(_ *testing.T, stream []byte) { _ = readBIFF(stream, &workbook{}) })
}
