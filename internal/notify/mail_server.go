package notify

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"nightbook/internal/infra/outbound"
)

// mailServer is what smtp_url says. The operator chose it, so its address is not guarded.
type mailServer struct {
	host        string
	port        int
	user        *url.Userinfo
	implicitTLS bool
	local       bool // On loopback.
}

func parseMailServer(text string) (mailServer, error) {
	u, err := url.Parse(text)
	if err != nil {
		return mailServer{}, err
	}
	m := mailServer{host: u.Hostname(), port: 587, user: u.User, implicitTLS: u.Scheme == "smtps", local: outbound.IsLoopback(u.Hostname())}
	if m.implicitTLS {
		m.port = 465
	}
	if u.Port() != "" {
		m.port, err = strconv.Atoi(u.Port())
	}
	return m, err
}

// client returns a client whose connections end with ctx.
func (m mailServer) client(ctx context.Context) (*mail.Client, error) {
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	options := []mail.Option{mail.WithPort(m.port), mail.WithTimeout(sendTimeout)}
	var auth mail.Option
	switch {
	case m.implicitTLS:
		// The library does not see that our dialer encrypts, so by itself it would pick neither of these.
		dialer, auth = &tls.Dialer{}, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	case m.local:
		auth = mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlainNoEnc, mail.SMTPAuthLoginNoEnc)
		unchecked := &tls.Config{InsecureSkipVerify: true} //nolint:gosec // No public authority certifies loopback, where clear text is accepted too.
		options = append(options, mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithTLSConfig(unchecked))
	default:
		auth = mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover)
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if m.user != nil {
		password, _ := m.user.Password()
		options = append(options, auth, mail.WithUsername(m.user.Username()), mail.WithPassword(password))
	}
	options = append(options, mail.WithDialContextFunc(func(dialing context.Context, network, _ string) (net.Conn, error) {
		conn, err := dialer.DialContext(dialing, network, net.JoinHostPort(m.host, strconv.Itoa(m.port)))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		return conn, nil
	}))
	return mail.NewClient(m.host, options...)
}

// maxDetailLength bounds what is kept of a server's reply, in bytes.
const maxDetailLength = 500

// detail returns an error's own words as one line, without the password should the server have repeated it.
func (m mailServer) detail(err error) string {
	text := err.Error()
	if password, _ := m.user.Password(); password != "" {
		encode := base64.StdEncoding.EncodeToString
		plain := encode([]byte("\x00" + m.user.Username() + "\x00" + password))
		text = strings.NewReplacer(plain, "…", encode([]byte(password)), "…", password, "…").Replace(text)
	}
	text = headerText(text)
	return strings.ToValidUTF8(text[:min(len(text), maxDetailLength)], "")
}
