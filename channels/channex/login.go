package channex

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/channels"
	"nightbook/master/refusal"
)

// login is a key, and the one of its properties that it has been seen to reach.
type login struct {
	vault    channels.Vault
	key, id  string
	property remoteProperty
}

// Login implements [channels.Hub].
func (s *Service) Login(ctx context.Context, key, property string) (channels.HubLogin, error) {
	return s.login(ctx, key, property)
}

func (s *Service) login(ctx context.Context, key, id string) (login, error) {
	key = strings.TrimSpace(key)
	if key == "" || clean(key) != key {
		return login{}, refusal.BadField(credentialField, "channex.bad_key")
	}
	all, err := listAll[remoteProperty](ctx, client{s, key, channels.Urgent}, "GET /properties", nil)
	if err != nil {
		return login{}, refusalOf(err)
	}
	if len(all) == 0 {
		return login{}, refusal.BadField(credentialField, "channex.no_property")
	}
	var choices []channels.HubProperty
	for _, p := range all {
		p.Attributes.Title = clean(p.Attributes.Title)
		if p.ID == id || id == "" && len(all) == 1 {
			p.Attributes.Settings.StateLength = cmp.Or(p.Attributes.Settings.StateLength, defaultStateLength)
			return login{s.Vault, key, p.ID, p.Attributes}, nil
		}
		choices = append(choices, channels.HubProperty{ID: p.ID, Title: p.Attributes.Title})
	}
	return login{}, channels.ChooseProperty(Kind, choices)
}

// Save implements [channels.HubLogin]. A connection that it has already keeps all but its key.
func (l login) Save(ctx context.Context, tx pgx.Tx, c channels.Connection) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO channex_connections (connection_id, property_id, api_key, key_fingerprint, remote_property, setup, hook_secret)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (connection_id) DO UPDATE SET api_key = $3, key_fingerprint = $4`,
		c.ID, c.Property, l.vault.Seal([]byte(l.key)), l.vault.Fingerprint([]byte(l.key)), l.id, setup{Property: l.property},
		l.vault.Seal([]byte(rand.Text())))
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "one_connection_per_remote_property" {
		return refusal.BadField(channels.PropertyField(Kind), "hub.already_connected")
	}
	return err
}
