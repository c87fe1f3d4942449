package backup

import (
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// utf8Rows passes on rows, one to a Write, as valid UTF-8. Only a database of another
// encoding has bytes that are not, put there by a restore or by hand. They are read as
// Windows-1252, the superset of Latin-1, since a single one would make the backup unrestorable.
type utf8Rows struct{ to io.Writer }

func (w utf8Rows) Write(row []byte) (int, error) {
	if utf8.Valid(row) {
		return w.to.Write(row)
	}
	var valid []byte
	for rest := row; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(rest[0])
		}
		valid, rest = utf8.AppendRune(valid, r), rest[size:]
	}
	_, err := w.to.Write(valid)
	return len(row), err
}

// ungarbler returns what restores the text of a backup. The nightbook that wrote backups
// in clear had a database of another encoding convert text that was UTF-8 already, and did
// not record that. But only then does every table convert back to valid UTF-8.
func (f *File) ungarbler() transform.Transformer {
	if f.Encrypted() {
		return transform.Nop
	}
	for _, charset := range []*charmap.Charmap{charmap.ISO8859_1, charmap.Windows1252} {
		back := transform.Chain(charset.NewEncoder(), encoding.UTF8Validator)
		fails := func(t Table) bool {
			return f.read(t, nil, func(r io.Reader) error { return discard(transform.NewReader(r, back)) }) != nil
		}
		if !slices.ContainsFunc(f.Tables, fails) {
			return back
		}
	}
	return transform.Nop
}
