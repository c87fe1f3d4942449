package api

import (
	"cmp"
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
)

type tokenJSON struct {
	ID         string       `json:"id,omitempty"`
	Role       account.Role `json:"role" enum:"operator,support,host,staff,seller,partner"`
	Account    string       `json:"account,omitempty"`
	Connection string       `json:"connection,omitempty"`
	Name       string       `json:"name"`
	Created    time.Time    `json:"created,omitzero"`
	MadeBy     *makerJSON   `json:"made_by,omitempty" doc:"Absent if it is unknown."`
	Token      string       `json:"token,omitempty" doc:"The bearer token. It is shown only once."`
}

func tokenOf(t account.Token) tokenJSON {
	return tokenJSON{
		ID: idText(t.ID), Role: t.Role, Account: idText(t.Account), Connection: idText(t.Connection), Name: t.Name, Created: t.Created,
		MadeBy: makerOf(t.Maker),
	}
}

type makerJSON struct {
	Person string `json:"person,omitempty" doc:"It ends when they are removed."`
	Name   string `json:"name" doc:"The person's name, or admin token, or command line."`
	Token  string `json:"token,omitempty" doc:"The name of the token that they made it with."`
}

func makerOf(m account.Maker) *makerJSON {
	if m.Unknown() {
		return nil
	}
	return &makerJSON{idText(m.Person), m.Name, m.Token}
}

type newHostToken struct {
	Role account.Role `json:"role,omitempty" enum:"host,staff" doc:"By default host."`
	Name string       `json:"name,omitempty"`
}

type newToken struct {
	Role    account.Role `json:"role" enum:"operator,support,host,staff,seller"`
	Name    string       `json:"name,omitempty" doc:"Sellers' tokens with one name are one booking app, and see the same bookings."`
	Account string       `json:"account,omitempty" doc:"For a host or staff."`
}

func (s *server) tokenRoutes() {
	issue := func(ctx context.Context, who, t account.Token) (tokenJSON, error) {
		t, bearer, err := s.app.IssueToken(ctx, who, t)
		out := tokenOf(t)
		out.Token = bearer
		return out, err
	}
	handle(s, operation{id: "create-host-token", route: "POST /v1/accounts/{id}/tokens", summary: "Make a token for an account's host or staff", creates: true},
		func(ctx context.Context, who account.Token, in *withBody[master.Account, newHostToken]) (tokenJSON, error) {
			return issue(ctx, who, account.Token{Role: cmp.Or(in.Body.Role, account.Host), Account: in.id(), Name: in.Body.Name})
		})
	handle(s, operation{id: "create-token", route: "POST /v1/tokens", summary: "Make a token of any role", creates: true},
		func(ctx context.Context, who account.Token, in *struct{ Body newToken }) (tokenJSON, error) {
			return issue(ctx, who, account.Token{Role: in.Body.Role, Account: idOf[master.Account](in.Body.Account), Name: in.Body.Name})
		})
	handle(s, operation{id: "list-tokens", route: "GET /v1/tokens", summary: "List tokens"},
		func(ctx context.Context, who account.Token, in *Paging) (list[tokenJSON], error) {
			return paged(*in, func(p master.Page[account.Token]) ([]account.Token, error) { return s.app.Tokens(ctx, who, p) },
				func(t account.Token) account.TokenID { return t.ID }, tokenOf)
		})
	action(s, operation{id: "revoke-token", route: "DELETE /v1/tokens/{id}", summary: "Revoke a token, and with a booking app's last one its subscription"},
		s.app.RevokeToken, tokenOf)
	handle(s, operation{id: "get-me", route: "GET /v1/me", summary: "Say who this token is", forStaff: true},
		func(_ context.Context, who account.Token, _ *struct{}) (tokenJSON, error) { return tokenOf(who), nil })
}
