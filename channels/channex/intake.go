package channex

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// An unacknowledged revision may leave the feed after 30 minutes. After a gap
	// longer than this, the feed alone is not trusted.
	maxGap = 20 * time.Minute
	// catchUpMargin is wide because the zone of Channex's times is not known.
	catchUpMargin = 24 * time.Hour
)

// takeIn brings in every booking that Channex has for the connection, and
// acknowledges them once they are committed.
func (s *Service) takeIn(ctx context.Context, l link) error {
	taken, err := s.collect(ctx, l)
	if err != nil {
		return err
	}
	return acknowledge(ctx, l, taken)
}

// collect commits Channex's revisions, and returns those to acknowledge. One read
// of the feed serves all the connections that share its key, which keeps a
// platform of many properties within the key's limits.
func (s *Service) collect(ctx context.Context, l link) ([]string, error) {
	var missed []string
	if l.drained == nil || l.now.Sub(*l.drained) > maxGap {
		var err error
		if missed, err = s.catchUp(ctx, l); err != nil {
			return nil, err
		}
	}
	feed, err := listAll[json.RawMessage](ctx, l.client, "GET /booking_revisions/feed", url.Values{"order[inserted_at]": {"asc"}})
	if err != nil {
		return nil, err
	}
	taken, _, err := s.take(ctx, l, feed)
	if err != nil {
		return nil, err
	}
	_, err = s.Pool.Exec(ctx, `
		UPDATE channex_connections SET drained_at = $2 WHERE connection_id IN (
			SELECT connection_id FROM channex_connections
			WHERE connection_id = $1 OR key_fingerprint = $3 AND drained_at BETWEEN $2::timestamptz - $4::interval AND $2::timestamptz - $5::interval
			FOR NO KEY UPDATE SKIP LOCKED)`,
		l.ID, l.now, s.Vault.Fingerprint([]byte(l.client.key)), maxGap, pollEvery/4)
	return append(taken, slices.DeleteFunc(missed, func(id string) bool { return slices.Contains(taken, id) })...), err
}

func acknowledge(ctx context.Context, l link, revisions []string) error {
	l.client.priority = channels.Routine
	for _, id := range revisions {
		err := l.client.call(ctx, "POST /booking_revisions/{}/ack", nil, struct{}{}, nil, id)
		if errors.Is(err, channels.ErrOverBudget) {
			break // They are safe here, whether or not they are offered again.
		}
		if _, refused := errors.AsType[*rejection](err); err != nil && !refused { // A 404 means that it is done already.
			return err
		}
	}
	return nil
}

// take applies revisions to the connections that they belong to. It returns the
// ids of those that are now committed, and of those among them that were new.
// Another property's are left alone, and one that cannot be read holds up no other.
func (s *Service) take(ctx context.Context, l link, revisions []resource[json.RawMessage]) (taken, fresh []string, err error) {
	for _, r := range revisions {
		rev, unreadable := decodeRevision(r)
		c, seen, err := s.owner(ctx, l, rev)
		switch {
		case refusal.CodeOf(err) == refusal.NotFound:
			continue
		case err != nil:
			return nil, nil, err
		case unreadable == nil && !seen:
			if err = s.apply(ctx, c, rev); refusal.CodeOf(err) != "" {
				unreadable = err
			} else if err != nil {
				return nil, nil, err
			}
		}
		if unreadable != nil {
			detail := refusal.NewMessage("channex.booking_unread", "Site", clean(rev.OTA), "Code", clean(rev.Code), "Detail", clean(unreadable.Error()))
			if err := s.alertUnread(ctx, c, rev.ID, detail); err != nil {
				return nil, nil, err
			}
		} else if taken = append(taken, rev.ID); !seen {
			fresh = append(fresh, rev.ID)
		}
	}
	return taken, fresh, nil
}

func (s *Service) alertUnread(ctx context.Context, c channels.Connection, subject string, detail refusal.Message) error {
	alert := c.Alert(channels.AlertUnmapped, clean(subject), detail)
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return master.RaiseAlert(ctx, tx, alert) })
}

// owner returns the mapped connection, with l's key, that a revision belongs to,
// and whether it has seen that revision.
func (s *Service) owner(ctx context.Context, l link, rev revision) (c channels.Connection, seen bool, err error) {
	var id master.ConnectionID
	err = s.Pool.QueryRow(ctx, `
		SELECT c.connection_id, coalesce($4 = ANY(b.revisions), false) FROM channex_connections c
		LEFT JOIN channex_bookings b ON b.connection_id = c.connection_id AND b.booking_id = $3
		WHERE c.remote_property = $1 AND c.key_fingerprint = $2 AND c.sent_until IS NOT NULL`,
		rev.Property, s.Vault.Fingerprint([]byte(l.client.key)), rev.Booking, rev.ID).Scan(&id, &seen)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return c, false, err
	}
	c, err = channels.Get(ctx, s.Pool, id)
	return c, seen, err
}

// catchUp takes in the revisions that may have left the feed, and returns those
// that are known to be unacknowledged.
func (s *Service) catchUp(ctx context.Context, l link) ([]string, error) {
	if l.drained == nil {
		return nil, s.importBookings(ctx, l)
	}
	since := l.drained.Add(-catchUpMargin).UTC()
	all, err := listAll[json.RawMessage](ctx, l.client, "GET /booking_revisions", url.Values{
		"filter[property_id]": {l.remote}, "filter[inserted_at][gte]": {since.Format(insertedLayout)}, "order[inserted_at]": {"asc"},
	})
	if _, refused := errors.AsType[*rejection](err); refused { // Those filters are not documented for this list.
		return nil, s.importBookings(ctx, l)
	} else if err != nil {
		return nil, err
	}
	_, fresh, err := s.take(ctx, l, all) // Should a filter be ignored, what is old or another's is passed over.
	return fresh, err
}

// importBookings takes in the latest revision of every booking that has not ended.
// If the budget cuts it short, the next attempt carries on from there.
func (s *Service) importBookings(ctx context.Context, l link) error {
	bookings, err := listAll[struct {
		Revision string `json:"revision_id"`
	}](ctx, l.client, "GET /bookings", url.Values{
		"filter[property_id]": {l.remote}, "filter[departure_date][gte]": {night.At(l.now, time.UTC).Add(-1).String()},
	})
	if err != nil {
		return err
	}
	for _, b := range bookings {
		_, seen, err := s.owner(ctx, l, revision{ID: clean(b.Attributes.Revision), Booking: clean(b.ID), Property: l.remote})
		if err != nil {
			return err
		} else if seen {
			continue
		}
		// Only a revision has the time that orders it among the others.
		var latest struct{ Data resource[json.RawMessage] }
		err = l.client.call(ctx, "GET /booking_revisions/{}", nil, nil, &latest, b.Attributes.Revision)
		if _, refused := errors.AsType[*rejection](err); refused {
			detail := refusal.NewMessage("channex.booking_refused", "Code", clean(b.ID), "Cause", refusal.MessageOf(err))
			err = s.alertUnread(ctx, l.Connection, b.ID, detail) // Placing it clears this.
		} else if err == nil {
			_, _, err = s.take(ctx, l, []resource[json.RawMessage]{latest.Data})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ResetAfterRestore implements [channels.Restorer]. Revisions that were acknowledged after the
// backup have left Channex's feed, so each connection must catch up, however new the backup.
func (*Service) ResetAfterRestore(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE channex_connections SET drained_at = drained_at - $1::interval`, 2*maxGap)
	return err
}
