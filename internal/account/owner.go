package account

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

const ownsAccount = `EXISTS (SELECT FROM accounts WHERE accounts.id = p.account_id AND owner_id = p.id)`

// Owner returns an account's owner, or the zero Person if it has none. The owner
// is one of its hosts, or the operator whose own properties it holds.
func Owner(ctx context.Context, q master.Querier, account master.AccountID) (Person, error) {
	owners, err := queryPeople(ctx, q, `SELECT `+personColumns+` FROM people p JOIN accounts a ON a.owner_id = p.id WHERE a.id = $1`, account)
	if err != nil || len(owners) == 0 {
		return Person{}, err
	}
	return owners[0], nil
}

// lockOwner is [Owner], and keeps the account from changing hands until tx ends.
func lockOwner(ctx context.Context, tx pgx.Tx, account master.AccountID) (Person, error) {
	if _, err := tx.Exec(ctx, `SELECT FROM accounts WHERE id = $1 FOR NO KEY UPDATE`, account); err != nil {
		return Person{}, err
	}
	return Owner(ctx, tx, account)
}

// settleOwner follows a new person, or a change of role or account. They give up any account
// that they no longer manage, and a host owns theirs if it has no owner and no other host.
func settleOwner(ctx context.Context, tx pgx.Tx, p Person) (Person, error) {
	var managed master.AccountID
	if p.Role == Host {
		managed = p.Account
	}
	if p.Role != Operator {
		if err := master.ClearOwner(ctx, tx, p.ID, managed); err != nil {
			return Person{}, err
		}
	}
	unowned, err := tx.Exec(ctx, `
		SELECT FROM accounts WHERE id = $2 AND owner_id IS NULL AND NOT EXISTS (SELECT FROM people WHERE account_id = $2 AND role = 'host' AND id <> $1)
		FOR NO KEY UPDATE`, p.ID, managed)
	if err != nil {
		return Person{}, err
	}
	if unowned.RowsAffected() > 0 {
		if err := master.SetOwner(ctx, tx, p.Account, p.ID); err != nil {
			return Person{}, err
		}
	}
	return GetPerson(ctx, tx, p.ID)
}

var (
	errOwnerKept = refusal.New(refusal.Forbidden, "owner.protected")
	// ErrNotOwner refuses what only an account's owner or an operator can do.
	ErrNotOwner = refusal.New(refusal.Forbidden, "owner.required")
)

// ActsAsOwner reports whether the caller is an operator, or the owner in person. The
// owner's tokens do not count, since they are given to other people's programs.
func ActsAsOwner(who Token, owner Person) bool {
	return who.Role == Operator || !owner.ID.IsZero() && who.Person == owner.ID
}

// LockInReach is [LockPerson], and refuses somebody of another account as if they did not exist.
func LockInReach(ctx context.Context, tx pgx.Tx, who Token, id PersonID) (Person, error) {
	p, err := LockPerson(ctx, tx, id)
	if err != nil {
		return Person{}, err
	}
	if !who.Reaches(p.Account) {
		return Person{}, refusal.Missing("person")
	}
	return p, nil
}

// CheckReplaceable keeps a host from removing the owner, or taking over their invitation.
// While that invitation is all that an account has, its tokens can put a slip in it right.
func CheckReplaceable(ctx context.Context, q master.Querier, who Token, p Person) error {
	if !p.Owner || who.Role == Operator {
		return nil
	}
	hosts, err := People(ctx, q, PeopleFilter{Account: p.Account, WithoutStaff: true}, master.Page[Person]{Limit: 2})
	if err != nil {
		return err
	}
	if p.Joined || len(hosts) > 1 {
		return errOwnerKept
	}
	return nil
}

// MayLeave reports whether the caller can take an account with that owner out of nightbook.
// It cannot be undone, so it is the owner's to decide, if there is one.
func MayLeave(who Token, owner Person) bool {
	return owner.ID.IsZero() || ActsAsOwner(who, owner)
}

// TransferOwnership makes one of an account's hosts its owner. The last owner stays, like any other host.
func TransferOwnership(ctx context.Context, tx pgx.Tx, who Token, to PersonID) (Person, error) {
	p, err := LockInReach(ctx, tx, who, to)
	if err != nil {
		return Person{}, err
	}
	owner, err := lockOwner(ctx, tx, p.Account)
	switch {
	case err != nil:
		return Person{}, err
	case !ActsAsOwner(who, owner):
		return Person{}, ErrNotOwner
	case p.Role != Host:
		return Person{}, refusal.New(refusal.Conflict, "owner.not_a_host")
	case !p.Joined && who.Role != Operator: // Whoever holds their invitation would become the owner.
		return Person{}, refusal.New(refusal.Conflict, "owner.still_invited")
	}
	p.Owner = true
	return p, master.SetOwner(ctx, tx, p.Account, p.ID)
}
