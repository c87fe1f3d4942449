package account

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
)

// The paths of the links that let somebody in. A token follows each.
const (
	SetupPath = "/setup/"
	JoinPath  = "/join/"
	ResetPath = "/reset/"
)

// How long links last.
const (
	setupLife       = time.Hour
	invitationLife  = 7 * 24 * time.Hour
	handedResetLife = 24 * time.Hour
	mailedResetLife = time.Hour
)

// Link lets its holder choose a password, once. It cannot be had again.
type Link struct {
	Person  Person // Zero for a setup link.
	URL     string
	Expires time.Time
	Mailed  bool // A link of their own is on its way to the person by mail.
}

// issueLink makes the kind of link that a person needs: an invitation until they
// have joined, and after that a reset that lasts for resetLife.
func (s Service) issueLink(ctx context.Context, tx pgx.Tx, p Person, resetLife time.Duration) (Link, error) {
	path, life := JoinPath, invitationLife
	if p.ID.IsZero() {
		path, life = SetupPath, setupLife
	} else if p.Joined {
		path, life = ResetPath, resetLife
	}
	token, expires, err := insertLink(ctx, tx, p.ID, life)
	return Link{Person: p, URL: s.PublicURL + path + token, Expires: expires}, err
}

// linkToPassOn makes a link for the caller to pass on. An invitation is mailed too.
func (s Service) linkToPassOn(ctx context.Context, tx pgx.Tx, who Token, p Person) (Link, error) {
	maker, err := LockMaker(ctx, tx, who)
	if err != nil {
		return Link{}, err
	}
	if err := noteMaker(ctx, tx, p.ID, maker); err != nil {
		return Link{}, err
	}
	link, err := s.issueLink(ctx, tx, p, handedResetLife)
	if err != nil || p.Joined || s.SendMail == nil {
		return link, err
	}
	err = pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
		if who.Role == Host { // Or any host could send mail in the installation's name without end.
			if err := spend(ctx, tx, s.bucket(invitationsByAccount, "invitations", who.Account)); err != nil {
				return err
			}
		}
		return queueMail(ctx, tx, p.Email, "")
	})
	if _, throttled := errors.AsType[*Throttled](err); throttled {
		return link, nil
	}
	if err != nil {
		return Link{}, err
	}
	link.Mailed = true
	return link, nil
}

// SetupLink makes a link that works for as long as no operator can sign in, within its life.
func (s Service) SetupLink(ctx context.Context, tx pgx.Tx) (Link, error) {
	return s.issueLink(ctx, tx, Person{}, 0)
}

// Invite adds a person and returns their invitation.
func (s Service) Invite(ctx context.Context, tx pgx.Tx, who Token, p Person) (Link, error) {
	added, err := AddPerson(ctx, tx, p)
	if err != nil {
		return Link{}, err
	}
	return s.linkToPassOn(ctx, tx, who, added)
}

// ReplaceLinks replaces a person's links with an invitation, or with a reset link if they
// have joined. A reset takes an operator, since its holder can become that person.
func (s Service) ReplaceLinks(ctx context.Context, tx pgx.Tx, who Token, id PersonID) (Link, error) {
	p, err := LockInReach(ctx, tx, who, id)
	if err != nil {
		return Link{}, err
	}
	if p.Joined && who.Role != Operator {
		return Link{}, refusal.New(refusal.Forbidden, "access.reset_needs_operator")
	}
	if err := CheckReplaceable(ctx, tx, who, p); err != nil {
		return Link{}, err
	}
	if err := EndLinks(ctx, tx, id); err != nil {
		return Link{}, err
	}
	return s.linkToPassOn(ctx, tx, who, p)
}
