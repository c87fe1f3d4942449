package master_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master"
	"nightbook/master/refusal"
)

// race runs the contenders at once, on alternate pools, and counts the winners.
func (h *house) race(pools [2]*pgxpool.Pool, contenders int, try func(i int, pool *pgxpool.Pool) error) int {
	var wins atomic.Int32
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range contenders {
		wg.Go(func() {
			<-start
			switch err := try(i, pools[i%2]); {
			case err == nil:
				wins.Add(1)
			case refusal.CodeOf(err) != refusal.NightsTaken:
				h.t.Errorf("a loser got %v", err)
			}
		})
	}
	close(start)
	wg.Wait()
	return int(wins.Load())
}

func TestEachOf300RacesHasOneWinner(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	cottage := h.room(1, room, h.room(1))
	pools := [2]*pgxpool.Pool{h.Pool, h.OpenPool(t)}
	for round := range 300 {
		wins := h.race(pools, 2, func(i int, pool *pgxpool.Pool) error {
			_, err := editOn(h, pool, func(e *master.Editor) (master.Stay, error) {
				switch c := claim(room, 2*round, 2*round+2); {
				case i == 0 || round%3 == 0:
					return e.Book(t.Context(), c)
				case round%3 == 1:
					return e.Hold(t.Context(), claim(room, 2*round+1, 2*round+2), holdTerms)
				default:
					return e.Book(t.Context(), claim(cottage, 2*round, 2*round+1))
				}
			})
			return err
		})
		if wins != 1 {
			t.Fatalf("race %d had %d winners", round, wins)
		}
	}
}

// The control for the test above: the same race, run by code that reads,
// decides and then writes, does sell the night twice. Only the constraint stops it.
func TestWithoutTheGuardARaceOversells(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	pools := [2]*pgxpool.Pool{h.Pool, h.OpenPool(t)}
	careless := func(day int) (wins, violations int) {
		var bothRead sync.WaitGroup
		var stopped atomic.Int32
		bothRead.Add(2)
		wins = h.race(pools, 2, func(_ int, pool *pgxpool.Pool) error {
			var free bool
			err := pool.QueryRow(t.Context(), `SELECT booked < units FROM nights WHERE room_id = $1 AND night = $2`, room, today.Add(day)).Scan(&free)
			bothRead.Done()
			bothRead.Wait()
			if err == nil && free {
				_, err = pool.Exec(t.Context(), `UPDATE nights SET booked = booked + 1 WHERE room_id = $1 AND night = $2`, room, today.Add(day))
			}
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "never_sold_twice" {
				stopped.Add(1)
				return &refusal.Error{Code: refusal.NightsTaken}
			}
			return err
		})
		return wins, int(stopped.Load())
	}
	if wins, violations := careless(1); wins != 1 || violations != 1 {
		t.Errorf("with the constraint: %d winners and %d violations, want 1 and 1", wins, violations)
	}
	_, err := h.Pool.Exec(t.Context(), `ALTER TABLE nights DROP CONSTRAINT never_sold_twice`)
	h.ok(err)
	if wins, _ := careless(2); wins != 2 {
		t.Errorf("without it: %d winners, want the night sold twice", wins)
	}
}

func TestTwentyUnitsSellExactlyTwentyTimes(t *testing.T) {
	h := newHouse(t)
	room := h.room(20)
	wins := h.race([2]*pgxpool.Pool{h.Pool, h.OpenPool(t)}, 60, func(_ int, pool *pgxpool.Pool) error {
		_, err := editOn(h, pool, func(e *master.Editor) (master.Stay, error) { return e.Book(t.Context(), claim(room, 5, 8)) })
		return err
	})
	if wins != 20 {
		t.Errorf("sold %d times", wins)
	}
	h.wantFree(room, 4, 20, 0, 0, 0, 20)
}
