package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"
)

// Unavailable reports whether err, from a database call, means that the server
// is down, unreachable, full or shutting down, so that a later try may succeed.
//
// The driver passes on a broken connection as a bare EOF or network error, so
// those count whatever their origin, unless an HTTP client returned them.
func Unavailable(err error) bool {
	if errors.Is(err, context.Canceled) || is[*url.Error](err) {
		return false
	}
	if is[*pgconn.ConnectError](err) {
		return true
	}
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connectionLost, protocolViolation, operatorStop, tooManyConnections = "08", "08P01", "57P", "53300"
		const idleTooLong, diskFull, readOnly = "25P03", "53100", "25006" // A standby, as during a failover, is read-only.
		return strings.HasPrefix(reply.Code, connectionLost) && reply.Code != protocolViolation ||
			strings.HasPrefix(reply.Code, operatorStop) ||
			slices.Contains([]string{tooManyConnections, idleTooLong, diskFull, readOnly}, reply.Code)
	}
	return is[*net.OpError](err) ||
		errors.Is(err, io.EOF) ||
		errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, puddle.ErrClosedPool)
}

func is[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}
