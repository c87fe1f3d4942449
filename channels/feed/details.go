package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// Details is what a feed connection adds to a connection.
type Details struct {
	reconcile.Status

	FeedURL        string // Ours, for the site to read. It is a credential.
	IgnoreBlocks   bool
	EndIsLastNight bool
	Warnings       []refusal.Message // From the last good poll.
	LastFetched    *time.Time        // When the site last read the present link, to within a minute.
	LinkReplaced   bool              // The site was reading a link that has been replaced, and has yet to read this one.
}

// planAfresh is for a query whose kept plan, made while there were few feeds, would go on reading them all.
const planAfresh = pgx.QueryExecModeCacheDescribe

// Describe returns the details of those of the connections that are feeds.
func (s *Service) Describe(ctx context.Context, q master.Querier, ids []master.ConnectionID) (map[master.ConnectionID]Details, error) {
	rows, err := q.Query(ctx, `
		SELECT f.connection_id, f.token, f.ignore_blocks, f.end_is_last_night, f.warnings, f.fetched_at, `+channels.LinkReplacedSQL+`,
			f.memory::text, p.timezone, nightbook_now()
		FROM feeds f JOIN properties p ON p.id = f.property_id WHERE f.connection_id = ANY($1)`, planAfresh, ids)
	if err != nil {
		return nil, err
	}
	all := make(map[master.ConnectionID]Details, len(ids))
	var id master.ConnectionID
	var d Details
	var sealed, stored []byte
	var timezone string
	var now time.Time
	_, err = pgx.ForEachRow(rows, []any{&id, &sealed, &d.IgnoreBlocks, &d.EndIsLastNight, &d.Warnings, &d.LastFetched, &d.LinkReplaced, &stored, &timezone, &now}, func() error {
		token, err := s.Vault.Open(sealed)
		if err != nil {
			return err
		}
		zone, err := master.LoadZone(timezone)
		if err != nil {
			return err
		}
		var memory reconcile.Memory
		if err := json.Unmarshal(stored, &memory); err != nil {
			return err
		}
		d.FeedURL = s.PublicURL + PathPrefix + string(token) + ".ics"
		d.Status = memory.Status(night.Tonight(now, zone))
		if d.LinkReplaced {
			d.LastFetched = nil
		}
		all[id], d = d, Details{}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("describe connection %s: %w", id, err)
	}
	return all, nil
}
