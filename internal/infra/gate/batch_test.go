package gate_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"nightbook/internal/infra/gate"
)

func TestCallersWhoArriveDuringARunShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b gate.Batcher[int, int]
		var runs [][]int
		proceed := make(chan error)
		double := func(ctx context.Context, questions []int) (answers []int, err error) {
			runs = append(runs, questions)
			for _, q := range questions {
				answers = append(answers, 2*q)
			}
			select {
			case err = <-proceed:
			case <-ctx.Done():
				err = ctx.Err()
			}
			return answers, err
		}
		ask := func(ctx context.Context, q, want int, wantErr error) {
			go func() {
				if got, err := b.Ask(ctx, q, double); got != want || !errors.Is(err, wantErr) {
					t.Errorf("Ask(%d) = %d, %v; want %d, %v", q, got, err, want, wantErr)
				}
			}()
			synctest.Wait()
		}
		broken := errors.New("broken")
		impatient, leave := context.WithCancel(t.Context())
		ask(t.Context(), 1, 0, broken)
		ask(impatient, 2, 0, context.Canceled)
		ask(t.Context(), 3, 6, nil)
		ask(t.Context(), 4, 8, nil)
		leave()
		proceed <- broken
		proceed <- nil
		synctest.Wait()
		if _, err := b.Ask(t.Context(), 5, double); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a run that hangs ended with %v", err)
		}
		if want := [][]int{{1}, {2, 3, 4}, {5}}; !slices.EqualFunc(runs, want, slices.Equal) {
			t.Errorf("runs = %v, want %v", runs, want)
		}
	})
}
