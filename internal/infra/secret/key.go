// Package secret encrypts the credentials that are kept in the database, and the backups.
package secret

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unique"
)

const (
	keyBytes = 32
	hidden   = "[secret key]"
)

// Key is an installation's secret key. The zero value is no key. Keys can be
// compared with ==, and neither fmt, slog nor an encoder ever shows one.
type Key struct {
	// Behind a pointer, which is all that fmt prints when it cannot call Format.
	material unique.Handle[string]
}

// ParseKey reads 64 hex digits. Its error does not quote the text.
func ParseKey(text string) (Key, error) {
	material, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(material) != keyBytes {
		return Key{}, errors.New("a secret key is 64 hex digits, such as `openssl rand -hex 32` prints")
	}
	return Key{unique.Make(string(material))}, nil
}

// NewKey returns a random key.
func NewKey() Key {
	material := make([]byte, keyBytes)
	rand.Read(material)
	return Key{unique.Make(string(material))}
}

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k == Key{} }

// UnmarshalText reads what ParseKey does.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = ParseKey(string(text))
	return err
}

// MarshalText gives a placeholder, not the key.
func (Key) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Format prints a placeholder, whatever the verb.
func (Key) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

func (k Key) bytes() []byte { return []byte(k.material.Value()) }

func (k Key) hex() string { return hex.EncodeToString(k.bytes()) }
