package master

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// RoomNames returns the names of a property's rooms, the deleted ones too.
func RoomNames(ctx context.Context, q Querier, property PropertyID) (map[RoomID]string, error) {
	names := map[RoomID]string{}
	var id RoomID
	var name string
	rows, _ := q.Query(ctx, `SELECT id, name FROM rooms WHERE property_id = $1`, property)
	_, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error {
		names[id] = name
		return nil
	})
	return names, err
}

// folded is a name in SQL, without what a reader overlooks.
const folded = `lower(regexp_replace(btrim(name), '\s+', ' ', 'g'))`

const likeName = folded + ` = (SELECT ` + folded + ` FROM (SELECT $1::text) given (name))`

// AccountsNamed returns the accounts with a name, in any case.
func AccountsNamed(ctx context.Context, q Querier, name string) ([]Account, error) {
	return collect(ctx, q, scanAccount, `SELECT `+accountColumns+` FROM accounts WHERE `+likeName, name)
}

// PropertiesNamed returns an account's properties with a name, in any case. It stops at two.
func PropertiesNamed(ctx context.Context, q Querier, account AccountID, name string) ([]Property, error) {
	if name == "" {
		return Properties(ctx, q, Scope{Account: account}, Page[Property]{Limit: 2})
	}
	return collect(ctx, q, scanProperty,
		`SELECT `+propertyColumns+` FROM properties p WHERE `+likeName+` AND account_id = $2 AND deleted_at IS NULL LIMIT 2`, name, account)
}
