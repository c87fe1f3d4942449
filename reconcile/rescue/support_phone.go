package rescue

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/phone"
	"nightbook/master/refusal"
)

// SupportPhone returns the number that guests are given to call, with its country code, or "" if there is none.
func SupportPhone(ctx context.Context, q master.Querier) (number string, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce((SELECT phone FROM support_phone), '')`).Scan(&number)
	return number, err
}

// SetSupportPhone changes that number, and returns it as stored. Empty removes it. It must name
// its country, since an installation's guests are in no one.
func SetSupportPhone(ctx context.Context, tx pgx.Tx, typed string) (string, error) {
	if err := master.CheckLine("phone", typed); err != nil {
		return "", err
	}
	var number string
	if strings.TrimSpace(typed) != "" {
		found := phone.Find(typed, "")
		if len(found) != 1 || found[0].Country == "" {
			return "", refusal.BadField("phone", "support_phone.needs_country")
		}
		number = found[0].Spaced
	}
	_, err := tx.Exec(ctx, `INSERT INTO support_phone (phone) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET phone = $1`, number)
	return number, err
}
