package notify

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
)

// toSomebodyElse holds for mail to another person who has joined, and may read all that it says.
const toSomebodyElse = `EXISTS (
	SELECT FROM people p WHERE d.kind = 'email' AND p.email = lower(d.label) AND p.id <> $1 AND p.password IS NOT NULL
		AND (p.account_id IS NULL OR p.account_id = d.account_id AND p.role = 'host'))`

const toThePerson = `(kind = 'email' AND lower(label) = $2)`

// EndingWith lists the destinations that end when a person loses their access: mail to their
// address, whoever added it, and all that they added but for shared alerts mailed to somebody who stays.
func EndingWith(ctx context.Context, q master.Querier, p account.Person) ([]Destination, error) {
	return queryDestinations(ctx, q, `
		WHERE maker_id = $1 AND (agent <> '' OR NOT `+toSomebodyElse+`) OR `+toThePerson+` AND $4 AND ($3::uuid IS NULL OR account_id = $3)
		ORDER BY id`, p.ID, p.Email, p.Account, p.Joined)
}

// PerhapsMadeBy is [account.TokensPerhapsBy] for destinations, without those that an address settles.
func PerhapsMadeBy(ctx context.Context, q master.Querier, p account.Person) ([]Destination, error) {
	return queryDestinations(ctx, q, `
		WHERE maker_name = '' AND created_at >= $4 AND account_id IS NOT DISTINCT FROM $3 AND NOT `+toSomebodyElse+` AND NOT `+toThePerson+`
		ORDER BY id`, p.ID, p.Email, p.Account, p.Created)
}
