package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/reconcile"
)

// apply carries out a plan in the calendar and stores its memory. It reports
// whether anything changed.
func apply(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state, plan reconcile.Plan) (bool, error) {
	if !plan.Wake.IsZero() {
		if err := channels.PollBy(ctx, tx, c.ID, plan.Wake); err != nil {
			return false, err
		}
	}
	stored, err := json.Marshal(plan.Memory)
	if err != nil || bytes.Equal(stored, st.stored) {
		return false, err
	}
	if err := enter(ctx, tx, e, c, plan); err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, `UPDATE feeds SET memory = $2, revision = revision + 1, settled_version = NULL WHERE connection_id = $1`, c.ID, stored)
	return true, err
}

// enter writes a plan's stays, guard and concerns into the calendar.
func enter(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, plan reconcile.Plan) error {
	sales := make([]master.Sale, len(plan.Put))
	var arrivals []master.Sale
	for i, claim := range plan.Put {
		sales[i] = master.Sale{
			Ref: refText(claim.Ref), Room: c.Room, Kind: master.Kind(claim.Kind), Dates: claim.Dates, Nights: claim.Nights, Units: 1,
			Code: claim.Code, Link: claim.Link, Summary: claim.Summary, SplitFrom: refText(claim.SplitFrom), Review: claim.Review,
		}
		if claim.New && claim.SplitFrom == 0 {
			arrivals = append(arrivals, sales[i])
		}
	}
	withdrawn := make([]string, len(plan.Withdrawn))
	for i, ref := range plan.Withdrawn {
		withdrawn[i] = refText(ref)
	}
	if err := e.Adopt(ctx, c.Seller(), arrivals); err != nil {
		return err
	}
	if err := e.Import(ctx, c.Seller(), sales, withdrawn); err != nil {
		return err
	}
	if plan.Guard != nil {
		if err := e.Guard(ctx, c.Seller(), c.Room, *plan.Guard); err != nil {
			return err
		}
	}
	for concern, nights := range plan.Concerns {
		tell := master.RaiseAlert
		if nights.Empty() {
			tell = master.ClearAlert
		}
		if err := tell(ctx, tx, master.Alert{Property: c.Property, Kind: master.AlertKind(concern), Room: c.Room, Seller: c.Seller(), Nights: nights}); err != nil {
			return err
		}
	}
	return nil
}

func refText(ref reconcile.Ref) string {
	if ref == 0 {
		return ""
	}
	return strconv.Itoa(int(ref))
}

func refOf(text string) reconcile.Ref {
	n, _ := strconv.Atoi(text) // Zero names no stay.
	return reconcile.Ref(n)
}
