package rescue

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
)

// linkGrace is how long a guest's link outlasts their last offer, so that it can
// say what became of it.
const linkGrace = 24 * time.Hour

// Vault encrypts guests' links, which agents must be able to copy again.
type Vault interface {
	Seal(plain []byte) []byte
	Open(sealed []byte) ([]byte, error)
}

// Link is whose page a guest's token opens.
type Link struct {
	Case master.CaseID
	Stay master.StayID
}

// GrantLink makes the guest's link to their offers, or keeps the one that they
// have alive for this offer too.
func GrantLink(ctx context.Context, tx pgx.Tx, vault Vault, o Offer) error {
	return grantLink(ctx, tx, vault, Link{o.Case, o.Stay}, o.Deadline)
}

func grantLink(ctx context.Context, tx pgx.Tx, vault Vault, l Link, neededUntil time.Time) error {
	token := secret.NewToken()
	_, err := tx.Exec(ctx, `
		INSERT INTO guest_links AS l (case_id, stay_id, property_id, token, token_hash, expires_at)
		SELECT id, $2, property_id, $3, $4, $5 FROM cases WHERE id = $1
		ON CONFLICT (case_id, stay_id) DO UPDATE SET expires_at = greatest(l.expires_at, $5)`,
		l.Case, l.Stay, vault.Seal([]byte(token)), secret.HashToken(token), neededUntil.Add(linkGrace))
	return err
}

// LinkToken returns a link's token, or "" if it has expired.
func LinkToken(ctx context.Context, q master.Querier, vault Vault, l Link) (string, error) {
	var sealed []byte
	err := q.QueryRow(ctx, `SELECT token FROM guest_links WHERE case_id = $1 AND stay_id = $2 AND expires_at > nightbook_now()`, l.Case, l.Stay).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	token, err := vault.Open(sealed)
	return string(token), err
}

func findLink(ctx context.Context, q master.Querier, token string) (l Link, err error) {
	err = q.QueryRow(ctx, `SELECT case_id, stay_id FROM guest_links WHERE token_hash = $1 AND expires_at > nightbook_now()`, secret.HashToken(token)).
		Scan(&l.Case, &l.Stay)
	if errors.Is(err, pgx.ErrNoRows) {
		return l, refusal.New(refusal.NotFound, "offer.dead_link")
	}
	return l, err
}

// offers returns those that the link shows: the open ones, or else the one accepted, or else the last.
func (l Link) offers(ctx context.Context, q master.Querier) ([]Offer, error) {
	all, err := Offers(ctx, q, OfferFilter{Case: l.Case}, master.Page[Offer]{})
	var live, last []Offer
	for _, o := range all {
		if o.Stay != l.Stay {
			continue
		}
		if last = []Offer{o}; o.State == Open || o.State == Accepted {
			live = append(live, o)
		}
	}
	if len(live) == 0 {
		return last, err
	}
	return live, err
}
