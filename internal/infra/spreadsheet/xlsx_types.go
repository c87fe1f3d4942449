package spreadsheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excelize's row reader gives values alone. It takes XML that is cut short for the end of the sheet, and
// a missing string for an empty cell. Its other way loads a structure for every row up to the last
// formatted one, which is often row 1,048,576. So each sheet is first read here, for its cells' types.

type position struct{ row, column int }

type content int

const (
	holdsText content = iota
	holdsNumber
	holdsBoolean
	holdsNoResult
	holdsSharedString
)

type cellType struct {
	holds content
	index int // Of a number's style, or of a shared string.
}

type xlsxRow struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Name    string    `xml:"r,attr"`
		Type    string    `xml:"t,attr"`
		Style   int       `xml:"s,attr"`
		Formula *struct{} `xml:"f"`
		Value   *string   `xml:"v"`
	} `xml:"c"`
}

// cellTypes returns the types of a sheet's cells, apart from those that have their own text.
func (b xlsxBook) cellTypes(sheet string) (map[position]cellType, error) {
	part, err := b.sheetPart(sheet)
	if err != nil {
		return nil, err
	}
	types := map[position]cellType{}
	decoder := b.decoder(part)
	for number, filled := 0, 0; filled <= maxCells; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && decoder.InputOffset() > 0 {
			return types, nil
		}
		if err != nil {
			return nil, err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "row" {
			continue
		}
		row := xlsxRow{Number: number + 1}
		if err := decoder.DecodeElement(&row, &start); err != nil {
			return nil, err
		}
		if row.Number <= number || row.Number > excelize.TotalRows {
			return nil, errDamaged
		}
		number = row.Number
		count, err := row.addTypes(types)
		if err != nil {
			return nil, err
		}
		filled += count
	}
	return nil, errTooLarge
}

// addTypes returns how many of the row's cells have a value.
func (r xlsxRow) addTypes(types map[position]cellType) (filled int, err error) {
	column := 0
	for _, c := range r.Cells {
		previous := column
		if column++; c.Name != "" {
			column, _, err = excelize.CellNameToCoordinates(c.Name)
		}
		if err != nil || column <= previous {
			return 0, errDamaged
		}
		at, isNumber := position{r.Number - 1, column - 1}, c.Type == "" || c.Type == "n"
		value := *cmp.Or(c.Value, new(""))
		switch {
		case c.Formula != nil && (value == "" && isNumber || c.Value == nil && c.Type == "str"): // Only text can be empty.
			types[at] = cellType{holds: holdsNoResult}
		case value == "":
			continue
		case isNumber:
			types[at] = cellType{holdsNumber, c.Style}
		case c.Type == "s":
			index, err := strconv.Atoi(strings.TrimSpace(value))
			if err != nil || index < 0 {
				return 0, errDamaged
			}
			types[at] = cellType{holdsSharedString, index}
		case c.Type == "b":
			types[at] = cellType{holds: holdsBoolean}
		}
		filled++
	}
	return filled, nil
}

// sheetPart returns the name of a sheet's XML in the archive.
func (b xlsxBook) sheetPart(name string) (string, error) {
	var relationships struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	if err := b.decoder("xl/_rels/workbook.xml.rels").Decode(&relationships); err != nil {
		return "", err
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, r := range relationships.All {
			if sheet.Name != name || sheet.ID != r.ID {
				continue
			}
			target := strings.ReplaceAll(r.Target, `\`, "/")
			if fromRoot, ok := strings.CutPrefix(target, "/"); ok {
				return fromRoot, nil
			}
			return path.Join("xl", target), nil
		}
	}
	return "", errDamaged
}

// decoder reads a part of the archive. One that is missing is empty.
func (b xlsxBook) decoder(part string) *xml.Decoder {
	stored, _ := b.Pkg.Load(part)
	data, _ := stored.([]byte)
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = b.CharsetReader
	return decoder
}
