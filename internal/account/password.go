package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"nightbook/internal/infra/gate"
	"nightbook/master/refusal"
)

// A password's length in characters.
const (
	minPassword = 10
	maxPassword = 200
)

// Why a password cannot be chosen.
var (
	ErrPasswordLength  = refusal.BadField("password", "password.wrong_length", "Least", minPassword, "Most", maxPassword)
	ErrPasswordObvious = refusal.BadField("password", "password.obvious")
)

// checkPassword refuses what a guesser would try first: a phone number, or one
// obvious word with digits around it.
func checkPassword(password string, p Person) error {
	if n := utf8.RuneCountInString(password); n < minPassword || n > maxPassword {
		return ErrPasswordLength
	}
	first, _, _ := strings.Cut(strings.TrimSpace(p.Name), " ")
	mailbox, _, _ := strings.Cut(p.Email, "@")
	obvious := []string{"password", "nightbook", "homestay", "welcome", "iloveyou", "admin", "india", p.Name, first, p.Email, mailbox}
	const keyboard, alphabet = "qwertyuiopasdfghjkl", "abcdefghijklmnop"
	word := letters(password)
	if slices.ContainsFunc(obvious, func(s string) bool { return word == letters(s) || word == letters(s+s) }) ||
		strings.HasPrefix(keyboard, word) || strings.HasPrefix(alphabet, word) ||
		len(slices.Compact(slices.Sorted(slices.Values([]rune(password))))) < 5 {
		return ErrPasswordObvious
	}
	return nil
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Lane is a queue for hashing. The process runs one hash at a time, which bounds
// their memory. The lanes take turns, so a crowd in one does not hold up the other.
type Lane int

// The lanes.
const (
	Stranger Lane = iota
	Known         // Somebody with a link, a session, or a device that has signed in before.
)

var (
	lanes   gate.Gate[Lane]
	hashing sync.Mutex
)

// laneWait is how long a hash may wait for its turn.
const laneWait = 10 * time.Second

// cost is argon2id's parameters. Each hash names its own, so they can be raised.
type cost struct{ kibibytes, passes uint32 }

var currentCost = cost{kibibytes: 19 << 10, passes: 2}

const costFormat = "$argon2id$v=19$m=%d,t=%d,p=1$"

// hash returns the password's hash in the PHC string format.
func (l Lane) hash(ctx context.Context, password string, c cost, salt []byte) (hash string, err error) {
	waiting, cancel := context.WithTimeout(ctx, laneWait)
	defer cancel()
	err = lanes.Do(waiting, l, func() error {
		hashing.Lock()
		defer hashing.Unlock()
		defer runtime.GC() // Or the collector, pacing itself by the hash, would let several pile up.
		// Keyboards differ in how they spell one letter, in Hindi especially.
		key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.kibibytes, 1, 32)
		hash = fmt.Sprintf(costFormat+"%s$%s", c.kibibytes, c.passes, base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key))
		return nil
	})
	if err != nil && ctx.Err() == nil {
		err = &Throttled{Wait: laneWait}
	}
	return hash, err
}

// hashPassword returns what to store for a new password.
func hashPassword(ctx context.Context, password string) (string, error) {
	salt := make([]byte, 16)
	rand.Read(salt)
	return Known.hash(ctx, password, currentCost, salt)
}

// ErrWrongPassword does not say whether anybody has the address.
var ErrWrongPassword = refusal.BadField("password", "password.wrong")

// Verify returns [ErrWrongPassword] unless password matches the stored hash.
// With none stored it takes as long as with one.
func (l Lane) Verify(ctx context.Context, password, stored string) error {
	c, salt := currentCost, make([]byte, 16)
	if stored != "" {
		var rest string
		_, formatErr := fmt.Sscanf(stored, costFormat+"%s", &c.kibibytes, &c.passes, &rest)
		encoded, _, _ := strings.Cut(rest, "$")
		var saltErr error
		if salt, saltErr = base64.RawStdEncoding.DecodeString(encoded); formatErr != nil || saltErr != nil || c.passes == 0 {
			return errors.New("a stored password is damaged; make its owner a reset link")
		}
	}
	if utf8.RuneCountInString(password) > 2*maxPassword { // Room for another spelling of the longest.
		return ErrWrongPassword
	}
	hash, err := l.hash(ctx, password, c, salt)
	if err != nil {
		return err
	}
	if subtle.ConstantTimeCompare([]byte(hash), []byte(stored)) != 1 {
		return ErrWrongPassword
	}
	return nil
}
