// Package account is who is asking: bearer tokens, and people with their passwords,
// sessions, invitations and ownership. Of each secret only a hash is stored. Package
// revoke ends their access, and package app says what each role may do.
package account

import (
	"context"
	"log/slog"

	"nightbook/internal/infra/secret"
)

// Service is what signing in and making links need of the installation. It holds no
// connection to the database. A method that takes the pool must run outside any transaction.
type Service struct {
	Box       *secret.Box
	Log       *slog.Logger
	PublicURL string // Where links lead.
	// SendMail is nil if the installation has no mail server.
	SendMail func(ctx context.Context, to, subject, text string) error
}
