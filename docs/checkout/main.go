// Command checkout is an example of a booking app's checkout: search, hold, pay,
// confirm, and refund if the room was lost meanwhile. Its payments are pretend.
//
//	TOKEN=a-sellers-token go run ./docs/checkout http://127.0.0.1:8080 Mussoorie 2027-03-10 2027-03-12
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"time"
)

type order struct {
	id, shopper, town, checkIn, checkOut string
}

type payments interface {
	charge(order string, amount int64, currency string) error
	refund(order string) error
}

var (
	errSoldOut  = errors.New("nothing is free on those nights")
	errRefunded = errors.New("the room was lost during payment, and the payment has been returned")
)

// checkout returns the id of the confirmed booking.
func checkout(ctx context.Context, api client, pay payments, o order) (string, error) {
	var found struct {
		Items []struct{ Room, Currency string }
	}
	query := url.Values{"town": {o.town}, "check_in": {o.checkIn}, "check_out": {o.checkOut}, "guests": {"2"}}
	if err := api.call(ctx, http.MethodGet, "/v1/search?"+query.Encode(), "", nil, &found); err != nil {
		return "", err
	}
	for _, match := range found.Items {
		var hold struct {
			ID    string
			Total int64
		}
		err := api.call(ctx, http.MethodPost, "/v1/rooms/"+match.Room+"/holds", o.id+" hold "+match.Room,
			map[string]string{"check_in": o.checkIn, "check_out": o.checkOut, "reference": o.id, "shopper": o.shopper}, &hold)
		if refusal, ok := errors.AsType[*problem](err); ok && refusal.Status == http.StatusConflict {
			continue // Somebody was quicker.
		} else if err != nil {
			return "", err
		}
		return payAndConfirm(ctx, api, pay, o, hold.ID, hold.Total, match.Currency)
	}
	return "", errSoldOut
}

func payAndConfirm(ctx context.Context, api client, pay payments, o order, hold string, total int64, currency string) (string, error) {
	// The guest has been filling in forms. Take no money unless the hold still stands.
	if err := api.call(ctx, http.MethodPost, "/v1/holds/"+hold+"/extend", "", nil, nil); err != nil {
		return "", err
	}
	if err := pay.charge(o.id, total, currency); err != nil {
		return "", errors.Join(err, api.call(ctx, http.MethodPost, "/v1/holds/"+hold+"/release", "", nil, nil))
	}
	// The booking is prepaid, so the house asks the guest for nothing.
	var booking struct{ ID string }
	err := api.call(ctx, http.MethodPost, "/v1/bookings", o.id+" confirm", map[string]string{"hold": hold}, &booking)
	if refusal, ok := errors.AsType[*problem](err); ok && refusal.Refund {
		if err := pay.refund(o.id); err != nil {
			return "", err
		}
		return "", errRefunded
	}
	// After any other error the outcome is unknown. Keep the order, and confirm it again later.
	return booking.ID, err
}

type client struct{ base, token string }

type problem struct {
	Status int
	Detail string
	Refund bool
}

func (p *problem) Error() string { return p.Detail }

// call tries again when the answer is lost or is a 5xx. The key makes that safe.
func (c client) call(ctx context.Context, method, path, key string, in, out any) (err error) {
	for attempt := range 4 {
		time.Sleep(time.Duration(attempt*attempt) * 100 * time.Millisecond)
		err = c.once(ctx, method, path, key, in, out)
		if refusal, ok := errors.AsType[*problem](err); err == nil || ok && refusal.Status < http.StatusInternalServerError {
			break
		}
	}
	return err
}

func (c client) once(ctx context.Context, method, path, key string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Idempotency-Key", key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		refusal := &problem{Status: resp.StatusCode, Detail: resp.Status}
		_ = json.NewDecoder(resp.Body).Decode(refusal) // A proxy's error need not be JSON.
		return refusal
	}
	if out == nil {
		return nil
	}
	return json.NewDecoder(resp.Body).Decode(out)
}

type pretendPayments struct{}

func (pretendPayments) charge(order string, amount int64, currency string) error {
	_, err := fmt.Println("charged", amount, "minor units of", currency, "for order", order)
	return err
}

func (pretendPayments) refund(order string) error {
	_, err := fmt.Println("refunded order", order)
	return err
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: TOKEN=… checkout ADDRESS TOWN CHECK_IN CHECK_OUT")
	}
	o := order{id: rand.Text(), shopper: "example", town: os.Args[2], checkIn: os.Args[3], checkOut: os.Args[4]}
	booking, err := checkout(context.Background(), client{os.Args[1], os.Getenv("TOKEN")}, pretendPayments{}, o)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("booked", booking)
}
