package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
)

// named returns the id of the one item that has that name or id. Its errors name the flag.
func named[T any](flag, text string, items []T, describe func(T) (master.ID[T], string)) (master.ID[T], error) {
	var found []master.ID[T]
	for _, item := range items {
		if id, name := describe(item); text == id.String() || strings.EqualFold(text, name) {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return master.ID[T]{}, fmt.Errorf("--%s: there is no %[1]s %q", flag, text)
	case 1:
		return found[0], nil
	}
	return master.ID[T]{}, fmt.Errorf("--%s: several have that name, so give an id, such as %s or %s", flag, found[0], found[1])
}

// findProperty reads --property. It returns zero if that is empty.
func findProperty(ctx context.Context, a *app.App, text string) (master.PropertyID, error) {
	if text == "" {
		return master.PropertyID{}, nil
	}
	properties, err := a.Properties(ctx, commandLine, master.Page[master.Property]{})
	if err != nil {
		return master.PropertyID{}, err
	}
	return named("property", text, properties, func(p master.Property) (master.PropertyID, string) { return p.ID, p.Name })
}

// accountFor reads --account, which a host needs unless there is only one.
func accountFor(ctx context.Context, a *app.App, role account.Role, text string) (master.AccountID, error) {
	accounts, err := a.Accounts(ctx, commandLine, master.Page[master.Account]{})
	switch {
	case err != nil:
		return master.AccountID{}, err
	case text != "":
		return named("account", text, accounts, func(a master.Account) (master.AccountID, string) { return a.ID, a.Name })
	case !role.InAccount():
		return master.AccountID{}, nil
	case len(accounts) == 0:
		return master.AccountID{}, errors.New("there is no account for a host yet: set up first, or give --role operator")
	case len(accounts) > 1:
		return master.AccountID{}, errors.New("there are several accounts: name the host's with --account")
	}
	return accounts[0].ID, nil
}
