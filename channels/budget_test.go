package channels

import (
	"errors"
	"testing"
	"time"

	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestDaemonsShareAHostsBudgetAndAQuarterIsKeptForTheUrgent(t *testing.T) {
	db := pgtest.New(t)
	db.SetNow(t, time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC))
	daemons := []Budget{{Pool: db.Pool, Rate: 20}, {Pool: db.OpenPool(t), Rate: 20}}
	// spend takes every slot within patience, turn about, and counts them.
	spend := func(host string, priority Priority, patience time.Duration) int {
		for n := range 1000 {
			wait, err := daemons[n%2].reserve(t.Context(), host, priority, patience)
			if errors.Is(err, ErrOverBudget) {
				return n
			} else if err != nil || wait > patience {
				t.Fatalf("wait %s, error %v", wait, err)
			}
		}
		return -1
	}
	if routine, urgent := spend("a", Routine, 0), spend("a", Urgent, 0); routine != 15 || urgent != 5 {
		t.Errorf("at once: %d routine and %d urgent, want 15 and 5", routine, urgent)
	}
	if routine, urgent := spend("a", Routine, 2*time.Second), spend("a", Urgent, 2*time.Second); routine != 30 || urgent != 10 {
		t.Errorf("in the next two seconds: %d routine and %d urgent, want 30 and 10", routine, urgent)
	}
	if urgent, routine := spend("c", Urgent, 10*time.Second), spend("c", Routine, 2*time.Second); urgent != 70 || routine != 30 {
		t.Errorf("a flood of %d urgent requests left %d routine slots, want 70 and 30", urgent, routine)
	}
	if got := spend("b", Urgent, 0); got != 20 {
		t.Errorf("on an idle host the urgent got %d, want the whole budget", got)
	}
	db.Advance(t, time.Hour)
	if got := spend("a", Routine, 0); got != 15 {
		t.Errorf("after an idle hour %d went at once, want a second's worth", got)
	}
}
