package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
)

// A sealed value is this byte, a random 12-byte nonce, and AES-256-GCM's
// output. The byte is authenticated too.
const formatVersion = 1

// ErrWrongKey means that a value was sealed with another key, or altered since.
var ErrWrongKey = errors.New("a stored credential cannot be decrypted: the secret key differs from the one " +
	"that it was saved with; set NIGHTBOOK_SECRET_KEY to that key, on every daemon")

var errUnknownFormat = errors.New("a stored credential is damaged, or was saved by a newer nightbook")

// Box encrypts and fingerprints values. It is safe for concurrent use.
type Box struct {
	aead           cipher.AEAD
	fingerprintKey []byte
	signingKey     []byte
	key            Key
}

// New derives a separate key for each use. It panics on the zero Key.
func New(key Key) *Box {
	if key.IsZero() {
		panic("secret: no key")
	}
	subkey := func(use string) []byte {
		return must(hkdf.Key(sha256.New, key.bytes(), nil, "nightbook "+use, keyBytes))
	}
	block := must(aes.NewCipher(subkey("seal 1")))
	return &Box{
		aead:           must(cipher.NewGCMWithRandomNonce(block)),
		fingerprintKey: subkey("fingerprint 1"),
		signingKey:     subkey("sign 1"),
		key:            key,
	}
}

// Seal encrypts a value. The result differs each time.
func (b *Box) Seal(plain []byte) []byte {
	return b.aead.Seal([]byte{formatVersion}, nil, plain, []byte{formatVersion}) //nolint:gosec // This AEAD draws its own nonce.
}

// Open decrypts what Seal returned.
func (b *Box) Open(sealed []byte) ([]byte, error) {
	if len(sealed) < 1+b.aead.Overhead() || sealed[0] != formatVersion {
		return nil, errUnknownFormat
	}
	plain, err := b.aead.Open(nil, nil, sealed[1:], sealed[:1])
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

// Fingerprint returns 32 bytes that are equal for equal data, so that a
// credential can be looked up. Without the key they cannot confirm a guess.
func (b *Box) Fingerprint(data []byte) []byte {
	mac := hmac.New(sha256.New, b.fingerprintKey)
	mac.Write(data)
	return mac.Sum(nil)
}

// must is for constructors that fail only on a wrong key size.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
