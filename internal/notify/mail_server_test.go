package notify_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"nightbook/internal/notify"
)

// selfSigned makes a certificate for loopback.
func selfSigned() tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		panic(err)
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		panic(err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		panic(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

var trusted = sync.OnceValue(func() tls.Certificate {
	certificate, roots := selfSigned(), x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	x509.SetFallbackRoots(roots)
	return certificate
})

func TestMailIsEncryptedAndSignsInAsTheServerAsks(t *testing.T) {
	good, unknown := &tls.Config{Certificates: []tls.Certificate{trusted()}}, &tls.Config{Certificates: []tls.Certificate{selfSigned()}}
	for name, c := range map[string]struct {
		scheme, mechanism string
		tls               *tls.Config
		remote            bool
		wantErr           string
	}{
		"smtps, PLAIN":               {scheme: "smtps", mechanism: sasl.Plain, tls: good},
		"smtps, LOGIN":               {scheme: "smtps", mechanism: sasl.Login, tls: good},
		"smtps, untrusted":           {scheme: "smtps", mechanism: sasl.Plain, tls: unknown, wantErr: "certificate is not trusted"},
		"smtps, no common mechanism": {scheme: "smtps", mechanism: "GSSAPI", tls: good, wantErr: "no way of signing in"},
		"local STARTTLS, PLAIN":      {scheme: "smtp", mechanism: sasl.Plain, tls: unknown},
		"local STARTTLS, LOGIN":      {scheme: "smtp", mechanism: sasl.Login, tls: unknown},
		"local in the clear, LOGIN":  {scheme: "smtp", mechanism: sasl.Login},
		"remote STARTTLS, LOGIN":     {scheme: "smtp", mechanism: sasl.Login, tls: good, remote: true},
		"remote STARTTLS, untrusted": {scheme: "smtp", mechanism: sasl.Plain, tls: unknown, remote: true, wantErr: "certificate is not trusted"},
		"remote in the clear":        {scheme: "smtp", mechanism: sasl.Plain, remote: true, wantErr: "does not offer STARTTLS"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newMailServer(t, func(m *mailServer, s *smtp.Server) {
				m.mechanism, s.TLSConfig, s.AllowInsecureAuth = c.mechanism, c.tls, c.tls == nil
				if c.scheme == "smtps" {
					m.Listener = tls.NewListener(m.Listener, c.tls)
				}
			})
			service := &notify.Service{SMTP: c.scheme + "://nightbook:p%40ss@" + server.Addr().String(), From: "alerts@example.com"}
			var err error
			if c.remote {
				err = notify.MailAsIfRemote(t.Context(), service.SMTP)
			} else {
				err = service.Mail(t.Context(), "host@example.com", "A subject", "A text")
			}
			if c.wantErr == "" && (err != nil || len(server.inbox) != 1) {
				t.Errorf("%d messages arrived: %v", len(server.inbox), err)
			}
			if c.wantErr != "" && (err == nil || !strings.Contains(err.Error(), c.wantErr) || len(server.inbox) != 0) {
				t.Errorf("%d messages arrived, with %v, want %q", len(server.inbox), err, c.wantErr)
			}
		})
	}
}
