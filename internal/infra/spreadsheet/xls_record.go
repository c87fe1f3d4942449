package spreadsheet

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
)

// The records that matter here, by their names in [MS-XLS].
const (
	recordFormula    = 0x0006
	recordEOF        = 0x000a
	recordDate1904   = 0x0022
	recordFilePass   = 0x002f
	recordContinue   = 0x003c
	recordBoundSheet = 0x0085
	recordMulRk      = 0x00bd
	recordRString    = 0x00d6
	recordXF         = 0x00e0
	recordSST        = 0x00fc
	recordLabelSst   = 0x00fd
	recordNumber     = 0x0203
	recordLabel      = 0x0204
	recordBoolErr    = 0x0205
	recordString     = 0x0207
	recordRK         = 0x027e
	recordFormat     = 0x041e
	recordBOF        = 0x0809
)

// record is a record with those that continue it. Reading past its end gives zeros, and sets overrun.
type record struct {
	id      int
	data    []byte
	more    [][]byte
	overrun bool
}

// cutRecord takes the first record off a stream.
func cutRecord(stream []byte) (r *record, rest []byte, err error) {
	for r == nil || len(stream) >= 2 && binary.LittleEndian.Uint16(stream) == recordContinue {
		header := record{data: stream}
		id, size := header.uint16(), header.uint16()
		if header.overrun || size > len(header.data) {
			return nil, nil, errDamaged
		}
		data := header.data[:size]
		stream = header.data[size:]
		if r == nil {
			r = &record{id: id, data: data}
			continue
		}
		r.more = append(r.more, data)
	}
	return r, stream, nil
}

// exhausted moves on to the next part if this one has been read, and reports whether there is none.
func (r *record) exhausted() bool {
	for len(r.data) == 0 && len(r.more) > 0 {
		r.data, r.more = r.more[0], r.more[1:]
	}
	return len(r.data) == 0
}

func (r *record) uint8() int {
	if r.exhausted() {
		r.overrun = true
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return int(b)
}

func (r *record) uint16() int { return r.uint8() | r.uint8()<<8 }

func (r *record) uint32() uint32 { return uint32(r.uint16()) | uint32(r.uint16())<<16 } //nolint:gosec // Each is 16 bits.

func (r *record) uint64() uint64 { return uint64(r.uint32()) | uint64(r.uint32())<<32 }

func (r *record) skip(bytes int64) {
	for ; bytes > 0 && !r.overrun; bytes-- {
		r.uint8()
	}
}

// rk reads a number that is packed into 30 bits and two flags.
func (r *record) rk() float64 {
	const hundredths, whole = 1, 2
	packed := r.uint32()
	n := math.Float64frombits(uint64(packed&^(hundredths|whole)) << 32)
	if packed&whole != 0 {
		n = float64(int32(packed) >> 2) //nolint:gosec // The sign is meant.
	}
	if packed&hundredths != 0 {
		return n / 100
	}
	return n
}

// text reads a string of that many UTF-16 units. They take one byte each or two,
// and a string that runs on into the next part says afresh which.
func (r *record) text(length int) string {
	const twoBytes, hasPhonetics, hasRuns, runBytes = 1, 4, 8, 4
	flags := r.uint8()
	var trailing int64
	if flags&hasRuns != 0 {
		trailing += int64(r.uint16()) * runBytes
	}
	if flags&hasPhonetics != 0 {
		trailing += int64(r.uint32())
	}
	var units []uint16
	for len(units) < length && !r.overrun {
		if len(r.data) == 0 {
			flags = r.uint8()
		}
		unit := r.uint8()
		if flags&twoBytes != 0 {
			unit |= r.uint8() << 8
		}
		units = append(units, uint16(unit)) //nolint:gosec // It is 16 bits.
	}
	r.skip(trailing)
	return string(utf16.Decode(units))
}
