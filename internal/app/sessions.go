package app

import (
	"context"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
)

// One network cannot empty an address's bucket, since its own refills more slowly.
// Many together can, which is why a device that has signed in before draws on neither.
var (
	guessesByNetwork     = account.Limit{Burst: 50, Every: 10 * time.Second}
	guessesByPair        = account.Limit{Burst: 8, Every: 5 * time.Minute}
	guessesByEmail       = account.Limit{Burst: 30, Every: 2 * time.Minute}
	guessesByOwner       = account.Limit{Burst: 10, Every: 5 * time.Minute}
	resetsByNetwork      = account.Limit{Burst: 20, Every: time.Minute}
	resetsByEmail        = account.Limit{Burst: 3, Every: 20 * time.Minute}
	invitationsByAccount = account.Limit{Burst: 10, Every: time.Hour}
)

func (a *App) bucket(limit account.Limit, key ...any) account.Bucket {
	return account.Bucket{Limit: limit, Key: a.box.Fingerprint(fmt.Appendln(nil, key...))}
}

// Admission is what a device keeps from signing in.
type Admission struct {
	Person account.Person
	Secret string // The session's.
	// Mark outlasts the session. Shown again in [account.Visitor], it spares the
	// device the throttles that strangers can fill.
	Mark string
}

// mark lasts as long as the password does.
func (a *App) mark(c account.Credential) string {
	return hex.EncodeToString(a.box.Fingerprint([]byte("device mark " + c.Hash)))
}

// Visitor says where a request comes from, looking behind the trusted proxies.
func (a *App) Visitor(r *http.Request) account.Visitor { return account.VisitorOf(r, a.proxies) }

// SignIn starts a session, or returns [account.ErrWrongPassword] or [account.Throttled].
// It treats an address that is nobody's exactly as it does a wrong password.
func (a *App) SignIn(ctx context.Context, v account.Visitor, email, password string) (Admission, error) {
	c, err := account.FindCredential(ctx, a.pool, email)
	if err != nil {
		return Admission{}, err
	}
	email = account.FoldEmail(email)
	lane, buckets := account.Stranger, []account.Bucket{
		a.bucket(guessesByNetwork, "guesses from", v.Network),
		a.bucket(guessesByPair, "guesses between", v.Network, email),
		a.bucket(guessesByEmail, "guesses at", email),
	}
	if subtle.ConstantTimeCompare([]byte(v.Mark), []byte(a.mark(c))) == 1 {
		lane, buckets = account.Known, []account.Bucket{a.bucket(guessesByOwner, "guesses by device", c.Person.ID)}
	}
	if err := a.verify(ctx, lane, c, password, buckets...); err != nil {
		return Admission{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (Admission, error) {
		if err := c.Lock(ctx, tx); err != nil {
			return Admission{}, err
		}
		return a.admit(ctx, tx, v, c)
	})
}

// verify charges for a try beforehand, so that tries made at once are all
// counted, and gives it back if the password was right.
func (a *App) verify(ctx context.Context, lane account.Lane, c account.Credential, password string, buckets ...account.Bucket) error {
	if err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return account.Spend(ctx, tx, buckets...) }); err != nil {
		return err
	}
	if err := lane.Verify(ctx, password, c.Hash); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return account.Refund(ctx, tx, buckets...) })
}

func (a *App) admit(ctx context.Context, tx pgx.Tx, v account.Visitor, c account.Credential) (Admission, error) {
	secret, err := account.StartSession(ctx, tx, c.Person.ID, v.Device)
	return Admission{Person: c.Person, Secret: secret, Mark: a.mark(c)}, err
}

// admitWith gives a person a new password, and so leaves them this session alone.
func (a *App) admitWith(ctx context.Context, tx pgx.Tx, v account.Visitor, id account.PersonID, hash string) (Admission, error) {
	c, err := account.SetPassword(ctx, tx, id, hash)
	if err != nil {
		return Admission{}, err
	}
	return a.admit(ctx, tx, v, c)
}

func newPassword(ctx context.Context, password string, p account.Person) (hash string, err error) {
	if err := account.CheckPassword(password, p); err != nil {
		return "", err
	}
	return account.HashPassword(ctx, password)
}

// ChangePassword ends all the person's sessions, and starts a new one for this device.
func (a *App) ChangePassword(ctx context.Context, v account.Visitor, p account.Person, current, password string) (Admission, error) {
	c, err := account.FindCredential(ctx, a.pool, p.Email)
	if err == nil {
		err = a.verify(ctx, account.Known, c, current, a.bucket(guessesByOwner, "guesses by session", p.ID))
	}
	if err != nil {
		return Admission{}, err
	}
	hash, err := newPassword(ctx, password, p)
	if err != nil {
		return Admission{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (Admission, error) {
		if err := c.Lock(ctx, tx); err != nil {
			return Admission{}, err
		}
		return a.admitWith(ctx, tx, v, c.Person.ID, hash)
	})
}

// Session returns who a session's secret stands for, or [account.ErrUnknown].
func (a *App) Session(ctx context.Context, secret string) (account.Session, error) {
	return account.UseSession(ctx, a.pool, secret)
}

// StartSession signs a person in without asking for proof, and returns the session's secret.
func (a *App) StartSession(ctx context.Context, id account.PersonID) (secret string, err error) {
	return write(ctx, a, func(tx pgx.Tx) (string, error) { return account.StartSession(ctx, tx, id, "") })
}

// Sessions lists where the caller is signed in.
func (a *App) Sessions(ctx context.Context, who account.Token) ([]account.Session, error) {
	return account.Sessions(ctx, a.pool, who.Person)
}

// EndSessions signs the caller out of some of their sessions.
func (a *App) EndSessions(ctx context.Context, who account.Token, ids ...account.SessionID) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return account.EndSessions(ctx, tx, who.Person, ids...) })
}

func (a *App) PruneAccess(ctx context.Context) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return account.Prune(ctx, tx) })
}
