package account

import (
	"cmp"
	"context"
	"errors"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/master"
	"nightbook/master/refusal"
)

// PersonID identifies a person.
type PersonID = master.ID[Person]

// Person is somebody who signs in to the pages.
type Person struct {
	ID       PersonID
	Name     string
	Email    string           // What they sign in with.
	Role     Role             // One of [PersonRoles].
	Account  master.AccountID // For a host or staff.
	Language string           // One of [Languages], or empty to follow the browser.
	Joined   bool             // They have chosen a password.
	Owner    bool             // They are the host who owns their account.
	Created  time.Time
}

var (
	// PersonRoles are the roles that a person can have.
	PersonRoles = []Role{Host, Staff, Support, Operator}
	// Languages are those that the pages speak.
	Languages = []string{"en", "hi"}
)

// Token returns what the person acts as.
func (p Person) Token() Token {
	return Token{Person: p.ID, Role: p.Role, Account: p.Account, Name: p.Name, Created: p.Created}
}

// Why an address cannot be used.
var (
	errBadEmail   = refusal.BadField("email", "person.bad_email")
	errEmailTaken = refusal.New(refusal.Conflict, "person.email_taken").At("email")
)

// FoldEmail returns an address as it is stored. Phones add capitals and spaces.
func FoldEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func validEmail(email string) bool {
	address, err := mail.ParseAddress(email)
	return err == nil && address.Address == email && master.CheckLine("email", email) == nil
}

// Check tidies the name and the address, and refuses details that cannot be stored.
func (p *Person) Check() error {
	p.Name, p.Email = strings.TrimSpace(p.Name), FoldEmail(p.Email)
	if err := master.CheckName("name", p.Name); err != nil {
		return err
	}
	switch {
	case !validEmail(p.Email):
		return errBadEmail
	case !slices.Contains(PersonRoles, p.Role):
		return refusal.BadField("role", "person.unknown_role")
	case p.Role.InAccount() == p.Account.IsZero():
		return refusal.BadField("account", "person.account_needed")
	case p.Language != "" && !slices.Contains(Languages, p.Language):
		return refusal.BadField("language", "input.not_one_of", "Choices", strings.Join(Languages, ", "))
	}
	return nil
}

const personColumns = `p.id, p.name, p.email, p.role, p.account_id, p.language, p.password IS NOT NULL, ` + ownsAccount + `, p.created_at`

func (p *Person) fields() []any {
	return []any{&p.ID, &p.Name, &p.Email, &p.Role, &p.Account, &p.Language, &p.Joined, &p.Owner, &p.Created}
}

var refusalFor = map[string]error{"people_email_key": errEmailTaken, "people_account_id_fkey": refusal.Missing("account")}

func scanPerson(row pgx.Row) (p Person, err error) {
	err = row.Scan(p.fields()...)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = cmp.Or(refusalFor[pgErr.ConstraintName], err)
	} else if errors.Is(err, pgx.ErrNoRows) {
		err = refusal.Missing("person")
	}
	return p, err
}

func queryPeople(ctx context.Context, q master.Querier, sql string, args ...any) ([]Person, error) {
	rows, _ := q.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Person, error) { return scanPerson(row) })
}

// AddPerson adds somebody who has no password yet. The first host of an account with no owner owns it.
func AddPerson(ctx context.Context, tx pgx.Tx, p Person) (Person, error) {
	if err := p.Check(); err != nil {
		return Person{}, err
	}
	p, err := scanPerson(tx.QueryRow(ctx, `
		INSERT INTO people AS p (id, name, email, role, account_id, language) VALUES ($1, $2, $3, $4, $5, $6)
		RETURNING `+personColumns,
		master.NewID[Person](), p.Name, p.Email, p.Role, p.Account, p.Language))
	if err != nil {
		return Person{}, err
	}
	return settleOwner(ctx, tx, p)
}

// GetPerson returns one person.
func GetPerson(ctx context.Context, q master.Querier, id PersonID) (Person, error) {
	return scanPerson(q.QueryRow(ctx, `SELECT `+personColumns+` FROM people p WHERE id = $1`, id))
}

// LockPerson returns a person, whom nobody else can change until tx ends.
func LockPerson(ctx context.Context, tx pgx.Tx, id PersonID) (Person, error) {
	if _, err := tx.Exec(ctx, `SELECT FROM people WHERE id = $1 FOR UPDATE`, id); err != nil {
		return Person{}, err
	}
	return GetPerson(ctx, tx, id) // A statement of its own, which sees a transfer of ownership that held the lock.
}

// EditPerson applies change to a person's details as they stand.
func EditPerson(ctx context.Context, tx pgx.Tx, id PersonID, change func(*Person)) (Person, error) {
	p, err := LockPerson(ctx, tx, id)
	if err != nil {
		return p, err
	}
	was := p
	change(&p)
	if err := p.Check(); err != nil {
		return Person{}, err
	}
	p, err = scanPerson(tx.QueryRow(ctx, `
		UPDATE people p SET (name, email, role, account_id, language) = ($2, $3, $4, $5, $6) WHERE id = $1 RETURNING `+personColumns,
		id, p.Name, p.Email, p.Role, p.Account, p.Language))
	if err != nil || p.Role == was.Role && p.Account == was.Account {
		return p, err
	}
	return settleOwner(ctx, tx, p)
}

// RemovePerson deletes a person, with their sessions and links. Their tokens must have been revoked.
func RemovePerson(ctx context.Context, tx pgx.Tx, id PersonID) error {
	_, err := tx.Exec(ctx, `DELETE FROM people WHERE id = $1`, id)
	return err
}

// PeopleFilter narrows a list of people. A zero field does not narrow.
type PeopleFilter struct {
	Account master.AccountID
	// WithSupport keeps operators and support in a list that Account narrows.
	WithSupport  bool
	WithoutStaff bool
	OnDuty       bool
	// Search is part of a name, an address or an account's name.
	Search string
}

// People lists people, oldest first.
func People(ctx context.Context, q master.Querier, f PeopleFilter, page master.Page[Person]) ([]Person, error) {
	if err := master.CheckLine("search", f.Search); err != nil {
		return nil, err
	}
	return queryPeople(ctx, q, `
		SELECT `+personColumns+` FROM people p LEFT JOIN accounts a ON a.id = p.account_id
		WHERE ($1::uuid IS NULL OR p.account_id = $1 OR $2 AND p.account_id IS NULL) AND ($3::uuid IS NULL OR p.id > $3)
			AND strpos(lower(concat_ws(' ', p.name, p.email, a.name)), lower($4)) > 0 AND NOT ($6 AND p.role = 'staff')
			AND NOT ($7 AND p.account_id IS NULL AND EXISTS (SELECT FROM off_duty WHERE agent = p.id::text))
		ORDER BY p.id LIMIT nullif($5, 0)`, f.Account, f.WithSupport, page.After, strings.TrimSpace(f.Search), page.Limit, f.WithoutStaff, f.OnDuty)
}
