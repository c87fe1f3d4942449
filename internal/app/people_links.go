package app

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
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
	Person  account.Person // Zero for a setup link.
	URL     string
	Expires time.Time
	Mailed  bool // A link of their own is on its way to the person by mail.
}

// issueLink makes the kind of link that a person needs: an invitation until they
// have joined, and after that a reset that lasts for resetLife.
func (a *App) issueLink(ctx context.Context, tx pgx.Tx, p account.Person, resetLife time.Duration) (Link, error) {
	path, life := JoinPath, invitationLife
	if p.ID.IsZero() {
		path, life = SetupPath, setupLife
	} else if p.Joined {
		path, life = ResetPath, resetLife
	}
	token, expires, err := account.IssueLink(ctx, tx, p.ID, life)
	return Link{Person: p, URL: a.feeds.PublicURL + path + token, Expires: expires}, err
}

// IsSetUp reports whether an operator can sign in.
func (a *App) IsSetUp(ctx context.Context) (bool, error) { return account.IsSetUp(ctx, a.pool) }

// SetupLink makes a link that works for as long as no operator can sign in, within its life.
func (a *App) SetupLink(ctx context.Context) (Link, error) {
	return write(ctx, a, func(tx pgx.Tx) (Link, error) { return a.issueLink(ctx, tx, account.Person{}, 0) })
}

// Invite adds a person and returns their invitation.
func (a *App) Invite(ctx context.Context, who account.Token, p account.Person) (Link, error) {
	if err := a.mayGrant(ctx, who, p.Role, p.Account); err != nil {
		return Link{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (Link, error) {
		added, err := account.AddPerson(ctx, tx, p)
		if err != nil {
			return Link{}, err
		}
		return a.handLink(ctx, tx, who, added)
	})
}

// NewLink replaces a person's links with an invitation, or with a reset link if they
// have joined. A reset takes an operator, since its holder can become that person.
func (a *App) NewLink(ctx context.Context, who account.Token, id account.PersonID) (Link, error) {
	return write(ctx, a, func(tx pgx.Tx) (Link, error) {
		p, err := lockManaged(ctx, tx, who, id)
		if err != nil {
			return Link{}, err
		}
		if p.Joined && who.Role != account.Operator {
			return Link{}, refusal.New(refusal.Forbidden, "access.reset_needs_operator")
		}
		if err := checkReplaceable(ctx, tx, who, p); err != nil {
			return Link{}, err
		}
		if err := account.EndLinks(ctx, tx, id); err != nil {
			return Link{}, err
		}
		return a.handLink(ctx, tx, who, p)
	})
}

// handLink makes a link for the caller to pass on. An invitation is mailed too.
func (a *App) handLink(ctx context.Context, tx pgx.Tx, who account.Token, p account.Person) (Link, error) {
	maker, err := account.LockMaker(ctx, tx, who)
	if err != nil {
		return Link{}, err
	}
	if err := account.NoteMaker(ctx, tx, p.ID, maker); err != nil {
		return Link{}, err
	}
	link, err := a.issueLink(ctx, tx, p, handedResetLife)
	if err != nil || p.Joined || !a.CanMail() {
		return link, err
	}
	err = pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
		if who.Role == account.Host { // Or any host could send mail in the installation's name without end.
			if err := account.Spend(ctx, tx, a.bucket(invitationsByAccount, "invitations", who.Account)); err != nil {
				return err
			}
		}
		return account.QueueMail(ctx, tx, p.Email, "")
	})
	if _, throttled := errors.AsType[*account.Throttled](err); throttled {
		return link, nil
	}
	link.Mailed = err == nil
	return link, err
}

// ReadLink returns whose link it is, which for a setup link is nobody's, or [account.ErrDeadLink].
func (a *App) ReadLink(ctx context.Context, token string) (account.Person, error) {
	return account.ReadLink(ctx, a.pool, token)
}

// UseLink sets the password of the link's person, and signs them in here alone.
// A setup link makes first an operator; other links ignore it.
func (a *App) UseLink(ctx context.Context, v account.Visitor, token, password string, first account.Person) (Admission, error) {
	p, err := a.ReadLink(ctx, token)
	if err != nil {
		return Admission{}, err
	}
	if p.ID.IsZero() {
		p = account.Person{Name: first.Name, Email: first.Email, Language: first.Language, Role: account.Operator}
		if err := p.Check(); err != nil {
			return Admission{}, err
		}
	}
	hash, err := newPassword(ctx, password, p)
	if err != nil {
		return Admission{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (Admission, error) {
		id := p.ID
		err := account.LockLink(ctx, tx, token, id)
		if err == nil && id.IsZero() {
			id, err = setUp(ctx, tx, p)
		}
		if err != nil {
			return Admission{}, err
		}
		return a.admitWith(ctx, tx, v, id, hash)
	})
}

// setUp adds the first operator. A new installation also gets the account that
// their properties go into, in their name, so that a household has nothing more to make.
func setUp(ctx context.Context, tx pgx.Tx, p account.Person) (account.PersonID, error) {
	p, err := account.AddPerson(ctx, tx, p)
	if err != nil {
		return p.ID, err
	}
	if accounts, err := master.Accounts(ctx, tx, master.AccountID{}, master.Page[master.Account]{Limit: 1}); err != nil || len(accounts) > 0 {
		return p.ID, err
	}
	own, err := master.DefaultAccount(ctx, tx)
	if err != nil {
		return p.ID, err
	}
	if _, err := master.RenameAccount(ctx, tx, own.ID, p.Name); err != nil {
		return p.ID, err
	}
	return p.ID, account.SetOwner(ctx, tx, own.ID, p.ID)
}
