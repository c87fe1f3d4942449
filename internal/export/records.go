package export

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"nightbook/channels"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/refusal"
)

// ofAccount keeps a table x to the properties of the account $1.
const ofAccount = ` x JOIN properties p ON p.id = x.property_id AND p.account_id = $1 `

const inRoom = ofAccount + `LEFT JOIN rooms r ON r.id = x.room_id `

// records are the files of an export that are only for reading. None has a secret,
// nor anything of another account that the host's pages do not show. Whatever may
// hold people's words must be of type text, to be guarded.
var records = map[string]string{ //nolint:gosec // Queries, one of which lists tokens by name.
	"account.csv":            `SELECT name, created_at, left_at FROM accounts WHERE id = $1`,
	"people.csv":             `SELECT name, email, language, created_at, EXISTS (SELECT FROM accounts WHERE owner_id = people.id) AS owner, role FROM people WHERE account_id = $1 ORDER BY id`,
	"tokens.csv":             `SELECT name, created_at, maker_name AS made_by, role FROM tokens WHERE account_id = $1 ORDER BY id`,
	"alert-destinations.csv": `SELECT kind, label, language, bookings, created_at, maker_name AS made_by FROM destinations WHERE account_id = $1 ORDER BY id`,
	"alerts.csv": `SELECT p.name AS property, r.name AS room, x.kind, x.source AS site, x.nights, x.detail, x.opened_at, x.closed_at
		FROM alerts` + inRoom + `ORDER BY x.id`,
	"history.csv": `SELECT x.at, p.name AS property, r.name AS room, x.stay_id AS stay, x.nights, x.action, x.actor, x.detail
		FROM history` + inRoom + `ORDER BY x.id`,
	"stays.csv": `SELECT x.id AS stay, p.name AS property, r.name AS room, sold.name AS sold_as, x.kind, x.state, x.check_in, x.check_out,
			x.nights, x.walked AS nights_elsewhere, x.units, ` + master.StayDetailsSQL("x") + `, x.source AS site, x.code,
			x.link, x.summary, x.app, x.reference, p.currency, translate(x.quote->>'prices', '[] ', '{}')::bigint[] AS prices_minor,
			(x.quote->>'total')::bigint AS total_minor, x.quote->>'lines' AS total_lines, f.paid AS paid_minor, f.arrived,
			x.no_show, x.left_on AS left_early_on, x.merged_into AS same_guest_as, x.group_id AS group, x.follows_id AS follows, x.created_at,
			x.payout AS payout_minor, x.commission AS commission_minor, x.refunded AS nights_refunded, x.replaces, nullif(x.cancellation_terms, 'null') AS cancellation_terms,
			x.cancelled_by, x.cancellation_reason, x.cancellation_fee AS cancellation_fee_minor, x.cancellation_refund AS cancellation_refund_minor,
			(SELECT string_agg(was.name || ' until ' || (leg->>'until'), '; ' ORDER BY leg->>'until')
				FROM jsonb_array_elements(x.earlier_rooms) leg JOIN rooms was ON was.id = (leg->>'room')::uuid) AS earlier_rooms,
			x.phone_ending AS guest_phone_ending, x.paid_to_app AS paid_to_app_minor
		FROM stays` + inRoom + `LEFT JOIN rooms sold ON sold.id = x.sold_room_id LEFT JOIN stay_facts f ON f.stay_id = x.id ORDER BY x.id`,

	"payments.csv": `SELECT x.stay_id AS stay, p.name AS property, x.paid_on, x.recorded_at, p.currency, x.amount AS amount_minor, x.method, x.reference, x.recorded_by,
			x.correction
		FROM payments` + ofAccount + `ORDER BY x.id`,

	"past-prices.csv": `SELECT p.name AS property, r.name AS room, x.nights, p.currency, x.price AS price_minor FROM past_prices` + inRoom + `ORDER BY 1, 2, 3`,
	"check-ins.csv": `SELECT x.id AS stay, p.name AS property, r.name AS room, x.checked_in_at, x.checked_out_at, array_to_string(x.unit_names, ', ') AS unit_names
		FROM stays` + inRoom + `WHERE x.checked_in_at IS NOT NULL OR x.checked_out_at IS NOT NULL ORDER BY x.id`,
	"cleanings.csv": `SELECT p.name AS property, r.name AS room, x.unit_name, x.vacated_on, x.cleaned_at
		FROM cleanings` + inRoom + `ORDER BY x.cleaned_at, 1, 2, 3`,
	"cleaner-links.csv": `SELECT p.name AS property, x.name, x.language, x.created_at, x.maker_name AS made_by FROM cleaner_links` + ofAccount + `ORDER BY x.id`,

	"listings.csv": `SELECT x.site, x.title, p.name AS property, r.name AS room
		FROM listing_rooms x LEFT JOIN rooms r ON r.id = ANY(x.room_ids) LEFT JOIN properties p ON p.id = r.property_id WHERE x.account_id = $1 ORDER BY 1, 2, 4`,

	"reserves.csv": `SELECT p.name AS property, r.name AS room, x.source AS site, x.units FROM reserves` + inRoom + `ORDER BY 1, 2, 3`,
	"tasks.csv": `SELECT p.name AS property, r.name AS room, c.site, x.action, x.nights, x.state, x.asked_at, x.ended_at, x.done_by
		FROM tasks` + ofAccount + `JOIN connections c ON c.id = x.connection_id JOIN rooms r ON r.id = c.room_id ORDER BY x.id`,
	"festivals.csv": `SELECT p.name AS property, x.name, x.nights, x.leave_out::text, x.last_units, x.fixed, x.created_at, x.ended_at
		FROM festivals` + ofAccount + `ORDER BY x.id`,
	"allotments.csv": `SELECT p.name AS property, r.name AS room, x.source AS site, x.nights, x.last_units, x.created_at
		FROM allotments` + inRoom + `ORDER BY x.id`,

	"billing.csv": `SELECT p.name AS property, x.legal_name, x.address, x.gstin FROM bill_issuers` + ofAccount + `ORDER BY p.id`,
	"bills.csv": `SELECT x.number, x.issued_on, p.name AS property, x.gstin, x.stays, x.buyer->>'name' AS buyer, x.buyer->>'address' AS buyer_address,
			x.buyer->>'state' AS buyer_state, x.buyer->>'gstin' AS buyer_gstin, x.content->>'currency' AS currency, (x.content->'total')::bigint AS total_minor,
			x.content::text, x.issued_by, (SELECT number FROM bills WHERE id = x.replaced_by) AS replaced_by
		FROM bills` + ofAccount + `ORDER BY x.id`,

	"double-bookings.csv": `SELECT x.id AS case, p.name AS property, r.name AS room, x.nights, x.stays, x.certainty, x.opened_at, x.closed_at, x.outcome,
			x.cause, x.cause_site, x.by_hand, x.reason
		FROM cases` + inRoom + `ORDER BY x.id`,
	"case-notes.csv": `SELECT x.case_id AS case, p.name AS property, x.at, x.actor, x.action, x.detail, x.about, x.guest
		FROM case_log` + ofAccount + `WHERE NOT x.internal ORDER BY x.at, x.id`,
	"case-events.csv": `SELECT x.case_id AS case, p.name AS property, x.at, x.recorded_at, x.kind, x.site, x.site_name,
		x.stay_id AS stay, x.nights, x.actor, x.guest, x.detail FROM case_events` + ofAccount + `ORDER BY x.case_id, x.at, x.id`,
	"moved-guests.csv": `SELECT x.case_id AS case, p.name AS property, x.stay_id AS stay, x.nights, x.place, x.undone
		FROM walks` + ofAccount + `ORDER BY x.id`,
	"offers-made.csv": `SELECT x.case_id AS case, p.name AS property, x.stay_id AS stay, host.name AS offered_property, r.name AS offered_room,
			hold.check_in, hold.check_out, x.state, x.decided_at
		FROM offers` + ofAccount + `JOIN properties host ON host.id = x.host_property_id JOIN stays hold ON hold.id = x.hold_id
		JOIN rooms r ON r.id = hold.room_id ORDER BY x.id`,
	"offers-received.csv": `SELECT p.name AS property, r.name AS room, x.id AS stay, x.check_in, x.check_out, o.state, o.decided_at
		FROM stays` + inRoom + `JOIN offers o ON o.hold_id = x.id AND o.property_id <> x.property_id ORDER BY o.id`,
	"settlement-payments.csv": `SELECT x.id AS payment, x.marked_at, x.payer, x.payee, x.currency, x.amount AS amount_minor, x.reference, x.unmarked_at AS taken_back_at
		FROM settlement_payments x WHERE $1::uuid::text IN (x.payer, x.payee) ORDER BY x.id`,
	"rescue-plans.csv": `SELECT p.name AS property, x.made_at, x.mover AS who_moves, x.host_percent FROM rescue_plans` + ofAccount + `ORDER BY x.id`,
}

