package account

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Role is what a token may do.
type Role string

// The roles.
const (
	Operator Role = "operator" // Everything.
	Support  Role = "support"  // Sees every account and acts on stays, but changes no set-up.
	Host     Role = "host"     // Everything within one account.
	Staff    Role = "staff"    // Sees and ticks one account's arrivals, departures and cleaning, and nothing else.
	Seller   Role = "seller"   // A booking app: sells across accounts, and sees only what it sold.
	Partner  Role = "partner"  // The other end of one partner connection.
)

// InAccount reports whether the role's holder belongs to one account.
func (r Role) InAccount() bool { return r == Host || r == Staff }

// TokenID identifies a token without revealing it.
type TokenID = master.ID[Token]

// Token is who is asking: the holder of a bearer token, or a person who has signed in.
type Token struct {
	ID         TokenID  // Zero for a person, and for the operator's token from the settings.
	Person     PersonID // Zero for a bearer token.
	Role       Role
	Account    master.AccountID    // For a host or staff.
	Connection master.ConnectionID // For a partner.
	Name       string
	Created    time.Time
	Maker      Maker // For a bearer token.

	serves master.AccountID // For a partner.
}

// Tenant returns the account for which the holder works, or zero if it is the platform's own.
func (t Token) Tenant() master.AccountID { return cmp.Or(t.Account, t.serves) }

// Admin is who the operator's token from the settings stands for.
var Admin = Token{Role: Operator, Name: "admin token"}

// App names the booking app that a seller's token belongs to, and is empty for
// other roles. Tokens with one name are one app, so that a token can be replaced.
func (t Token) App() string {
	if t.Role != Seller {
		return ""
	}
	return cmp.Or(t.Name, t.ID.String())
}

// Caller scopes idempotency keys, and is what a rescue case knows its owner by.
func (t Token) Caller() string {
	switch {
	case t.Role == Seller:
		return "app:" + t.App()
	case !t.Person.IsZero():
		return t.Person.String()
	}
	return t.ID.String()
}

// Actor names the holder in the history.
func (t Token) Actor() string {
	switch {
	case !t.Person.IsZero():
		return t.Name
	case t.Name == "":
		return string(t.Role)
	}
	return string(t.Role) + " (" + t.Name + ")"
}

// Reaches reports whether the holder may see an account: a host or staff only their own.
func (t Token) Reaches(id master.AccountID) bool { return !t.Role.InAccount() || t.Account == id }

// Agent returns the holder as somebody who works on a case.
func (t Token) Agent() rescue.Agent {
	return rescue.Agent{ID: t.Caller(), Name: t.Actor(), Overrides: t.Role == Operator, Host: t.Role == Host, Account: t.Account}
}

// ErrUnknown says that a bearer token was never issued, or has been revoked.
var ErrUnknown = errors.New("the token is not known here, or has been revoked")

const (
	servedAccount = `(SELECT p.account_id FROM connections c JOIN properties p ON p.id = c.property_id WHERE c.id = t.connection_id)`
	columns       = `id, role, account_id, connection_id, name, created_at, ` + MakerColumns + `, ` + servedAccount
	selectTokens  = `SELECT ` + columns + ` FROM tokens t `
)

func scanToken(row pgx.Row) (t Token, err error) {
	err = row.Scan(&t.ID, &t.Role, &t.Account, &t.Connection, &t.Name, &t.Created, &t.Maker.Person, &t.Maker.Name, &t.Maker.Token, &t.serves)
	return t, err
}

func queryTokens(ctx context.Context, q master.Querier, sql string, args ...any) ([]Token, error) {
	rows, _ := q.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Token, error) { return scanToken(row) })
}

// Issue makes a token for the caller, with t's role, account, connection and name. The
// bearer text that it returns cannot be had again.
func Issue(ctx context.Context, tx pgx.Tx, who, t Token) (Token, string, error) {
	if err := master.CheckLine("name", t.Name); err != nil {
		return Token{}, "", err
	}
	if t.Role.InAccount() == t.Account.IsZero() {
		return Token{}, "", refusal.BadField("account", "token.account_needed")
	}
	maker, err := LockMaker(ctx, tx, who)
	if err != nil {
		return Token{}, "", err
	}
	bearer := "nb_" + secret.NewToken()
	t, err = scanToken(tx.QueryRow(ctx, `
		INSERT INTO tokens AS t (id, hash, role, account_id, connection_id, name, maker_id, maker_name, maker_token)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING `+columns,
		master.NewID[Token](), secret.HashToken(bearer), t.Role, t.Account, t.Connection, t.Name, maker.Person, maker.Name, maker.Token))
	return t, bearer, err
}

// Recognise returns who a bearer token stands for.
func Recognise(ctx context.Context, q master.Querier, bearer string) (Token, error) {
	t, err := scanToken(q.QueryRow(ctx, selectTokens+`WHERE hash = $1`, secret.HashToken(bearer)))
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrUnknown
	}
	return t, err
}

// HolderID is a [TokenID] or a converted [PersonID].
type HolderID = TokenID

// Holder returns who an id stands for.
func Holder(ctx context.Context, q master.Querier, id HolderID) (Token, error) {
	t, err := scanToken(q.QueryRow(ctx, selectTokens+`WHERE id = $1`, id))
	if errors.Is(err, pgx.ErrNoRows) {
		p, err := GetPerson(ctx, q, PersonID(id))
		return p.Token(), err
	}
	return t, err
}

// List returns the tokens, oldest first; or one account's, if that is not zero.
func List(ctx context.Context, q master.Querier, account master.AccountID, page master.Page[Token]) ([]Token, error) {
	return queryTokens(ctx, q, selectTokens+`
		WHERE ($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR id > $2)
		ORDER BY id LIMIT nullif($3, 0)`, account, page.After, page.Limit)
}

// AppHasToken reports whether any token's [Token.App] is app.
func AppHasToken(ctx context.Context, q master.Querier, app string) (has bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM tokens WHERE role = 'seller' AND coalesce(nullif(name, ''), id::text) = $1)`, app).Scan(&has)
	return has, err
}

// Revoke deletes a token, which must be the account's if that is not zero.
func Revoke(ctx context.Context, tx pgx.Tx, id TokenID, account master.AccountID) (Token, error) {
	t, err := scanToken(tx.QueryRow(ctx, `DELETE FROM tokens t WHERE id = $1 AND ($2::uuid IS NULL OR account_id = $2) RETURNING `+columns, id, account))
	if errors.Is(err, pgx.ErrNoRows) {
		err = refusal.Missing("token")
	}
	return t, err
}

// IssuePartner makes a connection's one token, in place of any that it had.
func IssuePartner(ctx context.Context, tx pgx.Tx, who Token, connection master.ConnectionID, name string) (string, error) {
	if _, err := tx.Exec(ctx, `DELETE FROM tokens WHERE connection_id = $1`, connection); err != nil {
		return "", err
	}
	_, bearer, err := Issue(ctx, tx, who, Token{Role: Partner, Connection: connection, Name: name})
	return bearer, err
}
