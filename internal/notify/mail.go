package notify

import (
	"context"
	"errors"
	"net/textproto"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/refusal"
)

var noMailServer = refusal.NewMessage("mail.no_server")

// Mail sends one message now, outside the queue. Its error is safe to log.
func (s *Service) Mail(ctx context.Context, to, subject, text string) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	d := delivery{ID: master.NewID[delivery](), Message: message{Subject: subject, Text: text}, Created: time.Now()}
	if f := s.sendMail(ctx, d, to); f != nil {
		return errors.New(strings.TrimSuffix(f.reason.String()+": "+f.detail, ": "))
	}
	return nil
}

func (s *Service) sendMail(ctx context.Context, d delivery, to string) *failure {
	if s.SMTP == "" {
		return &failure{reason: noMailServer}
	}
	server, err := parseMailServer(s.SMTP)
	if err != nil {
		return &failure{reason: refusal.NewMessage("mail.bad_smtp_url")}
	}
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if errors.Join(m.From(s.From), m.To(to)) != nil {
		return &failure{reason: refusal.NewMessage("mail.bad_address")}
	}
	sender := m.GetFrom()[0].Address
	m.SetMessageIDWithValue(d.ID.String() + sender[strings.LastIndex(sender, "@"):])
	m.SetDateWithValue(d.Created)
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.Subject(d.Message.Subject)
	m.SetBodyString(mail.TypeTextPlain, d.Message.Text)
	if err := server.send(ctx, m); err != nil {
		f := explainMail(err)
		f.detail = server.detail(err)
		return f
	}
	return nil
}

func (m mailServer) send(ctx context.Context, msg *mail.Msg) error {
	client, err := m.client(ctx)
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return err
	}
	err = client.SendWithSMTPClient(session, msg)
	_ = client.CloseWithSMTPClient(session)
	if msg.IsDelivered() { // A failure to say goodbye is no reason to send it again.
		return nil
	}
	return err
}

// explainMail copies nothing from err, since hosts read it and the server is the operator's.
func explainMail(err error) *failure {
	if send, ok := errors.AsType[*mail.SendError](err); ok && send.ErrorCode() != 0 {
		return &failure{
			reason:  refusal.NewMessage("mail.not_accepted", "Status", send.ErrorCode()),
			refused: send.Reason == mail.ErrSMTPDataClose && !send.IsTemp(),
		}
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return &failure{reason: refusal.NewMessage("mail.sign_in_refused", "Status", reply.Code)}
	}
	if errors.Is(err, mail.ErrNoSupportedAuthDiscovered) || strings.Contains(err.Error(), "does not support SMTP AUTH") {
		return &failure{reason: refusal.NewMessage("mail.no_sign_in_method")}
	}
	if strings.Contains(err.Error(), "does not support STARTTLS") { // The library has no error values for these.
		return &failure{reason: refusal.NewMessage("mail.no_starttls")}
	}
	return &failure{reason: refusal.NewMessage("mail_" + outbound.Explain(err))}
}
