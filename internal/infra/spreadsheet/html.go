package spreadsheet

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"nightbook/internal/infra/charset"
)

// readHTML makes each table of a page a sheet, named by its number.
func readHTML(data []byte, into *workbook) error {
	text := charset.Decode(string(data))
	lower := strings.ToLower(text)
	switch {
	case strings.Contains(lower, "<workbook") && strings.Contains(lower, "urn:schemas-microsoft-com:office:spreadsheet"):
		return otherFormat("Excel 2003 XML")
	case !strings.Contains(lower, "<table"):
		return errNoTable
	case strings.LastIndex(lower, "</table") < strings.LastIndex(lower, "<td"): // The parser would close it in silence.
		return errDamaged
	}
	page, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return err
	}
	for node := range page.Descendants() {
		if node.DataAtom != atom.Table {
			continue
		}
		sheet, err := into.addSheet(strconv.Itoa(len(into.sheets) + 1))
		if err != nil {
			return err
		}
		if err := readTable(node, sheet); err != nil {
			return err
		}
	}
	return nil
}

// readTable puts a merged cell's text in its first row and column, as a workbook does.
func readTable(table *html.Node, into *grid) error {
	var freeFrom [maxColumns]int // For each column, the first row that no cell above covers.
	for row, tr := range tableRows(table) {
		column := 0
		for cell := range tr.ChildNodes() {
			if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
				continue
			}
			for column < maxColumns && freeFrom[column] > row {
				column++
			}
			if err := into.set(row, column, cellText(cell)); err != nil {
				return err
			}
			for end := min(column+span(cell, "colspan"), maxColumns); column < end; column++ {
				freeFrom[column] = row + span(cell, "rowspan")
			}
		}
	}
	return nil
}

func tableRows(table *html.Node) (rows []*html.Node) {
	for section := range table.ChildNodes() {
		for node := range section.ChildNodes() {
			if node.DataAtom == atom.Tr {
				rows = append(rows, node)
			}
		}
	}
	return rows
}

func span(cell *html.Node, attribute string) int {
	for _, a := range cell.Attr {
		if a.Key == attribute {
			n, _ := strconv.Atoi(a.Val)
			return min(max(n, 1), maxRows)
		}
	}
	return 1
}

// cellText is a cell's words as a browser shows them, without those of any table inside it.
func cellText(cell *html.Node) string {
	var lines []string
	for line := range strings.Lines(innerText(cell)) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func innerText(node *html.Node) string {
	if node.Type == html.TextNode {
		return strings.ReplaceAll(node.Data, "\n", " ")
	}
	var text strings.Builder
	for child := range node.ChildNodes() {
		switch child.DataAtom {
		case atom.Table, atom.Script, atom.Style:
		case atom.Br, atom.P, atom.Div:
			text.WriteString("\n" + innerText(child) + "\n")
		default:
			text.WriteString(innerText(child))
		}
	}
	return text.String()
}
