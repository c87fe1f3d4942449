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
	largeFeeds    = gate.Gate[struct{}]{Width: maxLarge}
	accountsLarge = gate.Gate[master.AccountID]{Width: maxLargePerAccount}
)

// bulk is one fetch's right to hold a large feed. Call release once the body is done with.
type bulk struct {
	account master.AccountID
	leave   []func()
}

func (b *bulk) claim(ctx context.Context) error {
	if b.leave != nil {
		return nil
	}
	leave, err := accountsLarge.Enter(ctx, b.account)
	if err != nil {
		return err
	}
	b.leave = append(b.leave, leave)
	if leave, err = largeFeeds.Enter(ctx, struct{}{}); err == nil {
		b.leave = append(b.leave, leave)
	}
	return err
}

func (b *bulk) release() {
	for _, leave := range b.leave {
		leave()
	}
}
