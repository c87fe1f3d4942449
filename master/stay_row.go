package master

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

// columns pairs each column of the stays table with its field. Reads and writes
// are both built from it.
func (s *Stay) columns() columns {
	return slices.Concat(columns{
		{"state", &s.State}, // First, since reads select it in two ways.
		{"id", &s.ID}, {"property_id", &s.Property}, {"room_id", &s.Room}, {"kind", &s.Kind},
		{"check_in", &s.Dates.From}, {"check_out", &s.Dates.To}, {"nights", &s.Nights}, {"walked", &s.Walked},
		{"earlier_rooms", &s.Earlier}, {"units", &s.Units}, {"quote", &s.Quote}, {"group_id", &s.Group}, {"expires_at", &s.Expires},
		{"source", &s.Source}, {"created_at", &s.Created}, {"remind_at", &s.remindAt}, {"follows_id", &s.Follows},
		{"quote_if_staying", &s.quoteIfStaying}, {"unreached", &s.Unreached}, {"unreached_among", &s.unreachedAmong}, {"turned_away", &s.turnedAway},
		{"merged_into", &s.MergedInto}, {"superseded", &s.Superseded}, {"borrowed", &s.guestCopied}, {"room_if_apart", &s.roomIfApart},
		{"seller_id", &s.Connection}, {"seller_ref", &s.SellerRef}, {"sold_room_id", &s.SoldRoom},
		{"code", &s.Code}, {"link", &s.Link}, {"summary", &s.Summary}, {"uid", &s.UID}, {"kept", &s.Kept}, {"may_be_echo", &s.MayBeEcho},
		{"leaving", &s.Leaving}, {"linked", &s.Linked}, {"phone_ending", &s.phoneEnding}, {"from_feed", &s.fromFeed},
		{"app", &s.App}, {"reference", &s.Reference}, {"shopper", &s.Shopper}, {"from_download", &s.fromDownload},
	}, s.StayDetails.columns(), s.StayMoney.columns(), s.StayPresence.columns(), s.EarlyEnd.columns())
}

// A hold reads as lapsed from the instant it runs out, whether or not a writer has ended it.
const stayState = `CASE WHEN s.state = 'held' AND s.expires_at <= nightbook_now() THEN 'lapsed' ELSE s.state END`

var (
	stayColumns     = new(Stay).columns()
	readStayColumns = stayState + `, ` + stayColumns[1:].list("s.")
	selectStays     = `SELECT ` + readStayColumns + ` FROM stays s `
	// An editor goes by the stored state: a hold that runs out while the lock is
	// held still has its counts, and is the next editor's to end.
	selectStoredStays = `SELECT ` + stayColumns.list("s.") + ` FROM stays s `
	// The subquery hides how many rooms there are, or the server would plan it afresh each time.
	selectLiveStays = selectStoredStays + `WHERE s.room_id = ANY((SELECT $1::uuid[])::uuid[]) AND s.state IN ('held', 'confirmed')`

	staysTable = newTable("stays", stayColumns.names()...)
	saveStay   = staysTable.upsert("id", "property_id", "created_at", "source", "app", "shopper")
)

func scanStay(row pgx.Row) (Stay, error) {
	var s Stay
	err := row.Scan(s.columns().fields()...)
	return s, orMissing(err, "stay")
}

// row returns the values of a copy of the stay, for [staysTable].
func (s Stay) row() []any {
	s.Earlier = append([]EarlierRoom{}, s.Earlier...) // A nil slice would be NULL.
	return s.columns().fields()
}

// GetStay returns one stay, in whatever state.
func GetStay(ctx context.Context, q Querier, id StayID) (Stay, error) {
	s, err := scanStay(q.QueryRow(ctx, selectStays+`WHERE s.id = $1`, id))
	return s, wrap(err, "read stay", id)
}

// Stay returns one of the locked property's stays.
func (e *Editor) Stay(ctx context.Context, id StayID) (Stay, error) {
	s, err := scanStay(e.tx.QueryRow(ctx, selectStoredStays+`WHERE s.id = $1 AND s.property_id = $2`, id, e.property.ID))
	return s, wrap(err, "read stay", id)
}

// stays runs a query that begins with [selectStoredStays].
func (e *Editor) stays(ctx context.Context, sql string, args ...any) ([]Stay, error) {
	stays, err := collect(ctx, e.tx, scanStay, sql, args...)
	return stays, wrap(err, "read the stays of property", e.property.ID)
}

// save queues the stay's row, whether or not it is new. It changes no count.
func (e *Editor) save(s Stay) {
	e.queue(saveStay, s.row()...)
	if s.State != Held {
		e.closeHoldAlerts(s)
	}
	if !s.MergedInto.IsZero() || !s.Connection.IsZero() && s.Room != s.SoldRoom {
		e.markRearranged()
	}
}
