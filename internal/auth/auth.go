// Package auth knows who is asking: bearer tokens, and people with their passwords,
// sessions and links. Of each secret only a hash is stored.
package auth

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/secret"
	"nightbook/master"
)

// Role is what a token may do.
type Role string

// The roles.
const (
	Operator Role = "operator" // Everything.
	Support  Role = "support"  // Sees every account and acts on stays, but changes no set-up.
	Host     Role = "host"     // Everything within one account.
	Seller   Role = "seller"   // A booking app: sells across accounts, and sees only what it sold.
	Partner  Role = "partner"  // The other end of one partner connection.
)

// TokenID identifies a token without revealing it.
type TokenID = master.ID[Token]

// Token is who is asking: the holder of a bearer token, or a person who has signed in.
type Token struct {
	ID         TokenID  // Zero for a person, and for the operator's token from the settings.
	Person     PersonID `db:"-"` // Zero for a bearer token.
	Role       Role
	Account    master.AccountID // For a host.
	Connection master.SellerID  // For a partner.
	Name       string
	Created    time.Time

	serves master.AccountID // For a partner that has just been recognised.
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

// ErrUnknown says that a bearer token was never issued, or has been revoked.
var ErrUnknown = errors.New("the token is not known here, or has been revoked")

const columns = `id, role, account_id, connection_id, name, created_at`

func one(rows pgx.Rows, _ error) (Token, error) {
	return pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[Token])
}

// Issue makes a token with t's role, account, connection and name. The bearer text that it
// returns cannot be had again.
func Issue(ctx context.Context, tx pgx.Tx, t Token) (Token, string, error) {
	if err := master.CheckLine("name", t.Name); err != nil {
		return Token{}, "", err
	}
	if (t.Role == Host) == t.Account.IsZero() {
		return Token{}, "", master.BadField("account", "is needed for a host's token, and for no other")
	}
	bearer := "nb_" + secret.NewToken()
	t, err := one(tx.Query(ctx, `
		INSERT INTO tokens (id, hash, role, account_id, connection_id, name) VALUES ($1, $2, $3, $4, $5, $6) RETURNING `+columns,
		master.NewID[Token](), secret.HashToken(bearer), t.Role, t.Account, t.Connection, t.Name))
	return t, bearer, err
}

// Recognise returns who a bearer token stands for.
func Recognise(ctx context.Context, q master.Querier, bearer string) (Token, error) {
	var t Token
	err := q.QueryRow(ctx, `
		SELECT `+columns+`, (SELECT p.account_id FROM connections c JOIN properties p ON p.id = c.property_id WHERE c.id = t.connection_id)
		FROM tokens t WHERE hash = $1`, secret.HashToken(bearer)).Scan(&t.ID, &t.Role, &t.Account, &t.Connection, &t.Name, &t.Created, &t.serves)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrUnknown
	}
	return t, err
}

// HolderID is a [TokenID] or a converted [PersonID].
type HolderID = TokenID

// Holder returns who an id stands for.
func Holder(ctx context.Context, q master.Querier, id HolderID) (Token, error) {
	t, err := one(q.Query(ctx, `SELECT `+columns+` FROM tokens WHERE id = $1`, id))
	if errors.Is(err, pgx.ErrNoRows) {
		p, err := GetPerson(ctx, q, PersonID(id))
		return p.Token(), err
	}
	return t, err
}

// List returns the tokens, oldest first; or one account's, if that is not zero.
func List(ctx context.Context, q master.Querier, account master.AccountID, page master.Page[Token]) ([]Token, error) {
	rows, _ := q.Query(ctx, `
		SELECT `+columns+` FROM tokens WHERE ($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR id > $2)
		ORDER BY id LIMIT nullif($3, 0)`, account, page.After, page.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
}

// Revoke deletes a token, which must be the account's if that is not zero.
func Revoke(ctx context.Context, tx pgx.Tx, id TokenID, account master.AccountID) (Token, error) {
	t, err := one(tx.Query(ctx, `DELETE FROM tokens WHERE id = $1 AND ($2::uuid IS NULL OR account_id = $2) RETURNING `+columns, id, account))
	if errors.Is(err, pgx.ErrNoRows) {
		err = master.Missing("token")
	}
	return t, err
}

// IssuePartner makes a connection's one token, in place of any that it had.
func IssuePartner(ctx context.Context, tx pgx.Tx, connection master.SellerID, name string) (string, error) {
	if _, err := tx.Exec(ctx, `DELETE FROM tokens WHERE connection_id = $1`, connection); err != nil {
		return "", err
	}
	_, bearer, err := Issue(ctx, tx, Token{Role: Partner, Connection: connection, Name: name})
	return bearer, err
}
