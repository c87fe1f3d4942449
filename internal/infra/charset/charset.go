// Package charset turns the bytes of a feed or a sheet into text.
package charset

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads data as its byte-order mark says, else as UTF-8, else as Windows-1252.
// x/net/html/charset will not do: it takes UTF-8 with no accent in its first 1,024
// bytes for Windows-1252.
func Decode(data string) string {
	if utf8.ValidString(data) {
		return DecodeMarked(data)
	}
	return decode(data, charmap.Windows1252)
}

// DecodeMarked decodes data that begins with a byte-order mark, and returns any other as it is.
func DecodeMarked(data string) string { return decode(data, encoding.Nop) }

func decode(data string, unmarked encoding.Encoding) string {
	text, _, _ := transform.String(unicode.BOMOverride(unmarked.NewDecoder()), data) // These decoders accept any bytes.
	return text
}
