package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/app"
	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/reconcile"
)

// FeedSettings is what can be set on an ical connection.
type FeedSettings struct {
	ImportURL      *string `json:"import_url,omitempty" doc:"The site's calendar link. Replacing it keeps the stays. It is never shown again."`
	IgnoreBlocks   *bool   `json:"ignore_blocks,omitempty" doc:"What the site labels a block closes that site only."`
	EndIsLastNight *bool   `json:"end_is_last_night,omitempty" doc:"The feed ends a stay on its last night, not on check-out."`
	Echoes         *string `json:"echoes,omitempty" enum:"auto,yes,no" doc:"Whether the site exports again what it imports from us."`
}

func (f FeedSettings) options() feed.Options {
	opts := feed.Options{ImportURL: f.ImportURL, IgnoreBlocks: f.IgnoreBlocks, EndIsLastNight: f.EndIsLastNight}
	if f.Echoes != nil {
		opts.Echoing = new(reconcile.Echoing(strings.TrimPrefix(*f.Echoes, "auto")))
	}
	return opts
}

type newConnection struct {
	FeedSettings

	Kind channels.Kind `json:"kind" enum:"ical"`
	Room string        `json:"room"`
	Site string        `json:"site" example:"airbnb" doc:"One of GET /v1/sites, or a short name of your own."`
	Name string        `json:"name,omitempty"`
}

type connectionChange struct {
	FeedSettings

	Name *string `json:"name,omitempty"`
}

type connectionJSON struct {
	ID       string        `json:"id"`
	Property string        `json:"property"`
	Room     string        `json:"room,omitempty"`
	Kind     channels.Kind `json:"kind"`
	Site     string        `json:"site"`
	Name     string        `json:"name,omitempty"`
	Created  time.Time     `json:"created"`

	Status       string     `json:"status" enum:"ok,failing,pending,publish_only"`
	LastSuccess  *time.Time `json:"last_success,omitempty"`
	LastError    string     `json:"last_error,omitempty" doc:"It stays after recovery; status says whether it is current."`
	LastErrorAt  *time.Time `json:"last_error_at,omitempty"`
	FailingSince *time.Time `json:"failing_since,omitempty"`
	NextPoll     *time.Time `json:"next_poll,omitempty"`

	Feed
}

// Feed is what an ical connection adds.
type Feed struct {
	FeedURL        string      `json:"feed_url,omitempty" doc:"Give this to the site. It is a credential, so support does not see it."`
	LastFetched    *time.Time  `json:"last_fetched,omitempty" doc:"When the site last read our feed, to within a minute."`
	Warnings       []string    `json:"warnings,omitempty" doc:"From the last good poll."`
	IgnoreBlocks   bool        `json:"ignore_blocks"`
	EndIsLastNight bool        `json:"end_is_last_night"`
	Echoes         string      `json:"echoes" enum:"auto,yes,no" doc:"As set."`
	Echoing        string      `json:"echoing" enum:"unknown,yes,no" doc:"As set, or else as learned."`
	Nights         feedsNights `json:"nights"`
}

type feedsNights struct {
	Held     []rangeJSON `json:"held" doc:"The site's own closures, including the next two."`
	SiteOnly []rangeJSON `json:"site_only"`
	Waiting  []rangeJSON `json:"waiting" doc:"Gone from the feed, and not yet reopened."`
	Echoes   []rangeJSON `json:"echoes"`
	Given    []rangeJSON `json:"given" doc:"What the site's last fetch listed."`
}

func connectionOf(c app.Connection) connectionJSON {
	h, f := c.Health, c.Feed
	out := connectionJSON{
		ID: c.ID.String(), Property: c.Property.String(), Room: idText(c.Room), Kind: c.Kind, Site: c.Site, Name: c.Name,
		Created: c.Created, Status: statusWord(h), LastSuccess: h.LastSuccess, LastError: h.LastError, LastErrorAt: h.LastFailure,
		FailingSince: h.FailingSince, NextPoll: h.NextPoll,
		Feed: Feed{
			FeedURL: f.FeedURL, LastFetched: f.LastFetched, Warnings: f.Warnings, IgnoreBlocks: f.IgnoreBlocks,
			EndIsLastNight: f.EndIsLastNight, Echoes: "auto", Echoing: cmp.Or(string(f.Echoing), "unknown"),
			Nights: feedsNights{rangesOf(f.Held), rangesOf(f.SiteOnly), rangesOf(f.Waiting), rangesOf(f.Echoes), rangesOf(f.Given)},
		},
	}
	if f.EchoingSet {
		out.Echoes = out.Echoing
	}
	return out
}

