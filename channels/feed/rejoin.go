package feed

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/reconcile"
)

// Rejoin gives back to one of the connection's stays the parts that an answer cut from it.
func (s *Service) Rejoin(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, whole master.Stay, parts []master.Stay) error {
	refs := make([]reconcile.Ref, len(parts))
	for i, part := range parts {
		refs[i] = refOf(part.SellerRef)
	}
	return s.override(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, w reconcile.Calendar) (reconcile.Plan, error) {
		return m.Rejoin(l, w, refOf(whole.SellerRef), refs), nil
	})
}
