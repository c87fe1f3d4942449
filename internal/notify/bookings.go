package notify

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/locale"
	"nightbook/master"
)

// newBookings moves on the cursor of each property that somebody follows, and
// returns the lines that it passed. Versions rise in commit order, so none is skipped.
const newBookings = `
	WITH behind AS (
		SELECT p.id, p.name, p.account_id, p.version, coalesce(c.version, 0) AS seen, d.since
		FROM properties p JOIN (SELECT account_id, min(created_at) AS since FROM destinations WHERE bookings GROUP BY account_id) d
			ON d.account_id = p.account_id OR d.account_id IS NULL
		LEFT JOIN booking_cursors c ON c.property_id = p.id WHERE p.version > coalesce(c.version, 0)
	), followed AS (
		SELECT id, name, account_id, version, seen, min(since) AS since FROM behind GROUP BY id, name, account_id, version, seen
	), moved AS (
		INSERT INTO booking_cursors SELECT id, version FROM followed ON CONFLICT (property_id) DO UPDATE SET version = excluded.version)
	SELECT s.id::text, p.id::text, p.name, r.name,
		CASE WHEN isempty(h.nights) THEN datemultirange(daterange(s.check_in, s.check_out)) ELSE h.nights END,
		p.account_id, h.version, h.action = 'cancelled' AS cancelled, s.source, s.app, s.kind, h.at
	FROM followed p JOIN history h ON h.property_id = p.id AND h.stay_id IS NOT NULL AND h.version > p.seen AND h.version <= p.version
	JOIN stays s ON s.id = h.stay_id JOIN rooms r ON r.id = s.room_id
	WHERE h.action IN ('booked', 'sold', 'cancelled') AND s.kind <> 'block' AND (NOT isempty(h.nights) OR s.kind = 'booking') AND h.at >= p.since
		AND NOT EXISTS (SELECT FROM stays f WHERE f.id = s.follows_id AND (h.action = 'booked' OR f.check_out > s.check_in)) -- Only a change of room.
		AND NOT EXISTS ( -- A reservation that is in two feeds is announced by the first to show it, and the last to drop it.
			SELECT FROM stays t WHERE (t.id = s.merged_into OR t.merged_into = coalesce(s.merged_into, s.id)) AND t.id <> s.id
				AND t.seller_id IS NOT NULL AND s.code <> '' AND upper(t.code) = upper(s.code)
				AND CASE WHEN h.action = 'cancelled' THEN t.id = s.merged_into ELSE t.id < s.id END)
	ORDER BY p.id, h.version, cancelled DESC, h.id`

type bookingLine struct {
	item

	Account   master.AccountID
	Version   int64
	Cancelled bool
	Source    string
	App       string
	Kind      string
	At        time.Time
}

// announceBookings queues each booking and cancellation for the destinations that
// want them. Those of one commit, such as a first import, share a message.
func (s *Service) announceBookings(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := advisoryLock(ctx, tx, "bookings"); err != nil {
			return err
		}
		lines, err := query[bookingLine](ctx, tx, newBookings)
		if err != nil {
			return err
		}
		batch := &pgx.Batch{}
		first := 0
		for i, l := range lines {
			if i+1 < len(lines) && l.sharesMessage(lines[i+1]) {
				continue
			}
			batch.Queue(`
				INSERT INTO deliveries (destination_id, message)
				SELECT id, $3::json->language FROM destinations
				WHERE bookings AND stopped_at IS NULL AND (account_id = $1 OR account_id IS NULL) AND created_at <= $2`,
				l.Account, l.At, inEachLanguage(l.At, func(p locale.Printer) message { return s.bookingMessage(p, lines[first:i+1]) }))
			first = i + 1
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

func (l bookingLine) sharesMessage(next bookingLine) bool {
	return l.Property == next.Property && l.Version == next.Version && l.Cancelled == next.Cancelled
}

func (s *Service) bookingMessage(p locale.Printer, lines []bookingLine) message {
	event, page := "booking.created", "/stays/"+lines[0].ID
	if lines[0].Cancelled {
		event = "booking.cancelled"
	}
	if len(lines) > 1 {
		page = "/properties/" + lines[0].Property + "/calendar"
	}
	entries := make([]entry, len(lines))
	for i, l := range lines {
		entries[i] = entry{l.item, s.bookingWords(p, l)}
	}
	return compose(p, event, p.T("message."+event), entries, s.PublicURL+page)
}

func (s *Service) bookingWords(p locale.Printer, l bookingLine) string {
	site := siteName(p, s.Sites, l.Source)
	if l.App != "" {
		site = p.T("site.app")
	}
	if l.App != "" && master.AppIsNamed(l.App) {
		site = l.App
	}
	switch direct := l.Source == master.Direct && l.App == ""; {
	case direct && l.Cancelled:
		return p.T("message.cancelled_direct")
	case direct:
		return p.T("message.booked_direct")
	case l.Cancelled:
		return p.T("message.cancelled", "Site", site)
	case l.Kind == "unknown":
		return p.T("message.closed", "Site", site)
	}
	return p.T("message.booked", "Site", site)
}
