package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"io"

	"filippo.io/age"
)

// scryptCost is low because the passphrase is 256 random bits, which no cost would make harder to guess.
const scryptCost = 10

// Encrypt returns a writer that encrypts to w, and must be closed. The result is an age
// file whose passphrase is the key's 64 hex digits, so the age program can open it too.
func (b *Box) Encrypt(w io.Writer) (io.WriteCloser, error) {
	recipient := must(age.NewScryptRecipient(b.key.hex()))
	recipient.SetWorkFactor(scryptCost)
	return age.Encrypt(w, recipient)
}

// Decrypt reads what Encrypt wrote. The reader ends in an error if that was cut off or altered.
func (b *Box) Decrypt(r io.Reader) (io.Reader, error) {
	identity := must(age.NewScryptIdentity(b.key.hex()))
	identity.SetMaxWorkFactor(scryptCost)
	return age.Decrypt(r, identity)
}

// Signer returns a hash of a file that only a holder of the key can work out.
func (b *Box) Signer() hash.Hash { return hmac.New(sha256.New, b.signingKey) }
