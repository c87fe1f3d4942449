package notify

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

// failingFor counts from the last whole read, which is when booking apps begin to be refused.
const failingFor = 30 * time.Minute

// feedChanges lists the alerts to raise and to clear. An alert's subject is when
// its trouble began, so one that was dismissed stays closed until the next time.
// A feed that was read in part stays so through a failed poll.
const feedChanges = channels.StatusesSQL + `,
	troubles AS (
		SELECT id, property_id, room_id, site, 'feed_failing' AS kind, extract(epoch FROM failing_since)::text AS subject, error AS detail
		FROM statuses WHERE read_state = 'failing' AND least(failing_since, coalesce(read_at, created_at)) <= nightbook_now() - @failing_for::interval
		UNION ALL
		SELECT id, property_id, room_id, site, 'feed_partial', extract(epoch FROM partial_since)::text, ''
		FROM statuses WHERE partial_since IS NOT NULL AND coalesce(read_at, created_at) <= nightbook_now() - @failing_for::interval
		UNION ALL
		SELECT id, property_id, room_id, site, CASE send_state WHEN 'never_fetched' THEN 'never_fetched' ELSE 'fetch_stopped' END,
			extract(epoch FROM coalesce(told_at, created_at))::text, CASE send_state WHEN 'link_replaced' THEN @link_replaced ELSE '' END
		FROM statuses WHERE fetch_overdue)
	SELECT true, t.* FROM troubles t
	WHERE NOT EXISTS (SELECT FROM alerts a WHERE (a.seller_id, a.kind, a.subject) = (t.id, t.kind, t.subject))
	UNION ALL
	SELECT false, seller_id, property_id, room_id, source, kind, subject, detail FROM alerts a
	WHERE closed_at IS NULL AND kind IN ('feed_failing', 'feed_partial', 'never_fetched', 'fetch_stopped')
		AND NOT EXISTS (SELECT FROM troubles t WHERE (a.seller_id, a.kind, a.subject) = (t.id, t.kind, t.subject))`

type feedChange struct {
	Raise      bool
	Connection master.ConnectionID
	Property   master.PropertyID
	Room       master.RoomID
	Site       string
	Kind       master.AlertKind
	Subject    string
	Detail     refusal.Message
}

// watchFeeds keeps an alert open for each connection that cannot be read whole, and for
// each feed that its site is not fetching.
func (s *Service) watchFeeds(ctx context.Context) error {
	args := channels.HealthQuery{Sites: s.Sites}.Args(pgx.NamedArgs{"failing_for": failingFor})
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		changes, err := query[feedChange](ctx, tx, feedChanges, args)
		if err != nil {
			return err
		}
		for _, c := range changes {
			apply := master.ClearAlert
			if c.Raise {
				apply = master.RaiseAlert
			}
			err := apply(ctx, tx, master.Alert{
				Property: c.Property, Kind: c.Kind, Room: c.Room, Seller: master.Seller{ID: c.Connection, Site: c.Site}, Subject: c.Subject, Detail: c.Detail,
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
