package account

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
)

// CleanerPath begins a cleaner's link. A token follows it.
const CleanerPath = "/cleaner/"

// CleanerLinkID identifies a cleaner's link without revealing it.
type CleanerLinkID = master.ID[CleanerLink]

// CleanerLink shows its holder one property's coming week, and lets them tick what they
// have cleaned. It lasts until it is revoked, or its maker or the account leaves.
type CleanerLink struct {
	ID       CleanerLinkID
	Property master.PropertyID
	Account  master.AccountID
	Name     string // Whom it is for.
	Language string // One of [Languages], or empty to follow the browser.
	Created  time.Time
	Maker    Maker
	URL      string // Set only when it is made.
}

// Token returns whom the link's holder counts as, in the history and against the account's limits.
func (l CleanerLink) Token() Token { return Token{Role: Staff, Account: l.Account, Name: l.Name} }

const selectCleanerLinks = `
	SELECT l.id, l.property_id, p.account_id, l.name, l.language, l.created_at, ` + MakerColumns + `
	FROM cleaner_links l JOIN properties p ON p.id = l.property_id AND p.deleted_at IS NULL AND NOT p.retired `

func scanCleanerLink(row pgx.Row) (l CleanerLink, err error) {
	err = row.Scan(&l.ID, &l.Property, &l.Account, &l.Name, &l.Language, &l.Created, &l.Maker.Person, &l.Maker.Name, &l.Maker.Token)
	if errors.Is(err, pgx.ErrNoRows) {
		err = refusal.Missing("link")
	}
	return l, err
}

func queryCleanerLinks(ctx context.Context, q master.Querier, where string, args ...any) ([]CleanerLink, error) {
	rows, _ := q.Query(ctx, selectCleanerLinks+where+` ORDER BY l.id`, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (CleanerLink, error) { return scanCleanerLink(row) })
}

// IssueCleanerLink makes a link with l's property, name and language. Its URL cannot be had again.
func (s Service) IssueCleanerLink(ctx context.Context, tx pgx.Tx, who Token, l CleanerLink) (CleanerLink, error) {
	if err := master.CheckName("name", l.Name); err != nil {
		return CleanerLink{}, err
	}
	if l.Language != "" && !slices.Contains(Languages, l.Language) {
		return CleanerLink{}, refusal.BadField("language", "input.not_one_of", "Choices", strings.Join(Languages, ", "))
	}
	maker, err := LockMaker(ctx, tx, who)
	if err != nil {
		return CleanerLink{}, err
	}
	id, token := master.NewID[CleanerLink](), secret.NewToken()
	_, err = tx.Exec(ctx, `
		INSERT INTO cleaner_links (id, hash, property_id, name, language, maker_id, maker_name, maker_token) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, secret.HashToken(token), l.Property, strings.TrimSpace(l.Name), l.Language, maker.Person, maker.Name, maker.Token)
	if err != nil {
		return CleanerLink{}, err
	}
	l, err = GetCleanerLink(ctx, tx, id)
	l.URL = s.PublicURL + CleanerPath + token
	return l, err
}

// GetCleanerLink returns one link.
func GetCleanerLink(ctx context.Context, q master.Querier, id CleanerLinkID) (CleanerLink, error) {
	return scanCleanerLink(q.QueryRow(ctx, selectCleanerLinks+`WHERE l.id = $1`, id))
}

// RecogniseCleanerLink returns the link that ends in a token.
func RecogniseCleanerLink(ctx context.Context, q master.Querier, token string) (CleanerLink, error) {
	return scanCleanerLink(q.QueryRow(ctx, selectCleanerLinks+`WHERE l.hash = $1`, secret.HashToken(token)))
}

// CleanerLinks lists a property's links, oldest first.
func CleanerLinks(ctx context.Context, q master.Querier, property master.PropertyID) ([]CleanerLink, error) {
	return queryCleanerLinks(ctx, q, `WHERE l.property_id = $1`, property)
}

// CleanerLinksMadeBy lists the links that end with a person.
func CleanerLinksMadeBy(ctx context.Context, q master.Querier, person PersonID) ([]CleanerLink, error) {
	return queryCleanerLinks(ctx, q, `WHERE l.maker_id = $1`, person)
}

// RevokeCleanerLink ends a link at once.
func RevokeCleanerLink(ctx context.Context, tx pgx.Tx, id CleanerLinkID) error {
	_, err := tx.Exec(ctx, `DELETE FROM cleaner_links WHERE id = $1`, id)
	return err
}

// RevokeCleanerLinks ends all of a property's links.
func RevokeCleanerLinks(ctx context.Context, tx pgx.Tx, property master.PropertyID) error {
	_, err := tx.Exec(ctx, `DELETE FROM cleaner_links WHERE property_id = $1`, property)
	return err
}
