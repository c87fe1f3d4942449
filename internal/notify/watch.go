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
const feedChanges = `
	WITH troubles AS (
		SELECT id, property_id, room_id, site, 'feed_failing' AS kind, extract(epoch FROM failing_since)::text AS subject, last_error AS detail
		FROM connections WHERE poll_at IS NOT NULL AND failures > 0
			AND least(failing_since, coalesce(read_at, created_at)) <= nightbook_now() - $1::interval
		UNION ALL
		SELECT id, property_id, room_id, site, 'feed_partial', extract(epoch FROM partial_since)::text, ''
		FROM connections WHERE partial_since IS NOT NULL AND coalesce(read_at, created_at) <= nightbook_now() - $1::interval
		UNION ALL
		SELECT c.id, c.property_id, c.room_id, c.site, CASE WHEN f.fetched_at IS NULL THEN 'never_fetched' ELSE 'fetch_stopped' END,
			extract(epoch FROM coalesce(f.fetched_at, c.created_at))::text, CASE WHEN ` + channels.LinkReplacedSQL + ` THEN $5 ELSE '' END
		FROM feeds f JOIN connections c ON c.id = f.connection_id AND c.kind = 'ical'
		LEFT JOIN unnest($3::text[], $4::interval[]) s (site, silence) ON s.site = c.site AND f.fetched_at IS NOT NULL
		WHERE coalesce(f.fetched_at, c.created_at) <= nightbook_now() - coalesce(s.silence, $2::interval))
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
	var sites []string
	var silences []time.Duration
	for _, site := range s.Sites.All() {
		sites, silences = append(sites, site.ID), append(silences, channels.MaxSilence(site))
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		changes, err := query[feedChange](ctx, tx, feedChanges, failingFor, channels.DefaultSilence, sites, silences, channels.LinkReplaced)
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
