package feed

import (
	"context"

	"golang.org/x/sync/semaphore"

	"nightbook/internal/infra/gate"
	"nightbook/master"
)

// A daemon holds only a few large feeds in memory at once, and one account's cannot be all of them.
const (
	maxLarge           = 3
	maxLargePerAccount = 2
)

var (
	largeFeeds           = semaphore.NewWeighted(maxLarge)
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
	if err := largeFeeds.Acquire(ctx, 1); err != nil {
		return err
	}
	s.leave = append(s.leave, func() { largeFeeds.Release(1) })
	return nil
}

func (s *largeFeedSlot) release() {
	for _, leave := range s.leave {
		leave()
	}
}
