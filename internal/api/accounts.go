package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
)

type accountJSON struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
}

func accountOf(a master.Account) accountJSON { return accountJSON{a.ID.String(), a.Name, a.Created} }

type accountName struct {
	Name string `json:"name"`
}

func (s *server) accountRoutes() {
	handle(s, operation{id: "create-account", route: "POST /v1/accounts", summary: "Add an account", creates: true},
		func(ctx context.Context, who account.Token, in *struct{ Body accountName }) (accountJSON, error) {
			a, err := s.app.CreateAccount(ctx, who, in.Body.Name)
			return accountOf(a), err
		})
	handle(s, operation{id: "list-accounts", route: "GET /v1/accounts", summary: "List accounts"},
		func(ctx context.Context, who account.Token, in *Paging) (list[accountJSON], error) {
			return paged(*in, func(p master.Page[master.Account]) ([]master.Account, error) { return s.app.Accounts(ctx, who, p) },
				func(a master.Account) master.AccountID { return a.ID }, accountOf)
		})
	action(s, operation{id: "get-account", route: "GET /v1/accounts/{id}", summary: "Get an account"},
		s.app.Account, accountOf)
	handle(s, operation{id: "update-account", route: "PATCH /v1/accounts/{id}", summary: "Rename an account"},
		func(ctx context.Context, who account.Token, in *withBody[master.Account, accountName]) (accountJSON, error) {
			a, err := s.app.RenameAccount(ctx, who, in.id(), in.Body.Name)
			return accountOf(a), err
		})
	s.tokenRoutes()
}
