package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// NewToken returns 128 random bits as text that is safe in a link.
func NewToken() string { return strings.ToLower(rand.Text()) }

// HashToken returns what a token is looked up by. Tokens are random, so the hash
// need not be slow.
func HashToken(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
