package spreadsheet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

const (
	// keptDigits is how many digits of a number spreadsheets keep. Those after are noise.
	keptDigits = 15
	// generalDecimals is the most that a cell with no format shows.
	generalDecimals = 10
	// minDecimals keeps the paise of an amount that is shown without them.
	minDecimals = 2

	lastDay = 2_958_465 // 31 December 9999.
)

type numberKind int

const (
	plainNumber numberKind = iota
	percentage
	dateOrTime
	duration
	boolean
)

// numberFormat is what a cell's format says about the meaning of its number. The zero value says nothing.
type numberFormat struct {
	kind     numberKind
	mark     string // A currency, or a phone number's plus with any country code.
	digits   int    // Leading zeros make up this many.
	decimals int    // Zero if the format does not fix them.
}

// builtInFormats has a code of the right kind for the formats that a file gives by number alone.
var builtInFormats = []struct {
	from, to int
	code     string
}{
	{1, 8, "0.00"}, {9, 10, "0.00%"}, {14, 22, "d"}, {27, 36, "d"}, {37, 44, "0.00"}, {45, 45, "d"}, {46, 46, "[h]"}, {47, 47, "d"}, {50, 58, "d"}, {71, 81, "d"},
}

var (
	markLiteral = regexp.MustCompile(`^(\+|[A-Z]{3}|[A-Z]{0,2}\p{Sc})$`)
	// leadingText is what a format shows before the number. nfp takes a quoted zero there for a placeholder.
	leadingText = regexp.MustCompile(`^("[^"]*"|\\.|[+1-9 (-])*`)
	countryCode = regexp.MustCompile(`^\+\d+$`)
	punctuation = regexp.MustCompile(`["\\ ()-]`)
)

// parseNumberFormat reads the format with that number, given the codes that the workbook defines.
func parseNumberFormat(id int, defined map[int]string) (f numberFormat) {
	code := defined[id]
	for _, builtIn := range builtInFormats {
		if code == "" && id >= builtIn.from && id <= builtIn.to {
			code = builtIn.code
		}
	}
	lead := leadingText.FindString(code)
	if prefix := punctuation.ReplaceAllString(lead, ""); countryCode.MatchString(prefix) {
		f.mark, code = prefix, code[len(lead):]
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return f
	}
	afterPoint := false
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			return numberFormat{kind: duration}
		case nfp.TokenTypeDateTimes:
			return numberFormat{kind: dateOrTime}
		case nfp.TokenTypeExponential:
			return numberFormat{}
		case nfp.TokenTypePercent:
			f.kind = percentage
		case nfp.TokenTypeDecimalPoint:
			afterPoint = true
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder:
			if afterPoint {
				f.decimals = min(max(minDecimals, len(token.TValue)), keptDigits)
				continue
			}
			f.digits, f.decimals = f.digits+strings.Count(token.TValue, "0"), minDecimals
		case nfp.TokenTypeLiteral:
			if token.TValue == "TRUE" { // LibreOffice saves a boolean as a number in this format.
				return numberFormat{kind: boolean}
			}
			if literal := strings.Trim(token.TValue, " ("); markLiteral.MatchString(literal) {
				f.mark = literal
			}
		case nfp.TokenTypeCurrencyLanguage:
			for _, part := range token.Parts {
				if part.Token.TType == nfp.TokenSubTypeCurrencyString {
					f.mark = part.Token.TValue
				}
			}
		}
	}
	return f
}

// text writes a cell's number in one way for each kind of format. A workbook counts its days from 1900 or from 1904.
func (f numberFormat) text(n float64, from1904 bool) string {
	isDays := n >= 0 && n < lastDay
	switch {
	case f.kind == duration && isDays, f.kind == dateOrTime && isDays && n < 1:
		return clockText(seconds(n))
	case f.kind == dateOrTime && isDays:
		return dateText(seconds(n), from1904)
	case f.kind == boolean:
		return booleanText(n != 0)
	case f.kind == percentage:
		return f.decimalText(n*100) + "%"
	}
	return f.mark + f.decimalText(n)
}

const secondsInDay = 24 * 60 * 60

func seconds(days float64) int64 { return int64(math.Round(days * secondsInDay)) }

func clockText(seconds int64) string {
	return strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ":00")
}

func dateText(seconds int64, from1904 bool) string {
	dayZero := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	date := dayZero.AddDate(0, 0, int(seconds/secondsInDay)).Format(time.DateOnly)
	if seconds%secondsInDay == 0 {
		return date
	}
	return date + " " + clockText(seconds%secondsInDay)
}

// decimalText gives an exponent only to a number that has lost digits, so that it is not taken for a booking's.
func (f numberFormat) decimalText(n float64) string {
	if math.Abs(n) >= math.Pow10(keptDigits) {
		return strconv.FormatFloat(n, 'E', keptDigits-1, 64)
	}
	scale := math.Pow10(cmp.Or(f.decimals, generalDecimals))
	n = withoutNoise(math.Round(withoutNoise(n*scale)) / scale)
	if n == 0 {
		return "0"
	}
	text := strconv.FormatFloat(n, 'f', -1, 64)
	if n > 0 && n == math.Trunc(n) {
		return strings.Repeat("0", max(0, f.digits-len(text))) + text
	}
	return text
}

func withoutNoise(n float64) float64 {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'E', keptDigits-1, 64), 64)
	return n
}

func booleanText(yes bool) string { return strings.ToUpper(strconv.FormatBool(yes)) }

// formatAt returns the format of a cell's style, if the workbook has that style.
func formatAt(byStyle []numberFormat, style int) numberFormat {
	if style < 0 || style >= len(byStyle) {
		return numberFormat{}
	}
	return byStyle[style]
}
