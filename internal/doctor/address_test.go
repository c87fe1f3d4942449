package doctor

import (
	"crypto/x509"
	"testing"
	"time"
)

func TestACertificateIsOverdueOnlyOnceItShouldHaveBeenRenewed(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		life, left time.Duration
		want       bool
	}{{90 * day, 11 * day, false}, {90 * day, 9 * day, true}, {6 * day, 2 * day, false}, {6 * day, day / 2, true}} {
		end := time.Now().Add(c.left)
		if got := renewalOverdue(&x509.Certificate{NotBefore: end.Add(-c.life), NotAfter: end}); got != c.want {
			t.Errorf("with %s left of %s: %t", c.left, c.life, got)
		}
	}
}
