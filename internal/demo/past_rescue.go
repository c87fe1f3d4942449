package demo

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// reportBurstPipe has the host open a case by hand, and support offer another host's room.
func (s *story) reportBurstPipe(ctx context.Context, host account.Token, stay master.StayID) error {
	c, err := s.App.OpenCase(ctx, host, master.CaseByHand{Stay: stay, Reason: "A pipe has burst in the bathroom."})
	if err != nil {
		return fmt.Errorf("open a case for %s: %w", flooded, err)
	}
	s.pastOffer, err = s.App.MakeOffer(ctx, s.support(), c.ID, rescue.Proposal{Room: master.Room{ID: s.places[refuge].id}})
	return err
}

// rehouse leaves the first host with a room and a taxi to pay for.
func (s *story) rehouse(ctx context.Context) error {
	if _, err := s.App.AcceptOffer(ctx, s.support(), s.pastOffer.ID); err != nil {
		return fmt.Errorf("accept %s: %w", refuge, err)
	}
	_, err := s.App.WorkCase(ctx, s.support(), s.pastOffer.Case, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
		return w.Charge(ctx, rescue.Bill{Kind: rescue.Transport, Amount: 600_00, Note: "Taxi", PaidBy: rescue.PaidByPlatform})
	})
	return err
}

func (s *story) support() account.Token { return s.People[account.Support].Token() }
