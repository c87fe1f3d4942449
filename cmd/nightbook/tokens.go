package main

import (
	"context"
	"fmt"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/master"
)

type tokensCommand struct {
	List   listTokens  `cmd:"" default:"withargs" help:"List the tokens, without their secrets."`
	Create createToken `cmd:"" help:"Make a token, and print it. It is never shown again."`
	Revoke revokeToken `cmd:"" help:"End a token at once."`
}

type tokenJSON struct {
	ID         account.TokenID     `json:"id"`
	Role       account.Role        `json:"role"`
	Name       string              `json:"name"`
	Account    master.AccountID    `json:"account,omitzero"`
	Connection master.ConnectionID `json:"connection,omitzero"`
	Created    time.Time           `json:"created"`
	Token      string              `json:"token,omitempty"`
}

func tokenOf(t account.Token, bearer string) tokenJSON {
	return tokenJSON{t.ID, t.Role, t.Name, t.Account, t.Connection, t.Created, bearer}
}

type listTokens struct{ Installation }

func (cmd *listTokens) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		tokens, err := d.App.Tokens(ctx, commandLine, master.Page[account.Token]{})
		if err != nil {
			return err
		}
		items, rows := []tokenJSON{}, [][]any{{"ID", "ROLE", "MADE", "NAME"}}
		for _, t := range tokens {
			items, rows = append(items, tokenOf(t, "")), append(rows, []any{t.ID, t.Role, t.Created.Local().Format(time.DateOnly), t.Name})
		}
		return printList(&cmd.Installation, c, items, rows)
	})
}

type createToken struct {
	Name    string       `arg:"" help:"What it is for. Sellers' tokens with one name are one booking app."`
	Role    account.Role `enum:"host,staff,seller,support,operator" default:"host" help:"host, staff, seller, support or operator."`
	Account string       `placeholder:"NAME" help:"A host's account, by name or id. Not needed while there is only one."`

	Installation
}

func (cmd *createToken) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		accountID, err := accountFor(ctx, d.App, cmd.Role, cmd.Account)
		if err != nil {
			return err
		}
		t, bearer, err := d.App.IssueToken(ctx, commandLine, account.Token{Name: cmd.Name, Role: cmd.Role, Account: accountID})
		if err != nil {
			return err
		}
		return cmd.print(c, tokenOf(t, bearer), bearer+"\n")
	})
}

type revokeToken struct {
	ID account.TokenID `arg:"" help:"The token's id, from the list."`

	Installation
}

func (cmd *revokeToken) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		t, err := d.App.RevokeToken(ctx, commandLine, cmd.ID)
		if err != nil {
			return err
		}
		return cmd.print(c, tokenOf(t, ""), fmt.Sprintf("Revoked the %s token %q.\n", t.Role, t.Name))
	})
}
