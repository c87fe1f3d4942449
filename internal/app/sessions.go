package app

import (
	"context"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
)

// One network cannot empty an address's bucket, since its own refills more slowly.
// Many together can, which is why a device that has signed in before draws on neither.
var (
	guessesByNetwork     = auth.Limit{Burst: 50, Every: 10 * time.Second}
	guessesByPair        = auth.Limit{Burst: 8, Every: 5 * time.Minute}
	guessesByEmail       = auth.Limit{Burst: 30, Every: 2 * time.Minute}
	guessesByOwner       = auth.Limit{Burst: 10, Every: 5 * time.Minute}
	resetsByNetwork      = auth.Limit{Burst: 20, Every: time.Minute}
	resetsByEmail        = auth.Limit{Burst: 3, Every: 20 * time.Minute}
	invitationsByAccount = auth.Limit{Burst: 10, Every: time.Hour}
)

func (a *App) bucket(limit auth.Limit, key ...any) auth.Bucket {
	return auth.Bucket{Limit: limit, Key: a.box.Fingerprint(fmt.Appendln(nil, key...))}
}

// Admission is what a device keeps from signing in.
type Admission struct {
	Person auth.Person
	Secret string // The session's.
	// Mark outlasts the session. Shown again in [auth.Visitor], it spares the
	// device the throttles that strangers can fill.
	Mark string
}

// mark lasts as long as the password does.
func (a *App) mark(c auth.Credential) string {
	return hex.EncodeToString(a.box.Fingerprint([]byte("device mark " + c.Hash)))
}

// Visitor says where a request comes from, looking behind the trusted proxies.
func (a *App) Visitor(r *http.Request) auth.Visitor { return auth.VisitorOf(r, a.proxies) }

// SignIn starts a session, or returns [auth.ErrWrongPassword] or [auth.Throttled].
// It treats an address that is nobody's exactly as it does a wrong password.
func (a *App) SignIn(ctx context.Context, v auth.Visitor, email, password string) (Admission, error) {
	c, err := auth.FindCredential(ctx, a.pool, email)
	if err != nil {
		return Admission{}, err
	}
	email = auth.FoldEmail(email)
	lane, buckets := auth.Stranger, []auth.Bucket{
		a.bucket(guessesByNetwork, "guesses from", v.Network),
		a.bucket(guessesByPair, "guesses between", v.Network, email),
		a.bucket(guessesByEmail, "guesses at", email),
	}
	if subtle.ConstantTimeCompare([]byte(v.Mark), []byte(a.mark(c))) == 1 {
		lane, buckets = auth.Known, []auth.Bucket{a.bucket(guessesByOwner, "guesses by device", c.Person.ID)}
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
func (a *App) verify(ctx context.Context, lane auth.Lane, c auth.Credential, password string, buckets ...auth.Bucket) error {
	if err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return auth.Spend(ctx, tx, buckets...) }); err != nil {
		return err
	}
	if err := lane.Verify(ctx, password, c.Hash); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return auth.Refund(ctx, tx, buckets...) })
}

func (a *App) admit(ctx context.Context, tx pgx.Tx, v auth.Visitor, c auth.Credential) (Admission, error) {
	secret, err := auth.StartSession(ctx, tx, c.Person.ID, v.Device)
	return Admission{Person: c.Person, Secret: secret, Mark: a.mark(c)}, err
}

// admitWith gives a person a new password, and so leaves them this session alone.
func (a *App) admitWith(ctx context.Context, tx pgx.Tx, v auth.Visitor, id auth.PersonID, hash string) (Admission, error) {
	c, err := auth.SetPassword(ctx, tx, id, hash)
	if err != nil {
		return Admission{}, err
	}
	return a.admit(ctx, tx, v, c)
}

func newPassword(ctx context.Context, password string, p auth.Person) (hash string, err error) {
	if err := auth.CheckPassword(password, p); err != nil {
		return "", err
	}
	return auth.HashPassword(ctx, password)
}

// ChangePassword ends all the person's sessions, and starts a new one for this device.
func (a *App) ChangePassword(ctx context.Context, v auth.Visitor, p auth.Person, current, password string) (Admission, error) {
	c, err := auth.FindCredential(ctx, a.pool, p.Email)
	if err == nil {
		err = a.verify(ctx, auth.Known, c, current, a.bucket(guessesByOwner, "guesses by session", p.ID))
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

// Session returns who a session's secret stands for, or [auth.ErrUnknown].
func (a *App) Session(ctx context.Context, secret string) (auth.Session, error) {
	return auth.UseSession(ctx, a.pool, secret)
}

// StartSession signs a person in without asking for proof, and returns the session's secret.
func (a *App) StartSession(ctx context.Context, id auth.PersonID) (secret string, err error) {
	return write(ctx, a, func(tx pgx.Tx) (string, error) { return auth.StartSession(ctx, tx, id, "") })
}

// Sessions lists where the caller is signed in.
func (a *App) Sessions(ctx context.Context, who auth.Token) ([]auth.Session, error) {
	return auth.Sessions(ctx, a.pool, who.Person)
}

// EndSessions signs the caller out of some of their sessions.
func (a *App) EndSessions(ctx context.Context, who auth.Token, ids ...auth.SessionID) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return auth.EndSessions(ctx, tx, who.Person, ids...) })
}

func (a *App) pruneAccess(ctx context.Context) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return auth.Prune(ctx, tx) })
}
