package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"nightbook/internal/outbound"
	"nightbook/master"
)

const noMailServer = "this installation has no mail server; its operator must set smtp_url and mail_from"

// Mail sends one message now, outside the queue. Its error is safe to log.
func (s *Service) Mail(ctx context.Context, to, subject, text string) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	d := delivery{ID: master.NewID[delivery](), Message: message{Subject: subject, Text: text}, Created: time.Now()}
	if f := s.sendMail(ctx, d, to); f != nil {
		return errors.New(f.reason)
	}
	return nil
}

func (s *Service) sendMail(ctx context.Context, d delivery, to string) *failure {
	if s.SMTP == "" {
		return &failure{reason: noMailServer}
	}
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if errors.Join(m.From(s.From), m.To(to)) != nil {
		return &failure{reason: "the sender's or the recipient's address is not valid"}
	}
	sender := m.GetFrom()[0].Address
	m.SetMessageIDWithValue(d.ID.String() + sender[strings.LastIndex(sender, "@"):])
	m.SetDateWithValue(d.Created)
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.Subject(d.Message.Subject)
	m.SetBodyString(mail.TypeTextPlain, d.Message.Text)

	client, err := mailClient(ctx, s.SMTP)
	if err != nil {
		return &failure{reason: "smtp_url is not valid"}
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return explainMail(err)
	}
	err = client.SendWithSMTPClient(session, m)
	_ = client.CloseWithSMTPClient(session)
	if err != nil && !m.IsDelivered() { // A failure to say goodbye is no reason to send it again.
		return explainMail(err)
	}
	return nil
}

// mailClient returns a client whose connections end with ctx. The operator chose
// the server, so its address is not guarded.
func mailClient(ctx context.Context, serverURL string) (*mail.Client, error) {
	server, err := url.Parse(serverURL)
	if err != nil {
		return nil, err
	}
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	port, startTLS, auth := 587, mail.TLSMandatory, mail.SMTPAuthAutoDiscover
	if server.Scheme == "smtps" {
		dialer, port, startTLS, auth = &tls.Dialer{}, 465, mail.NoTLS, mail.SMTPAuthPlain
	} else if outbound.IsLoopback(server.Hostname()) {
		startTLS, auth = mail.NoTLS, mail.SMTPAuthPlainNoEnc
	}
	if server.Port() != "" {
		if port, err = strconv.Atoi(server.Port()); err != nil {
			return nil, err
		}
	}
	options := []mail.Option{
		mail.WithTLSPolicy(startTLS), mail.WithPort(port), mail.WithTimeout(sendTimeout),
		mail.WithDialContextFunc(func(dialing context.Context, network, _ string) (net.Conn, error) {
			conn, err := dialer.DialContext(dialing, network, net.JoinHostPort(server.Hostname(), strconv.Itoa(port)))
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
			}
			return conn, err
		}),
	}
	if server.User != nil {
		password, _ := server.User.Password()
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(server.User.Username()), mail.WithPassword(password))
	}
	return mail.NewClient(server.Hostname(), options...)
}

// explainMail copies nothing from err, since hosts read it and the server is the operator's.
func explainMail(err error) *failure {
	if send, ok := errors.AsType[*mail.SendError](err); ok && send.ErrorCode() != 0 {
		return &failure{
			reason:  fmt.Sprintf("the mail server did not accept the message (SMTP %d)", send.ErrorCode()),
			refused: send.Reason == mail.ErrSMTPDataClose && !send.IsTemp(),
		}
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return &failure{reason: fmt.Sprintf("the mail server refused our connection or password (SMTP %d)", reply.Code)}
	}
	if strings.Contains(err.Error(), "STARTTLS") { // The library has no error value for this.
		return &failure{reason: "the mail server does not offer STARTTLS, and mail is not sent unencrypted"}
	}
	return &failure{reason: strings.NewReplacer("the site", "the mail server", "the link", "smtp_url").Replace(outbound.Explain(err))}
}
