package master

import (
	"cmp"
	"context"

	"nightbook/master/night"
	"nightbook/master/phone"
)

// StayFilter selects stays. A zero field does not narrow.
type StayFilter struct {
	Scope

	Room       RoomID
	Connection ConnectionID
	Group      GroupID
	App        string
	Reference  string
	Kind       Kind
	States     []State
	Dates      night.Range // Stays that have a night in this range.
	// Merged includes the stays that another live stay stands for.
	Merged bool
	// Text is part of the guest's name or phone, the code, the reference or the note.
	Text string
	// Order is that of the list. The zero value is oldest first.
	Order StayOrder
}

// StayOrder is an order in which to list stays.
type StayOrder int

// The orders of stays.
const (
	OldestFirst StayOrder = iota
	EarliestArrivalFirst
	LatestArrivalFirst
)

// sql returns the condition for the page after stay $14, and the ORDER BY that goes with it.
func (o StayOrder) sql() (after, by string) {
	const last = ` (SELECT check_in, id FROM stays WHERE id = $14)`
	switch o {
	case EarliestArrivalFirst:
		return `(s.check_in, s.id) >` + last, `s.check_in, s.id`
	case LatestArrivalFirst:
		return `(s.check_in, s.id) <` + last, `s.check_in DESC, s.id DESC`
	default:
		return `s.id > $14`, `s.id`
	}
}

// hasPhone is the SQL that looks in a typed number for any of those that [phone.Sought] gave.
func hasPhone(column, sought string) string {
	digits := `regexp_replace(translate(` + column + `, '०१२३४५६७८९', '0123456789'), '[^0-9]', '', 'g')`
	return `EXISTS (SELECT FROM unnest(` + sought + `::text[]) sought WHERE strpos(` + digits + `, sought) > 0)`
}

// inStayFilter is the SQL condition for [StayFilter.args] as $1 to $13, on the stays s and their properties p.
var inStayFilter = inScope + ` AND ($3::uuid IS NULL OR s.room_id = $3) AND ($4::uuid IS NULL OR s.seller_id = $4)
	AND ($5 = '' OR s.app = $5) AND ($6 = '' OR s.reference = $6) AND ($7 = '' OR s.kind = $7)
	AND ($8::text[] IS NULL OR ` + stayState + ` = ANY($8))
	AND (isempty($9::datemultirange) OR daterange(s.check_in, s.check_out) && $9 OR s.nights && $9)
	AND ($10 OR NOT EXISTS (SELECT FROM stays m WHERE m.id = s.merged_into AND m.state = 'confirmed'))
	AND ($11 = '' OR strpos(lower(concat_ws(' ', s.guest_name, s.code, s.reference, s.note, s.summary, s.phone_ending)), lower($11)) > 0
		OR ` + hasPhone("s.guest_phone", "$12") + `)
	AND ($13::uuid IS NULL OR s.group_id = $13)`

func (f StayFilter) args() ([]any, error) {
	return []any{
		f.Account, f.Property, f.Room, f.Connection, f.App, f.Reference, f.Kind, f.States, night.SetOf(f.Dates), f.Merged, f.Text, phone.Sought(f.Text), f.Group,
	}, cmp.Or(CheckLine("reference", f.Reference), CheckLine("q", f.Text))
}

// Stays lists stays.
func Stays(ctx context.Context, q Querier, f StayFilter, page Page[Stay]) ([]Stay, error) {
	args, err := f.args()
	if err != nil {
		return nil, err
	}
	after, by := f.Order.sql()
	return list(ctx, q, scanStay, selectStays+`JOIN properties p ON p.id = s.property_id
		WHERE `+inStayFilter+` AND ($14::uuid IS NULL OR `+after+`)
		ORDER BY `+by+` LIMIT nullif($15, 0)`, append(args, page.After, page.Limit)...)
}
