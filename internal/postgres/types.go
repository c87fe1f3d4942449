package postgres

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"nightbook/master/night"
)

// registerTypes makes instants scan as UTC, and sets of nights quick to send.
func registerTypes(_ context.Context, conn *pgx.Conn) error {
	types := conn.TypeMap()
	instant := &pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}}
	types.RegisterType(instant)
	types.RegisterType(&pgtype.Type{Name: "_timestamptz", OID: pgtype.TimestamptzArrayOID, Codec: &pgtype.ArrayCodec{ElementType: instant}})
	stock, _ := types.TypeForOID(pgtype.DatemultirangeOID)
	types.RegisterType(&pgtype.Type{Name: stock.Name, OID: stock.OID, Codec: nightsCodec{stock.Codec}})
	return nil
}

// nightsCodec writes a [night.Set] in the server's binary form. Without it the driver
// gets there by way of the set's text, at many times the cost.
type nightsCodec struct{ pgtype.Codec }

func (c nightsCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.(night.Set); ok && format == pgtype.BinaryFormatCode {
		return nightsPlan{}
	}
	return c.Codec.PlanEncode(m, oid, format, value)
}

type nightsPlan struct{}

// serverEpoch is the date from which PostgreSQL counts.
var serverEpoch = night.Date(2000, time.January, 1)

func (nightsPlan) Encode(value any, buf []byte) ([]byte, error) {
	const dateSize, rangeSize, halfOpen = 4, 1 + 2*(4+4), 0x02
	put := func(n int) { buf = binary.BigEndian.AppendUint32(buf, uint32(n)) } //nolint:gosec // Two's complement, as the server reads it.
	runs := value.(night.Set).Runs()
	put(len(runs))
	for _, run := range runs {
		put(rangeSize)
		buf = append(buf, halfOpen)
		for _, bound := range []night.Night{run.From, run.To} {
			put(dateSize)
			put(bound.Sub(serverEpoch))
		}
	}
	return buf, nil
}
