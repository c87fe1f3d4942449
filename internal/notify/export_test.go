package notify

import (
	"context"
	"errors"

	"github.com/wneessen/go-mail"
)

// MailAsIfRemote sends a message to a server on loopback by the rules for any other.
func MailAsIfRemote(ctx context.Context, smtpURL string) error {
	server, err := parseMailServer(smtpURL)
	server.local = false
	m := mail.NewMsg()
	m.SetBodyString(mail.TypeTextPlain, "text")
	if err := errors.Join(err, m.From("from@example.com"), m.To("to@example.com")); err != nil {
		return err
	}
	if err := server.send(ctx, m); err != nil {
		return explainMail(err).reason
	}
	return nil
}
