package spreadsheet

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"strings"

	"github.com/richardlehane/mscfb"
)

// readXLS has mscfb open the compound file, and reads the cells of its workbook.
// github.com/extrame/xls will not do for those: it takes prices for dates, drops formulas' results and
// garbles long tables of strings. github.com/shakinm/xlsReader panics on such tables, and is under the GPL.
func readXLS(data []byte, into *workbook) error {
	file, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var refused error = errNotASheet
	for _, entry := range file.File {
		if len(entry.Path) > 0 { // It belongs to something embedded.
			continue
		}
		switch strings.ToLower(entry.Name) {
		case "workbook":
			stream, err := io.ReadAll(io.LimitReader(entry, int64(len(data))))
			if err != nil {
				return err
			}
			return readBIFF(stream, into)
		case "book":
			refused = errOldExcel
		case "encryptedpackage": // An .xlsx file is put in a compound file to be encrypted.
			refused = errPassword
		}
	}
	return refused
}

// xlsBook is what the sheets of an .xls file share.
type xlsBook struct {
	sheets   []xlsSheet
	strings  []string
	codes    map[int]string // Of number formats.
	styles   []int          // The number format of each.
	formats  []numberFormat // By style.
	from1904 bool
}

type xlsSheet struct {
	name   string
	offset uint32
}

// readBIFF reads the records of Excel 97 to 2003. It sizes nothing by the counts that they state.
func readBIFF(stream []byte, into *workbook) error {
	const biff8 = 0x0600
	first, _, err := cutRecord(stream)
	if err != nil {
		return err
	}
	if first.id != recordBOF || first.uint16() != biff8 {
		return errOldExcel
	}
	book := xlsBook{codes: map[int]string{}}
	if err := eachRecord(stream, book.readShared); err != nil {
		return err
	}
	for _, id := range book.styles {
		book.formats = append(book.formats, parseNumberFormat(id, book.codes))
	}
	for _, sheet := range book.sheets {
		if int64(sheet.offset) >= int64(len(stream)) {
			return errDamaged
		}
		cells, err := into.addSheet(sheet.name)
		if err != nil {
			return err
		}
		reader := xlsCells{xlsBook: &book, into: cells}
		if err := eachRecord(stream[sheet.offset:], reader.read); err != nil {
			return err
		}
	}
	return nil
}

// eachRecord reads from a BOF to its EOF, passing over the charts that are nested between them.
func eachRecord(stream []byte, read func(*record) error) error {
	for depth := 0; ; {
		r, rest, err := cutRecord(stream)
		if err != nil {
			return err
		}
		switch stream = rest; {
		case r.id == recordBOF:
			depth++
		case depth == 0:
			return errDamaged
		case r.id == recordEOF && depth == 1:
			return nil
		case r.id == recordEOF:
			depth--
		case depth == 1:
			err = read(r)
		}
		if r.overrun {
			return errDamaged
		}
		if err != nil {
			return err
		}
	}
}

func (b *xlsBook) readShared(r *record) error {
	switch r.id {
	case recordFilePass:
		return errPassword
	case recordDate1904:
		b.from1904 = r.uint16() == 1
	case recordFormat:
		id := r.uint16()
		b.codes[id] = r.text(r.uint16())
	case recordXF:
		r.skip(2) // The font.
		b.styles = append(b.styles, r.uint16())
	case recordBoundSheet:
		const worksheet = 0
		offset, _, kind := r.uint32(), r.uint8(), r.uint8()
		if kind == worksheet {
			b.sheets = append(b.sheets, xlsSheet{r.text(r.uint8()), offset})
		}
	case recordSST:
		r.skip(8) // Two counts.
		for !r.exhausted() {
			b.strings = append(b.strings, r.text(r.uint16()))
		}
	}
	return nil
}

// xlsCells reads one sheet.
type xlsCells struct {
	*xlsBook

	into *grid
	// Where the last cell was. A formula's text comes in a later record.
	row, column, style int
}

func (c *xlsCells) read(r *record) error {
	switch r.id {
	case recordString:
		return c.set(r.text(r.uint16()))
	case recordLabelSst, recordLabel, recordRString, recordNumber, recordRK, recordMulRk, recordBoolErr, recordFormula:
		c.row, c.column, c.style = r.uint16(), r.uint16(), r.uint16()
		return c.readValue(r)
	}
	return nil
}

func (c *xlsCells) readValue(r *record) error {
	switch r.id {
	case recordLabelSst:
		index := r.uint32()
		if int64(index) >= int64(len(c.strings)) {
			return errDamaged
		}
		return c.set(c.strings[index])
	case recordNumber:
		return c.setNumber(math.Float64frombits(r.uint64()))
	case recordRK, recordMulRk:
		return c.readPackedNumbers(r)
	case recordBoolErr:
		value, isError := r.uint8(), r.uint8() == 1
		if isError {
			return c.set(errorText(value))
		}
		return c.set(booleanText(value == 1))
	case recordFormula:
		return c.setResult(r.uint64())
	}
	return c.set(r.text(r.uint16()))
}

// readPackedNumbers reads one number, and those of the next columns if each follows with its style.
func (c *xlsCells) readPackedNumbers(r *record) error {
	const styleAndNumberBytes = 6
	for {
		if err := c.setNumber(r.rk()); err != nil || len(r.data) < styleAndNumberBytes {
			return err
		}
		c.column, c.style = c.column+1, r.uint16()
	}
}

// setResult takes a formula's saved result, which is a number unless its top 16 bits are all set.
func (c *xlsCells) setResult(result uint64) error {
	const isBoolean, isError = 1, 2
	kind, value := int(result&0xff), int(result>>16&0xff)
	switch {
	case result>>48 != 0xffff:
		return c.setNumber(math.Float64frombits(result))
	case kind == isBoolean:
		return c.set(booleanText(value == 1))
	case kind == isError:
		return c.set(errorText(value))
	}
	return nil
}

func (c *xlsCells) setNumber(n float64) error {
	return c.set(formatAt(c.formats, c.style).text(n, c.from1904))
}

func (c *xlsCells) set(text string) error { return c.into.set(c.row, c.column, text) }

var errorTexts = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!", 0x2a: "#N/A"}

func errorText(code int) string { return cmp.Or(errorTexts[code], "#VALUE!") }
