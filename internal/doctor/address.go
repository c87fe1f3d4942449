package doctor

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/infra/outbound"
)

const (
	addressTimeout = 10 * time.Second
	renewBefore    = 10 * 24 * time.Hour
)

// checkAddress sees whether the start of feed links leads to this installation, from this machine.
func checkAddress(ctx context.Context, d *daemon.Daemon, client *http.Client) Report {
	var r Report
	address := d.Settings.PublicURL
	const proxy = "Put the daemon behind an HTTPS proxy with a public name, and set public_url to that."
	if !outbound.LooksPublic(address) {
		r.add(Warn, "address.public", proxy, "Booking sites cannot reach %s, so they cannot read our feeds.", address)
	} else if !strings.HasPrefix(address, "https:") {
		r.add(Warn, "address.https", proxy, "%s is not HTTPS, so passwords and feed links travel in the clear.", address)
	}
	ctx, cancel := context.WithTimeout(ctx, addressTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/readyz", nil)
	if err != nil {
		return unchecked("address", err)
	}
	resp, err := client.Do(req)
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		r.add(Fail, "address.reach", "See that the daemon and its proxy are running, and check the name's DNS record and certificate.",
			"%s does not answer: %v.", address, err)
		return r
	}
	defer resp.Body.Close()
	const point = "Point the proxy at the daemon's listen address, passing every path on, or correct public_url."
	switch {
	case resp.StatusCode != http.StatusOK:
		r.add(Fail, "address.reach", point, "%s/readyz answers %s.", address, resp.Status)
	case resp.Header.Get(daemon.InstallationHeader) != d.InstallationID():
		r.add(Fail, "address.identity", point, "Something other than this installation answers at %s.", address)
	case resp.TLS != nil && renewalOverdue(resp.TLS.PeerCertificates[0]):
		r.add(Warn, "address.certificate", "See that the proxy renews it.", "The certificate ends on %s.", resp.TLS.PeerCertificates[0].NotAfter.Format(time.DateOnly))
	}
	return r.orOK("address", "%s leads to this installation.", address)
}

// renewalOverdue allows for certificates that last only days. Proxies renew with a third of the life left.
func renewalOverdue(c *x509.Certificate) bool {
	return time.Until(c.NotAfter) < min(renewBefore, c.NotAfter.Sub(c.NotBefore)/6)
}
