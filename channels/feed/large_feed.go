package feed

import (
	"context"

	"nightbook/internal/infra/gate"
	"nightbook/master"
)

// A daemon holds only a few large feeds in memory at once, and one account's cannot be all of them.
const (
	maxLarge           = 3
	maxLargePerAccount = 2
)

var (
	largeFeeds           = gate.Gate[struct{}]{Width: maxLarge}
	largeFeedsPerAccount = gate.Gate[master.AccountID]{Width: maxLargePerAccount}
)

// largeFeedSlot is one fetch's right to hold a large feed. Call release once the body is done with.
type largeFeedSlot struct {
	account master.AccountID
	leave   []func()
}

func (s *largeFeedSlot) claim(ctx context.Context) error {
	if s.leave != nil {
		return nil
	}
	leave, err := largeFeedsPerAccount.Enter(ctx, s.account)
	if err != nil {
		return err
	}
	s.leave = append(s.leave, leave)
	leave, err = largeFeeds.Enter(ctx, struct{}{})
	if err != nil {
		return err
	}
	s.leave = append(s.leave, leave)
	return nil
}

func (s *largeFeedSlot) release() {
	for _, leave := range s.leave {
		leave()
	}
}
