package app_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

func addAccount(ctx context.Context, tx pgx.Tx) error {
	_, err := master.CreateAccount(ctx, tx, "Asha")
	return err
}

func TestNothingReachesThePoolFromInsideATransaction(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	var site master.ConnectionID
	if err := site.UnmarshalText([]byte(path.Base(d.Connect(room, "airbnb").Path))); err != nil {
		t.Fatal(err)
	}
	for name, mistake := range map[string]func(context.Context) error{
		"a read": func(ctx context.Context) error {
			_, err := d.App.Now(ctx)
			return err
		},
		"a second transaction": func(ctx context.Context) error { return d.App.InTransaction(ctx, addAccount) },
		"a poll": func(ctx context.Context) error {
			_, err := d.App.Sync(ctx, account.Admin, site)
			return err
		},
		"a job": d.App.ReapHolds,
	} {
		err := d.App.InTransaction(t.Context(), func(ctx context.Context, _ pgx.Tx) error { return mistake(ctx) })
		if !errors.Is(err, postgres.ErrPoolInTransaction) {
			t.Errorf("%s: got %v", name, err)
		}
		if err := mistake(t.Context()); err != nil {
			t.Errorf("%s, outside a transaction: %v", name, err)
		}
	}
}

func TestATransactionIsTriedAgainOnlyAfterADeadlock(t *testing.T) {
	d := apitest.Start(t)
	deadlock, other := &pgconn.PgError{Code: "40P01"}, errors.New("another failure")
	for _, c := range []struct {
		name     string
		results  []error // Of each attempt.
		accounts int
	}{
		{"another failure", []error{other}, 0},
		{"deadlocks without end", []error{deadlock, deadlock, deadlock}, 0},
		{"one deadlock", []error{deadlock, nil}, 1},
	} {
		attempts := 0
		err := d.App.InTransaction(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
			attempts++
			if attempts > len(c.results) {
				return nil
			}
			return cmp.Or(addAccount(ctx, tx), c.results[attempts-1])
		})
		if attempts != len(c.results) || !errors.Is(err, c.results[len(c.results)-1]) {
			t.Errorf("%s: got %v after %d attempts", c.name, err, attempts)
		}
		d.Get("/v1/accounts").Items(c.accounts)
	}
}

func TestTheWritesOfAKeyedRequestCommitWithItsReplyOrNotAtAll(t *testing.T) {
	d := apitest.Start(t)
	for _, keep := range []bool{false, true} {
		_, replayed, err := d.App.RunIdempotent(t.Context(), account.Admin, "key", nil, func(ctx context.Context) (app.Reply, bool) {
			if err := errors.Join(d.App.InTransaction(ctx, addAccount), d.App.InTransaction(ctx, addAccount)); err != nil {
				t.Error(err)
			}
			if own, err := d.App.Accounts(ctx, account.Admin, master.Page[master.Account]{}); len(own) != 2 {
				t.Errorf("the request reads %d of its own writes, %v", len(own), err)
			}
			d.Get("/v1/accounts").Items(0)
			return app.Reply{Status: http.StatusOK}, keep
		})
		if err != nil || replayed {
			t.Fatal(replayed, err)
		}
	}
	d.Get("/v1/accounts").Items(2)
}
