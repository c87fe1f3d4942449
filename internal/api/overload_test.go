package api_test

import (
	"net/http"
	"testing"

	"nightbook/internal/api/apitest"
)

func TestOneAccountCannotStarveTheOthers(t *testing.T) {
	d := apitest.Start(t)
	account := d.Create("/v1/accounts", body{"name": "Greedy"}).ID()
	var tokens []apitest.Client
	var rooms []string
	for range 6 { // Enough properties for their writers to take every connection.
		host := d.As(d.Create("/v1/accounts/"+account+"/tokens", body{"role": "host"}).Str("token"))
		tokens, rooms = append(tokens, host), append(rooms, host.Room(host.Property()))
	}
	other := d.Host()
	room := other.Room(other.Property())

	stall, err := d.OpenPool(t).Begin(t.Context())
	if err == nil {
		defer stall.Rollback(t.Context())
		_, err = stall.Exec(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM properties WHERE account_id = '`+account+`' FOR UPDATE`)
	}
	if err != nil {
		t.Fatal(err)
	}
	const admitted, surplus = 256, 5
	replies := make(chan apitest.Reply)
	for i := range admitted + surplus {
		go func() { replies <- tokens[i%6].Do("POST /v1/bookings", apitest.Dates(1, 2, body{"room": rooms[i%6]})) }()
	}
	for range surplus {
		if reply := (<-replies).Want(http.StatusTooManyRequests); reply.Header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	other.Book(room, 1, 2)

	_ = stall.Rollback(t.Context())
	answers := map[int]int{}
	for range admitted {
		answers[(<-replies).Status]++
	}
	if answers[http.StatusCreated] != len(rooms) || answers[http.StatusConflict] != admitted-len(rooms) {
		t.Errorf("those who waited were answered %v", answers)
	}
	tokens[0].Get("/v1/me")
}
