package rescue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// OutsideStay is a guest's nights at a place that is not in the system.
type OutsideStay struct {
	Stay   master.StayID
	Place  string // As an agent wrote it.
	Nights night.Set
}

// OutsideStays lists where a case has sent guests other than by an offer, in order.
func OutsideStays(ctx context.Context, q master.Querier, id master.CaseID) ([]OutsideStay, error) {
	rows, _ := q.Query(ctx, `
		SELECT stay_id, place, nights FROM walks
		WHERE case_id = $1 AND offer_id IS NULL AND NOT refund AND NOT undone AND place <> '' ORDER BY id`, id)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[OutsideStay])
}

// GrantOutsideLinks gives each guest who has been sent to an outside place a link that lasts out their stay there.
func (w *Work) GrantOutsideLinks(ctx context.Context, vault Vault) error {
	stays, err := OutsideStays(ctx, w.tx, w.Case.ID)
	if err != nil {
		return err
	}
	for _, s := range stays {
		until := s.Nights.Bounds().To.Start(w.home.Property().Zone)
		if err := grantLink(ctx, w.tx, vault, Link{w.Case.ID, s.Stay}, until); err != nil {
			return err
		}
	}
	return nil
}
