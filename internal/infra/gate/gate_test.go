package gate_test

import (
	"context"
	"errors"
	"testing"

	"nightbook/internal/infra/gate"
)

func TestOnlyCallersWithTheSameKeyWait(t *testing.T) {
	var g gate.Gate[string]
	enter := func(ctx context.Context, key string) error { return g.Do(ctx, key, func() error { return nil }) }
	err := g.Do(t.Context(), "a", func() error {
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		if err := enter(gone, "a"); !errors.Is(err, context.Canceled) {
			t.Errorf("a second caller got %v", err)
		}
		return enter(t.Context(), "b")
	})
	if err = errors.Join(err, enter(t.Context(), "a")); err != nil {
		t.Error(err)
	}
}
