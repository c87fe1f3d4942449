package feed

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
)

// Listing is a room's connection with both its links, as it is imported or exported.
type Listing struct {
	channels.Connection
	Details

	Link Link // The site's; zero if there is none.
}

// Listings returns those of the selected connections that serve one room.
func (s *Service) Listings(ctx context.Context, q master.Querier, f channels.Filter) (listings []Listing, err error) {
	connections, err := channels.List(ctx, q, f, master.Page[master.Connection]{})
	if err != nil || len(connections) == 0 {
		return nil, err
	}
	ids := make([]master.ConnectionID, len(connections))
	for i, c := range connections {
		ids[i] = c.ID
	}
	details, err := s.Describe(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	links := map[master.ConnectionID]Link{}
	var id master.ConnectionID
	var sealed []byte
	rows, _ := q.Query(ctx, `SELECT connection_id, import_url FROM feeds WHERE connection_id = ANY($1) AND import_url IS NOT NULL`, planAfresh, ids)
	_, err = pgx.ForEachRow(rows, []any{&id, &sealed}, func() error {
		text, err := s.Vault.Open(sealed)
		if err != nil {
			return fmt.Errorf("open the link of connection %s: %w", id, err)
		}
		links[id], err = ParseLink(string(text))
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, c := range connections {
		d, ok := details[c.ID]
		if !ok {
			continue
		}
		if c.Kind != Kind {
			d.FeedURL = "" // Its site reads none.
		}
		listings = append(listings, Listing{c, d, links[c.ID]})
	}
	return listings, nil
}