func statusWord(h channels.Health) string {
	switch {
	case h.Failures > 0:
		return "failing"
	case h.NextPoll == nil:
		return "publish_only"
	case h.LastSuccess == nil:
		return "pending"
	default:
		return "ok"
	}
}

type connectionsQuery struct {
	Paging

	Property string `query:"property"`
	Room     string `query:"room"`
	Failing  bool   `query:"failing"`
}

type connectionRemoval struct {
	PathID[master.Seller]

	Stays master.Parting `query:"stays" enum:"keep,cancel" doc:"What becomes of its stays to come. Kept ones are then yours to change or cancel."`
}

type syncJSON struct {
	OK       bool     `json:"ok"`
	Error    string   `json:"error,omitempty" doc:"Why the site could not be read. Nothing was changed."`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *server) connectionRoutes() {
	handle(s, operation{
		id: "create-connection", route: "POST /v1/connections", summary: "Connect a site", creates: true,
		detail: "A link that does not answer yet is accepted, and shown as failing.",
	}, func(ctx context.Context, who auth.Token, in *struct{ Body newConnection }) (connectionJSON, error) {
		b := in.Body
		c, err := s.app.ConnectFeed(ctx, who, idOf[master.Room](b.Room), strings.ToLower(b.Site), b.Name, b.options())
		return connectionOf(c), err
	})
	handle(s, operation{id: "list-connections", route: "GET /v1/connections", summary: "List connections and their health"},
		func(ctx context.Context, who auth.Token, in *connectionsQuery) (list[connectionJSON], error) {
			f := channels.Filter{Scope: master.Scope{Property: idOf[master.Property](in.Property)}, Room: idOf[master.Room](in.Room), Failing: in.Failing}
			return paged(in.Paging, func(p master.Page[master.Seller]) ([]app.Connection, error) { return s.app.Connections(ctx, who, f, p) },
				func(c app.Connection) master.SellerID { return c.ID }, connectionOf)
		})
	handle(s, operation{id: "get-connection", route: "GET /v1/connections/{id}", summary: "Get a connection"},
		func(ctx context.Context, who auth.Token, in *PathID[master.Seller]) (connectionJSON, error) {
			c, err := s.app.Connection(ctx, who, in.id())
			return connectionOf(c), err
		})
	handle(s, operation{id: "update-connection", route: "PATCH /v1/connections/{id}", summary: "Change a connection, or replace its link"},
		func(ctx context.Context, who auth.Token, in *withBody[master.Seller, connectionChange]) (connectionJSON, error) {
			c, err := s.app.UpdateConnection(ctx, who, in.id(), in.Body.Name, in.Body.options())
			return connectionOf(c), err
		})
	handle(s, operation{
		id: "delete-connection", route: "DELETE /v1/connections/{id}", summary: "Delete a connection",
		detail: "One that has stays to come is refused with 409, naming them, unless stays says what to do.",
	}, func(ctx context.Context, who auth.Token, in *connectionRemoval) (connectionJSON, error) {
		c, err := s.app.DeleteConnection(ctx, who, in.id(), in.Stays)
		return connectionOf(c), err
	})
	handle(s, operation{id: "sync-connection", route: "POST /v1/connections/{id}/sync", summary: "Read the site now", detail: "It answers once the result is applied."},
		func(ctx context.Context, who auth.Token, in *PathID[master.Seller]) (syncJSON, error) {
			synced, err := s.app.Sync(ctx, who, in.id())
			return syncJSON{synced.Failure == "", synced.Failure, synced.Warnings}, err
		})
}
