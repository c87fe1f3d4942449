package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"nightbook/master/night"
)

// registerTypes makes instants scan as UTC, and sets of nights quick to send and read.
func registerTypes(_ context.Context, conn *pgx.Conn) error {
	types := conn.TypeMap()
	instant := &pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}}
	types.RegisterType(instant)
	types.RegisterType(&pgtype.Type{Name: "_timestamptz", OID: pgtype.TimestamptzArrayOID, Codec: &pgtype.ArrayCodec{ElementType: instant}})
	stock, _ := types.TypeForOID(pgtype.DatemultirangeOID)
	types.RegisterType(&pgtype.Type{Name: stock.Name, OID: stock.OID, Codec: nightsCodec{stock.Codec}})
	return nil
}

// nightsCodec carries a [night.Set] in the server's binary form. Without it the driver
// goes by way of the set's text, at many times the cost.
type nightsCodec struct{ pgtype.Codec }

func (c nightsCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.(night.Set); ok && format == pgtype.BinaryFormatCode {
		return nightsPlan{}
	}
	return c.Codec.PlanEncode(m, oid, format, value)
}

func (c nightsCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, ok := target.(*night.Set); ok && format == pgtype.BinaryFormatCode {
		return nightsPlan{}
	}
	return c.Codec.PlanScan(m, oid, format, target)
}

// The form is a count, and then for each range its size, its flags and two dates with their sizes.
const (
	word      = 4
	rangeSize = 1 + 4*word
	halfOpen  = 0x02
)

// serverEpoch is the date from which PostgreSQL counts.
var serverEpoch = night.Date(2000, time.January, 1)

type nightsPlan struct{}

func (nightsPlan) Encode(value any, buf []byte) ([]byte, error) {
	put := func(n int) { buf = binary.BigEndian.AppendUint32(buf, uint32(n)) } //nolint:gosec // Two's complement, as the server reads it.
	runs := value.(night.Set).Runs()
	put(len(runs))
	for _, run := range runs {
		put(rangeSize)
		buf = append(buf, halfOpen)
		for _, bound := range []night.Night{run.From, run.To} {
			put(word)
			put(bound.Sub(serverEpoch))
		}
	}
	return buf, nil
}

var errNotNights = errors.New("a null or unbounded range is no set of nights")

func (nightsPlan) Scan(src []byte, target any) error {
	if len(src) < word {
		return errNotNights
	}
	date := func(b []byte) night.Night { return serverEpoch + night.Night(binary.BigEndian.Uint32(b)) } //nolint:gosec // Two's complement.
	runs := make([]night.Range, 0, len(src)/(word+rangeSize))
	for r := range slices.Chunk(src[word:], word+rangeSize) {
		if len(r) < word+rangeSize || r[word] != halfOpen {
			return errNotNights
		}
		runs = append(runs, night.Range{From: date(r[1+2*word:]), To: date(r[1+4*word:])})
	}
	*target.(*night.Set) = night.SetOf(runs...)
	return nil
}
