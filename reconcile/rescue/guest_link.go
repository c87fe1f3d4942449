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

// GrantLink makes the guest's link to their offers, or keeps the one that they
// have alive for this offer too.
func GrantLink(ctx context.Context, tx pgx.Tx, vault Vault, o Offer) error {
	token := secret.NewToken()
	_, err := tx.Exec(ctx, `
		INSERT INTO guest_links AS l (case_id, stay_id, property_id, token, token_hash, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (case_id, stay_id) DO UPDATE SET expires_at = greatest(l.expires_at, $6)`,
		o.Case, o.Stay, o.Property, vault.Seal([]byte(token)), secret.HashToken(token), o.Deadline.Add(linkGrace))
	return err
}

// LinkToken returns the token of the link that shows an offer, or "" if that has expired.
func LinkToken(ctx context.Context, q master.Querier, vault Vault, o Offer) (string, error) {
	var sealed []byte
	err := q.QueryRow(ctx, `SELECT token FROM guest_links WHERE case_id = $1 AND stay_id = $2 AND expires_at > nightbook_now()`, o.Case, o.Stay).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	token, err := vault.Open(sealed)
	return string(token), err
}

// LinkedOffers returns the offers that a guest's token shows: the open ones, or
// else the one accepted, or else the last.
func LinkedOffers(ctx context.Context, q master.Querier, token string) ([]Offer, error) {
	var id master.CaseID
	var stay master.StayID
	err := q.QueryRow(ctx, `SELECT case_id, stay_id FROM guest_links WHERE token_hash = $1 AND expires_at > nightbook_now()`, secret.HashToken(token)).Scan(&id, &stay)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, refusal.New(refusal.NotFound, "offer.dead_link")
	} else if err != nil {
		return nil, err
	}
	all, err := Offers(ctx, q, OfferFilter{Case: id}, master.Page[Offer]{})
	var live, last []Offer
	for _, o := range all {
		if o.Stay != stay {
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

// KeepsRoom reports whether a stay's guest sleeps where they booked, with nobody else in their way.
func KeepsRoom(ctx context.Context, q master.Querier, stay master.Stay) (bool, error) {
	p, err := readParty(ctx, q, stay)
	return stay.Live() && stay.Walked.Empty() && !p.NeedsBed, err
}
