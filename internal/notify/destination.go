package notify

import (
	"context"
	"net/mail"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/infra/outbound"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Kind is a way of delivering messages.
type Kind string

// The kinds of destination.
const (
	Email   Kind = "email"
	Ntfy    Kind = "ntfy"
	Webhook Kind = "webhook"
)

const (
	maxDestinations  = 20 // For one account, one agent, or the installation.
	maxAddressLength = 254
	maxURLLength     = 2048
)

// DestinationID identifies a destination.
type DestinationID = master.ID[Destination]

// Destination is where an account's messages go, and how that has been going.
type Destination struct {
	ID          DestinationID
	Account     master.AccountID // Zero if it is the installation's, or an agent's.
	Agent       string           // Set if it is an agent's own. It then hears of its Topics alone.
	Topics      []Topic
	Kind        Kind
	Label       string // The mail address, or the URL's host.
	Bookings    bool
	Language    locale.Language
	Created     time.Time
	Maker       account.Maker
	Waiting     int
	Failures    int             // In a row.
	LastError   refusal.Message // It is kept after recovery.
	LastDetail  string          // What the mail library said of it, which is for operators.
	Stopped     *time.Time      // Nothing is sent to it until a test.
	HeldUntil   *time.Time      // Routine messages are waiting until then, to leave room for urgent ones.
	LastFailure *time.Time
	LastSuccess *time.Time
	Secret      string // A webhook's, set only by [Service.Add].
}

// Spec describes a new destination.
type Spec struct {
	Account  master.AccountID
	Agent    string
	Topics   []Topic
	Kind     Kind
	Address  string // For mail.
	URL      string // For the others.
	Token    string // For ntfy; optional.
	Bookings bool
	Language locale.Language // English unless it is another of ours.
}

// label checks the spec, and returns the part of it that may be shown.
func (spec Spec) label() (string, error) {
	switch {
	case spec.Token != "" && spec.Kind != Ntfy:
		return "", refusal.BadField("token", "destination.token_only_for_ntfy")
	case len(spec.Token) > maxURLLength || strings.ContainsFunc(spec.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", refusal.BadField("token", "destination.bad_token")
	case spec.Kind == Email && spec.URL != "":
		return "", refusal.BadField("url", "destination.url_not_for_email")
	case spec.Kind == Email:
		if parsed, err := mail.ParseAddress(spec.Address); err != nil || parsed.Address != spec.Address || len(spec.Address) > maxAddressLength {
			return "", refusal.BadField("address", "destination.bad_address")
		}
		return spec.Address, nil
	case spec.Address != "":
		return "", refusal.BadField("address", "destination.address_only_for_email")
	}
	u, err := url.Parse(spec.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(spec.URL) > maxURLLength {
		return "", refusal.BadField("url", "input.not_whole_url")
	}
	if _, valid := topicURL(spec.URL); spec.Kind == Ntfy && !valid {
		return "", refusal.BadField("url", "destination.bad_topic_url")
	}
	return strings.ToValidUTF8(u.Host, "?"), nil
}

func (spec Spec) checkAudience() error {
	switch {
	case spec.Agent == "":
		return nil
	case !spec.Account.IsZero():
		return refusal.BadField("account", "destination.agents_own")
	case spec.Bookings:
		return refusal.BadField("bookings", "destination.agents_own")
	}
	return checkTopics(spec.Topics)
}

// Add stores a destination.
func (s *Service) Add(ctx context.Context, tx pgx.Tx, maker account.Maker, spec Spec) (Destination, error) {
	spec.Address, spec.URL, spec.Token = strings.TrimSpace(spec.Address), strings.TrimSpace(spec.URL), strings.TrimSpace(spec.Token)
	label, err := spec.label()
	if err != nil {
		return Destination{}, err
	}
	if err := spec.checkAudience(); err != nil {
		return Destination{}, err
	}
	target, credential := spec.URL, spec.Token
	switch spec.Kind {
	case Email:
		if s.SMTP == "" {
			return Destination{}, refusal.BadField("kind", "destination.no_mail_server", "Cause", noMailServer)
		}
		target = spec.Address
	case Webhook:
		credential = outbound.NewWebhookSecret()
	}
	if err := advisoryLock(ctx, tx, spec.Account.String()); err != nil {
		return Destination{}, err
	}
	id := master.NewID[Destination]()
	tag, err := tx.Exec(ctx, `
		INSERT INTO destinations (id, account_id, kind, label, target, credential, bookings, language, maker_id, maker_name, maker_token, agent, topics)
		SELECT $1, $2, $3, $4, $5, $6, $7, $9, $10, $11, $12, $13, coalesce($14::text[], '{}')
		WHERE (SELECT count(*) FROM destinations WHERE account_id IS NOT DISTINCT FROM $2::uuid AND agent = $13) < $8`,
		id, spec.Account, spec.Kind, label, s.Box.Seal([]byte(target)), s.Box.Seal([]byte(credential)), spec.Bookings, maxDestinations,
		locale.Choose("", string(spec.Language)), maker.Person, maker.Name, maker.Token, spec.Agent, spec.Topics)
	if err != nil {
		return Destination{}, err
	} else if tag.RowsAffected() == 0 {
		return Destination{}, refusal.New(refusal.Conflict, "destination.too_many", "Most", maxDestinations)
	}
	d, err := Get(ctx, tx, id)
	if spec.Kind == Webhook {
		d.Secret = credential
	}
	return d, err
}

// queryDestinations returns those that the end of a query picks from destinations d.
func queryDestinations(ctx context.Context, q master.Querier, where string, args ...any) ([]Destination, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, account_id, agent, topics, kind, label, bookings, language, created_at, `+account.MakerColumns+`,
			(SELECT count(*) FROM deliveries WHERE destination_id = d.id AND done_at IS NULL),
			failures, last_error, last_detail, failed_at, delivered_at, stopped_at, CASE WHEN held_until > nightbook_now() THEN held_until END
		FROM destinations d `+where, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (d Destination, err error) {
		err = row.Scan(&d.ID, &d.Account, &d.Agent, &d.Topics, &d.Kind, &d.Label, &d.Bookings, &d.Language, &d.Created, &d.Maker.Person, &d.Maker.Name, &d.Maker.Token,
			&d.Waiting, &d.Failures, &d.LastError, &d.LastDetail, &d.LastFailure, &d.LastSuccess, &d.Stopped, &d.HeldUntil)
		return d, err
	})
}

// Get returns one destination.
func Get(ctx context.Context, q master.Querier, id DestinationID) (Destination, error) {
	found, err := queryDestinations(ctx, q, `WHERE id = $1`, id)
	if err != nil {
		return Destination{}, err
	}
	if len(found) == 0 {
		return Destination{}, refusal.Missing("destination")
	}
	return found[0], nil
}

// List returns an account's destinations, or all if it is zero, oldest first.
func List(ctx context.Context, q master.Querier, accountID master.AccountID, page master.Page[Destination]) ([]Destination, error) {
	return queryDestinations(ctx, q, `
		WHERE ($1::uuid IS NULL OR account_id = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT nullif($3, 0)`,
		accountID, page.After, page.Limit)
}

// Delete removes a destination, with whatever was waiting for it.
func Delete(ctx context.Context, tx pgx.Tx, id DestinationID) error {
	_, err := tx.Exec(ctx, `DELETE FROM destinations WHERE id = $1`, id)
	return err
}

// Test queues a test message, unless one is waiting, and ends any wait or stop.
func (s *Service) Test(ctx context.Context, tx pgx.Tx, d Destination) error {
	p, link := locale.Printer{Language: d.Language}, s.PublicURL+"/alerts"
	_, err := tx.Exec(ctx, `
		WITH woken AS (UPDATE destinations SET not_before = '-infinity', held_until = '-infinity', stopped_at = NULL WHERE id = $1 RETURNING id)
		INSERT INTO deliveries (destination_id, message) SELECT id, $2 FROM woken
		WHERE NOT EXISTS (SELECT FROM deliveries WHERE destination_id = $1 AND done_at IS NULL AND message->>'type' = 'test')`,
		d.ID, message{Type: testMessage, Subject: p.T("message.test"), Text: p.T("message.test_text") + "\n\n" + link + "\n", Link: link})
	return err
}
