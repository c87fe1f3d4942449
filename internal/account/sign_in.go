package account

import (
	"context"
	"crypto/subtle"
	"encoding/hex"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// SignedIn is what a device keeps from signing in.
type SignedIn struct {
	Person Person
	Secret string // The session's.
	// DeviceToken outlasts the session. Shown again in [Visitor], it spares the
	// device the throttles that strangers can fill.
	DeviceToken string
}

// deviceToken lasts as long as the password does.
func (s Service) deviceToken(c Credential) string {
	return hex.EncodeToString(s.Box.Fingerprint([]byte("device mark " + c.Hash)))
}

// VerifyPassword returns the credential for [Service.SignIn], or [ErrWrongPassword] or [Throttled].
// It treats an address that is nobody's exactly as it does a wrong password.
func (s Service) VerifyPassword(ctx context.Context, pool *pgxpool.Pool, v Visitor, email, password string) (Credential, error) {
	c, err := findCredential(ctx, pool, email)
	if err != nil {
		return Credential{}, err
	}
	if subtle.ConstantTimeCompare([]byte(v.DeviceToken), []byte(s.deviceToken(c))) == 1 {
		return c, verifyThrottled(ctx, pool, Known, c, password, s.bucket(guessesByOwner, "guesses by device", c.Person.ID))
	}
	email = FoldEmail(email)
	return c, verifyThrottled(ctx, pool, Stranger, c, password,
		s.bucket(guessesByNetwork, "guesses from", v.Network),
		s.bucket(guessesByPair, "guesses between", v.Network, email),
		s.bucket(guessesByEmail, "guesses at", email))
}

// verifyThrottled charges for a try beforehand, so that tries made at once are all
// counted, and gives it back if the password was right.
func verifyThrottled(ctx context.Context, pool *pgxpool.Pool, lane Lane, c Credential, password string, buckets ...tokenBucket) error {
	if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return spend(ctx, tx, buckets...) }); err != nil {
		return err
	}
	if err := lane.Verify(ctx, password, c.Hash); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return refund(ctx, tx, buckets...) })
}

// SignIn starts a session on a verified credential, unless the password has changed since.
func (s Service) SignIn(ctx context.Context, tx pgx.Tx, v Visitor, c Credential) (SignedIn, error) {
	if err := c.Lock(ctx, tx); err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, tx, v, c)
}

func (s Service) startSession(ctx context.Context, tx pgx.Tx, v Visitor, c Credential) (SignedIn, error) {
	key, err := StartSession(ctx, tx, c.Person.ID, v.Device)
	return SignedIn{Person: c.Person, Secret: key, DeviceToken: s.deviceToken(c)}, err
}

// PasswordChange is a new password that has been checked and hashed. That is slow, so it is
// done before the transaction that stores it.
type PasswordChange struct {
	old  Credential
	hash string
}

func newPasswordChange(ctx context.Context, old Credential, password string) (PasswordChange, error) {
	if err := checkPassword(password, old.Person); err != nil {
		return PasswordChange{}, err
	}
	hash, err := hashPassword(ctx, password)
	return PasswordChange{old, hash}, err
}

// PreparePasswordChange verifies the current password of somebody who is signed in, and hashes their new one.
func (s Service) PreparePasswordChange(ctx context.Context, pool *pgxpool.Pool, p Person, current, password string) (PasswordChange, error) {
	c, err := findCredential(ctx, pool, p.Email)
	if err != nil {
		return PasswordChange{}, err
	}
	if err := verifyThrottled(ctx, pool, Known, c, current, s.bucket(guessesByOwner, "guesses by session", p.ID)); err != nil {
		return PasswordChange{}, err
	}
	return newPasswordChange(ctx, c, password)
}

// ChangePassword ends all the person's sessions, and starts a new one for this device.
func (s Service) ChangePassword(ctx context.Context, tx pgx.Tx, v Visitor, change PasswordChange) (SignedIn, error) {
	if err := change.old.Lock(ctx, tx); err != nil {
		return SignedIn{}, err
	}
	return s.signInWithNewPassword(ctx, tx, v, change.old.Person.ID, change.hash)
}

func (s Service) signInWithNewPassword(ctx context.Context, tx pgx.Tx, v Visitor, id PersonID, hash string) (SignedIn, error) {
	c, err := setPassword(ctx, tx, id, hash)
	if err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, tx, v, c)
}
