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

// Explain says what went wrong with a request or its body, for a host to read:
// a clause in lower case, with no full stop. It is empty for nil.
//
// The words are all ours. Nothing is copied from err, whose text may hold the
// link or whatever the site chose to send.
func Explain(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errPrivateAddress):
		return "the link leads to a private network address, which is refused " +
			"unless the operator lists it in NIGHTBOOK_ALLOW_NETWORKS"
	case errors.Is(err, errNotLoopback):
		return "this is the demo, which sends nothing beyond this machine; only its pretend sites can be reached"
	case errors.Is(err, ErrTooLarge):
		return "the site's reply is too large"
	case errors.Is(err, errTooManyRedirects):
		return "the link redirects too many times"
	case errors.Is(err, errRedirectScheme):
		return "the link redirects to something that is not a web address"
	case errors.Is(err, context.Canceled):
		return "the request was stopped before the site answered"
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "the site's name was not found; check the link for a typing mistake"
		}
		return "the site's name could not be looked up"
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return explainCertificate(certificate.Err)
	}
	return explainConnection(err)
}

func explainCertificate(err error) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the site's security certificate has expired"
	}
	if is[x509.HostnameError](err) {
		return "the site's security certificate is for another name"
	}
	return "the site's security certificate is not trusted"
}

func explainConnection(err error) string {
	network, ok := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), ok && network.Timeout():
		return "the site took too long to answer"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the site refused the connection"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		return "the site cannot be reached from this server"
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return "the site does not offer a secure connection at that address"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), is[flate.CorruptInputError](err):
		return "the site's reply was corrupt"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the site's reply was cut off"
	case brokenConnection(err):
		return "the site broke off the connection"
	}
	return "the site gave no reply that could be read"
}

func is[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}