// connectionsRecord is the query of connections.csv, which has two columns for each hub.
func connectionsRecord(drivers channels.Registry) string {
	var columns, joins strings.Builder
	for _, hub := range channels.DriversAs[channels.Exporter](drivers) {
		fmt.Fprintf(&columns, `, %[1]s.property AS %[1]s_property, %[1]s.mapping AS %[1]s_mapping`, hub.Kind())
		fmt.Fprintf(&joins, ` LEFT JOIN (%[2]s) %[1]s ON %[1]s.connection_id = x.id`, hub.Kind(), hub.ExportSQL())
	}
	return `SELECT p.name AS property, r.name AS room, x.site, x.kind, x.name, x.created_at, x.succeeded_at AS last_read_at,
			round(s.markup / 100.0, 2) AS markup_percent, nullif(s.max_units, 0) AS max_units, s.keep_last, s.share_guests` + columns.String() + `
		FROM connections` + inRoom + `LEFT JOIN pushers s ON s.connection_id = x.id` + joins.String() + ` ORDER BY x.id`
}

// messageColumns names, by file, the column that holds a [refusal.Message]. It is exported in English.
var messageColumns = map[string]string{"alerts.csv": "detail", "history.csv": "detail", "case-events.csv": "detail"}

// writeRecord writes a file's rows as PostgreSQL spells them.
func writeRecord(ctx context.Context, q master.Querier, file, query string, account master.AccountID, w io.Writer) error {
	rows, err := q.Query(ctx, query, pgx.QueryResultFormats{pgx.TextFormatCode}, account)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, table := rows.FieldDescriptions(), [][]string{nil}
	for _, column := range columns {
		table[0] = append(table[0], column.Name)
	}
	for rows.Next() {
		cells := make([]string, len(columns))
		for i, raw := range rows.RawValues() {
			cells[i] = string(raw)
			if columns[i].Name == messageColumns[file] {
				cells[i] = refusal.FromStored(cells[i]).String()
			}
			if columns[i].DataTypeOID == pgtype.TextOID {
				cells[i] = spreadsheet.Text(cells[i])
			}
		}
		table = append(table, cells)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return spreadsheet.Write(w, table)
}
