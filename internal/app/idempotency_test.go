package app_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 9})
	request := dates(2, 3, body{"room": room})
	daemons := []*apitest.Daemon{d, d.Twin()}
	replies := make([]apitest.Reply, 24)
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() { replies[i] = daemons[i%2].With("Idempotency-Key", `"tap"`).Do("POST /v1/bookings", request) })
	}
	wg.Wait()
	for _, reply := range replies {
		if string(reply.Want(201).Raw) != string(replies[0].Raw) {
			t.Fatalf("got %s and %s", reply.Raw, replies[0].Raw)
		}
	}
	d.WantFree(room, 2, "8")

	keyed := d.With("Idempotency-Key", "tap")
	respaced := fmt.Sprintf(`{ "room": %q, "check_out": %q, "check_in": %q }`, room, day(3), day(2))
	keyed.Do("POST /v1/bookings", respaced).Want(201).Is("id", replies[0].ID())
	keyed.Do("POST /v1/bookings", dates(2, 4, body{"room": room})).Want(422).Has("type", "key-reused")
	keyed.Do("POST /v1/rooms/"+room+"/holds", dates(2, 3)).Want(422)
	d.Host().With("Idempotency-Key", "tap").Property() // Keys are each caller's own.

	d.Wait(49 * time.Hour)
	d.RunJobs()
	keyed.Create("/v1/bookings", dates(5, 6, body{"room": room}))
}

func TestAKeyRemembersAConflictButNotBadInput(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	first := d.Book(room, 2, 3)
	keyed := d.With("Idempotency-Key", "k")
	keyed.Do("POST /v1/bookings", dates(3, 1, body{"room": room})).Want(422)
	keyed.Do("POST /v1/bookings", dates(1, 3, body{"room": room})).Want(409)
	d.Cancel(first)
	keyed.Do("POST /v1/bookings", dates(1, 3, body{"room": room})).Want(409)
	d.WantFree(room, 1, "11")
}

func TestAClaimWhoseReplyCannotBeStoredIsUndone(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	if _, err := d.Pool.Exec(t.Context(), `ALTER TABLE idempotency_keys ADD CHECK (reply IS NULL)`); err != nil {
		t.Fatal(err)
	}
	d.With("Idempotency-Key", "k").Do("POST /v1/bookings", dates(2, 3, body{"room": room})).Want(500)
	d.WantFree(room, 2, "1")
}
