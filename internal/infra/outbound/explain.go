package outbound

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
)

// Explain returns the catalogue's key for what went wrong with a request or its
// body. It is empty for nil.
//
// The message takes no arguments. Nothing is copied from err, whose text may hold the
// link or whatever the site chose to send.
func Explain(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errPrivateAddress):
		return "network.private_address"
	case errors.Is(err, errNotLoopback):
		return "network.demo_only"
	case errors.Is(err, ErrTooLarge):
		return "network.reply_too_large"
	case errors.Is(err, errTooManyRedirects):
		return "network.too_many_redirects"
	case errors.Is(err, errRedirectScheme):
		return "network.bad_redirect"
	case errors.Is(err, context.Canceled):
		return "network.stopped"
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "network.name_not_found"
		}
		return "network.lookup_failed"
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return explainCertificate(certificate.Err)
	}
	return explainConnection(err)
}

func explainCertificate(err error) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "network.certificate_expired"
	}
	if is[x509.HostnameError](err) {
		return "network.certificate_misnamed"
	}
	return "network.certificate_untrusted"
}

func explainConnection(err error) string {
	network, ok := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), ok && network.Timeout():
		return "network.timeout"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "network.refused"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		return "network.unreachable"
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return "network.not_secure"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), is[flate.CorruptInputError](err):
		return "network.reply_corrupt"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "network.reply_cut_off"
	case brokenConnection(err):
		return "network.broken_off"
	}
	return "network.no_reply"
}

func is[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}
