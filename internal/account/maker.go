package account

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// Maker is who made a token or an alert destination. What a token makes has that
// token's maker, so no chain of tokens outlasts the person who began it.
type Maker struct {
	Person PersonID // Zero for a command or the admin token, and if it is unknown.
	Name   string   // The person's or the command's. Empty if it is unknown.
	Token  string   // The token that they made it with, if any.
}

// MakerColumns selects a [Maker] from a table that has the three columns.
const MakerColumns = `maker_id, coalesce((SELECT name FROM people WHERE people.id = maker_id), maker_name), maker_token`

// Unknown reports whether it dates from before makers were recorded, or comes of a token that does.
func (m Maker) Unknown() bool { return m.Name == "" }

// ErrAccessEnded says that the caller lost their access while the request was under way.
var ErrAccessEnded = refusal.New(refusal.Forbidden, "access.ended")

// LockMaker returns the maker of whatever the caller makes in tx. Until tx ends they can be
// neither removed nor demoted, so a removal misses nothing that is made meanwhile.
func LockMaker(ctx context.Context, tx pgx.Tx, who Token) (Maker, error) {
	if !who.Person.IsZero() {
		err := stillThere(ctx, tx, `SELECT FROM people WHERE id = $1 AND role = $2 AND account_id IS NOT DISTINCT FROM $3 FOR KEY SHARE`,
			who.Person, who.Role, who.Account)
		return Maker{Person: who.Person, Name: who.Name}, err
	}
	if who.ID.IsZero() {
		return Maker{Name: who.Name}, nil
	}
	// The person before the token, which is a removal's order too.
	if _, err := tx.Exec(ctx, `SELECT FROM people WHERE id = $1 FOR KEY SHARE`, who.Maker.Person); err != nil {
		return Maker{}, err
	}
	err := stillThere(ctx, tx, `SELECT FROM tokens WHERE id = $1 FOR KEY SHARE`, who.ID)
	return Maker{Person: who.Maker.Person, Name: who.Maker.Name, Token: who.Name}, err
}

func stillThere(ctx context.Context, tx pgx.Tx, sql string, args ...any) error {
	tag, err := tx.Exec(ctx, sql, args...)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return ErrAccessEnded
	}
	return nil
}

// TokensMadeBy lists the tokens that end with a person.
func TokensMadeBy(ctx context.Context, q master.Querier, person PersonID) ([]Token, error) {
	return queryTokens(ctx, q, selectTokens+`WHERE maker_id = $1 ORDER BY id`, person)
}

// TokensPerhapsBy lists the tokens of an unknown maker that were made in the person's time: their
// account's for a host, and those of no account for anybody else.
func TokensPerhapsBy(ctx context.Context, q master.Querier, p Person) ([]Token, error) {
	return queryTokens(ctx, q, selectTokens+`
		WHERE maker_name = '' AND created_at >= $2 AND coalesce(account_id, `+servedAccount+`) IS NOT DISTINCT FROM $1 ORDER BY id`,
		p.Account, p.Created)
}

// InvitedBy lists the people who have yet to take up an invitation that ends with a person.
func InvitedBy(ctx context.Context, q master.Querier, person PersonID) ([]Person, error) {
	return queryPeople(ctx, q, `SELECT `+personColumns+` FROM people p WHERE let_in_by = $1 AND password IS NULL ORDER BY p.id`, person)
}

// PerhapsInvitedBy is [TokensPerhapsBy] for open invitations. It leaves out an owner's.
func PerhapsInvitedBy(ctx context.Context, q master.Querier, by Person) ([]Person, error) {
	return queryPeople(ctx, q, `
		SELECT `+personColumns+` FROM people p
		WHERE inviter_unknown AND password IS NULL AND created_at >= $2 AND account_id IS NOT DISTINCT FROM $1 AND NOT `+ownsAccount+`
		ORDER BY p.id`, by.Account, by.Created)
}
