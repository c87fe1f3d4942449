package main

import (
	"errors"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// till is a payment provider during whose charge something may happen.
type till struct {
	balance   int64
	meanwhile func() error
}

func (p *till) charge(_ string, amount int64, _ string) error {
	if err := p.meanwhile(); err != nil {
		return err
	}
	p.balance += amount
	return nil
}

func (p *till) refund(string) error {
	p.balance = 0
	return nil
}

func TestCheckout(t *testing.T) {
	declined := errors.New("card declined")
	for name, c := range map[string]struct {
		meanwhile func(*apitest.Daemon, *apitest.Site) error
		err       error
		balance   int64
		free      string
	}{
		"paid": {func(*apitest.Daemon, *apitest.Site) error { return nil }, nil, 2000, "00"},
		"paid after the hold lapsed": {func(d *apitest.Daemon, _ *apitest.Site) error {
			d.Wait(time.Hour)
			return nil
		}, nil, 2000, "00"},
		"declined": {func(*apitest.Daemon, *apitest.Site) error { return declined }, declined, 0, "11"},
		"sold on a site meanwhile": {func(_ *apitest.Daemon, site *apitest.Site) error {
			site.Sell(apitest.Reserved(10, 11, "HMAAAA1111"))
			return nil
		}, errRefunded, 0, "10"},
	} {
		t.Run(name, func(t *testing.T) {
			d := apitest.Start(t)
			room := d.Room(d.Property())
			site := d.Connect(room, "airbnb")
			api := client{d.Base, d.Create("/v1/tokens", apitest.Body{"role": "seller", "name": "example"}).Str("token")}
			pay := &till{meanwhile: func() error { return c.meanwhile(d, site) }}
			_, err := checkout(t.Context(), api, pay, order{"order-1", "shopper-1", "Mussoorie", apitest.Day(9), apitest.Day(11)})
			if !errors.Is(err, c.err) || pay.balance != c.balance {
				t.Errorf("got %v with %d taken, want %v with %d", err, pay.balance, c.err, c.balance)
			}
			d.WantFree(room, 9, c.free)
		})
	}
}
