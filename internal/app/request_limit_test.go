package app_test

import (
	"context"
	"net/http"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// An account may have so many requests in hand.
const admitted, surplus = 256, 5

// lockRows holds the query's locks until release.
func lockRows(t *testing.T, d *apitest.Daemon, query string, args ...any) (release func()) {
	tx, err := d.OpenPool(t).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	release = func() { _ = tx.Rollback(context.WithoutCancel(t.Context())) }
	t.Cleanup(release)
	if _, err = tx.Exec(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0`); err == nil {
		_, err = tx.Exec(t.Context(), query, args...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func wantTurnedAway(t *testing.T, replies <-chan apitest.Reply, status int) {
	t.Helper()
	for range surplus {
		if reply := (<-replies).Want(status); reply.Header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
}

func TestOneAccountCannotStarveTheOthers(t *testing.T) {
	d := apitest.Start(t)
	accountID := d.Create("/v1/accounts", body{"name": "Greedy"}).ID()
	var tokens []apitest.Client
	var rooms []string
	for range 6 { // Enough properties for their writers to take every connection.
		host := d.As(d.Create("/v1/accounts/"+accountID+"/tokens", body{"role": "host"}).Str("token"))
		tokens, rooms = append(tokens, host), append(rooms, host.Room(host.Property()))
	}
	page := webtest.SignIn(t, d, account.Host, tokens[0].Property())
	other := d.Host()
	room := other.Room(other.Property())

	release := lockRows(t, d, `SELECT FROM properties WHERE account_id = $1 FOR UPDATE`, accountID)
	replies := make(chan apitest.Reply)
	for i := range admitted + surplus {
		go func() { replies <- tokens[i%6].Do("POST /v1/bookings", apitest.Dates(1, 2, body{"room": rooms[i%6]})) }()
	}
	wantTurnedAway(t, replies, http.StatusTooManyRequests)
	page.Open("/today").WantStatus(http.StatusServiceUnavailable)
	other.Book(room, 1, 2)

	release()
	answers := map[int]int{}
	for range admitted {
		answers[(<-replies).Status]++
	}
	if answers[http.StatusCreated] != len(rooms) || answers[http.StatusConflict] != admitted-len(rooms) {
		t.Errorf("those who waited were answered %v", answers)
	}
	tokens[0].Get("/v1/me")
}
