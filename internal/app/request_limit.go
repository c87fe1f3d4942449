package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/infra/postgres"
)

// How many requests a daemon has in hand for one account, and for one of the
// platform's own callers. More would only wait.
const (
	accountRequests  = 256
	platformRequests = 1024
)

// BeginRequest admits a request, unless its caller has too many in hand. All of an account's
// tokens, people and partners count as one caller, with a quarter of the database's
// connections between them. If it is admitted, use the context and call done.
func (a *App) BeginRequest(ctx context.Context, who account.Token) (_ context.Context, done func(), ok bool) {
	tenant, most, share := who.Caller(), platformRequests, postgres.Most
	if accountID := who.Tenant(); !accountID.IsZero() {
		tenant, most, share = accountID.String(), accountRequests, postgres.Quarter
	}
	done, ok = a.requests.Enter(tenant, most)
	return postgres.For(ctx, tenant, share), done, ok
}
