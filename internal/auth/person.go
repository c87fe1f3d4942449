package auth

import (
	"context"
	"errors"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// PersonID identifies a person.
type PersonID = master.ID[Person]

// Person is somebody who signs in to the pages.
type Person struct {
	ID       PersonID
	Name     string
	Email    string           // What they sign in with.
	Role     Role             // One of [PersonRoles].
	Account  master.AccountID // For a host.
	Language string           // One of [Languages], or empty to follow the browser.
	Joined   bool             // They have chosen a password.
	Created  time.Time
}

var (
	// PersonRoles are the roles that a person can have.
	PersonRoles = []Role{Host, Support, Operator}
	// Languages are those that the pages speak.
	Languages = []string{"en", "hi"}
)

// Token returns what the person acts as.
func (p Person) Token() Token {
	return Token{Person: p.ID, Role: p.Role, Account: p.Account, Name: p.Name, Created: p.Created}
}

// Refusals that the pages put in their own words.
var (
	ErrBadEmail   = master.BadField("email", "must be one mail address, such as asha@example.com")
	ErrEmailTaken = &master.Error{Code: master.Conflict, Field: "email", Message: "somebody already signs in with this address"}
)

// FoldEmail returns an address as it is stored. Phones add capitals and spaces.
func FoldEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func (p *Person) check() error {
	p.Name, p.Email = strings.TrimSpace(p.Name), FoldEmail(p.Email)
	if err := master.CheckName("name", p.Name); err != nil {
		return err
	}
	switch address, err := mail.ParseAddress(p.Email); {
	case err != nil, address.Address != p.Email, master.CheckLine("email", p.Email) != nil:
		return ErrBadEmail
	case !slices.Contains(PersonRoles, p.Role):
		return master.BadField("role", "must be host, support or operator")
	case (p.Role == Host) == p.Account.IsZero():
		return master.BadField("account", "is needed for a host, and for nobody else")
	case p.Language != "" && !slices.Contains(Languages, p.Language):
		return master.BadField("language", "must be one of %s", strings.Join(Languages, ", "))
	}
	return nil
}

const personColumns = `p.id, p.name, p.email, p.role, p.account_id, p.language, p.password IS NOT NULL, p.created_at`

func (p *Person) fields() []any {
	return []any{&p.ID, &p.Name, &p.Email, &p.Role, &p.Account, &p.Language, &p.Joined, &p.Created}
}

func scanPerson(row pgx.Row) (p Person, err error) {
	if err = row.Scan(p.fields()...); errors.Is(err, pgx.ErrNoRows) {
		err = master.Missing("person")
	}
	return p, err
}

// AddPerson adds somebody who has no password yet.
func AddPerson(ctx context.Context, tx pgx.Tx, p Person) (Person, error) {
	if err := p.check(); err != nil {
		return Person{}, err
	}
	p, err := scanPerson(tx.QueryRow(ctx, `
		INSERT INTO people AS p (id, name, email, role, account_id, language) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (email) DO NOTHING RETURNING `+personColumns,
		master.NewID[Person](), p.Name, p.Email, p.Role, p.Account, p.Language))
	if master.CodeOf(err) == master.NotFound {
		err = ErrEmailTaken
	}
	return p, err
}

// GetPerson returns one person.
func GetPerson(ctx context.Context, q master.Querier, id PersonID) (Person, error) {
	return scanPerson(q.QueryRow(ctx, `SELECT `+personColumns+` FROM people p WHERE id = $1`, id))
}

// EditPerson applies change to a person's details as they stand.
func EditPerson(ctx context.Context, tx pgx.Tx, id PersonID, change func(*Person)) (Person, error) {
	p, err := scanPerson(tx.QueryRow(ctx, `SELECT `+personColumns+` FROM people p WHERE id = $1 FOR UPDATE`, id))
	if err != nil {
		return p, err
	}
	change(&p)
	if err := p.check(); err != nil {
		return Person{}, err
	}
	return scanPerson(tx.QueryRow(ctx, `
		UPDATE people p SET (name, email, role, account_id, language) = ($2, $3, $4, $5, $6) WHERE id = $1 RETURNING `+personColumns,
		id, p.Name, p.Email, p.Role, p.Account, p.Language))
}
