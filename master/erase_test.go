package master_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// fill gives every field of a struct a value, so that a new field is tested with no change here.
func fill(t *testing.T, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case v.Kind() == reflect.String:
		v.SetString("private@example.com")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(2)
	default:
		t.Fatalf("teach fill to make a %s", v.Type())
	}
}

func (h *house) eraseGuests(before int) {
	h.t.Helper()
	h.ok(pgx.BeginFunc(h.t.Context(), h.Pool, func(tx pgx.Tx) error { return master.EraseGuests(h.t.Context(), tx, today.Add(before)) }))
}

func TestEveryDetailOfAStayIsStoredAndThenErased(t *testing.T) {
	h := newHouse(t)
	c := claim(h.room(1), 1, 3)
	fill(t, reflect.ValueOf(&c.StayDetails).Elem())
	if filled := (master.StayDetails{}).Or(c.StayDetails); filled != c.StayDetails {
		t.Errorf("Or gave %+v, want %+v", filled, c.StayDetails)
	}
	booked, err := h.tryBook(c)
	h.ok(err)

	for _, step := range []struct {
		before int
		want   master.StayDetails
	}{{3, c.StayDetails}, {4, master.StayDetails{Guest: c.Guest.Anonymous()}}} {
		h.eraseGuests(step.before)
		stay, err := master.GetStay(t.Context(), h.Pool, booked.ID)
		h.ok(err)
		if stay.StayDetails != step.want {
			t.Errorf("after erasing those who left before day %d, the details are %+v, want %+v", step.before, stay.StayDetails, step.want)
		}
	}
}

func TestABlocksNoteStaysTextInItsHistoryUntilItIsErased(t *testing.T) {
	h := newHouse(t)
	c := claim(h.room(1), 1, 3)
	c.Note = `{"key": "history_detail.was_in_room", "args": {"Room": "{{.Meera}}"}}`
	var block master.Stay
	h.ok(h.do(func(e *master.Editor) (err error) {
		block, err = e.Block(t.Context(), c)
		return err
	}))

	for later, want := range []string{c.Note, ""} {
		h.eraseGuests(3 + later)
		lines, err := master.History(t.Context(), h.Pool, master.HistoryFilter{Property: h.id, Stay: block.ID}, master.Page[master.HistoryLine]{})
		h.ok(err)
		if len(lines) != 1 || lines[0].Detail.String() != want {
			t.Errorf("the history is %+v, want one line that says %q", lines, want)
		}
	}
}

func TestEveryColumnOfAStayIsErasedOrKnownToNameNobody(t *testing.T) {
	impersonal := []string{
		"id", "property_id", "room_id", "kind", "state", "check_in", "check_out", "nights", "walked", "unreached", "earlier_rooms", "units",
		"unreached_among", "turned_away", "quote", "quote_if_staying", "group_id", "follows_id",
		"cancellation_terms", "cancellation_fee", "cancellation_refund", "cancelled_by", "payout", "commission", "refunded", "replaces", "said_unpaid", "paid_to_app",
		"checked_in_at", "checked_out_at", "unit_names", "presence_copied", "remind_at", "no_show", "left_on", "freed", "may_be_echo",
		"expires_at", "guest_party", "source", "created_at", "merged_into", "superseded", "borrowed", "room_if_apart",
		"seller_id", "seller_ref", "sold_room_id", "code", "uid", "kept", "leaving", "linked", "app", "reference", "from_download",
	}
	h := newHouse(t)
	ctx := t.Context()
	h.book(h.room(1), 1, 3)
	rows, _ := h.Pool.Query(ctx, `SELECT attname::text FROM pg_attribute WHERE attrelid = 'stays'::regclass AND attnum > 0 AND NOT attisdropped`)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	h.ok(err)

	for _, column := range slices.DeleteFunc(columns, func(c string) bool { return slices.Contains(impersonal, c) }) {
		_, err := h.Pool.Exec(ctx, `UPDATE stays SET `+column+` = '7'`) // Either text or a number.
		h.eraseGuests(4)
		var erased bool
		h.ok(h.Pool.QueryRow(ctx, `SELECT `+column+`::text IS DISTINCT FROM '7' FROM stays`).Scan(&erased))
		if err != nil || !erased {
			t.Errorf("stays.%s outlives erasure: put it in StayDetails, or in this test's list if it can name nobody (%v)", column, err)
		}
	}
}
