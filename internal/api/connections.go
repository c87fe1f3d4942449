package api

import (
	"context"
	"strings"
	"time"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// Settings is what can be set on a connection.
type Settings struct {
	Name *string `json:"name,omitempty"`

	ImportURL      *string `json:"import_url,omitempty" doc:"ical: the site's calendar link. Replacing it keeps the stays. It is never shown again."`
	IgnoreBlocks   *bool   `json:"ignore_blocks,omitempty" doc:"ical: what the site labels a block closes that site only."`
	EndIsLastNight *bool   `json:"end_is_last_night,omitempty" doc:"ical: the feed ends a stay on its last night, not on check-out."`
	Echoes         *string `json:"echoes,omitempty" enum:"auto,yes,no" doc:"ical: whether the site exports again what it imports from us."`
	WindowDays     *int    `json:"window_days,omitempty" doc:"ical: how many days ahead guests can book there; 0 is without limit."`
	NoticeDays     *int    `json:"notice_days,omitempty" doc:"ical: how many nights from today they cannot book there."`
	LinksRooms     *bool   `json:"links_rooms,omitempty" doc:"ical: the site closes this room when one inside it is taken."`

	CallbackURL *string    `json:"callback_url,omitempty" doc:"partner: where webhooks go. Empty ends them."`
	Rules       *rulesJSON `json:"rules,omitempty" doc:"partner and hubs: replaces all the rules."`
}

func (s Settings) settings(credentials map[string]string) app.ConnectionSettings {
	out := app.ConnectionSettings{
		Name: s.Name, Callback: s.CallbackURL, Credentials: credentials, Rules: s.Rules.rules(),
		Feed: feed.Options{ImportURL: s.ImportURL, IgnoreBlocks: s.IgnoreBlocks, EndIsLastNight: s.EndIsLastNight},
	}
	out.Feed.Listing = reconcile.ListingOptions{WindowDays: s.WindowDays, NoticeDays: s.NoticeDays, LinksRooms: s.LinksRooms}
	if s.Echoes != nil {
		out.Feed.Echoing = new(reconcile.Echoing(strings.TrimPrefix(*s.Echoes, "auto")))
	}
	return out
}

type newConnection struct {
	Settings

	Kind     channels.Kind `json:"kind" enum:"ical,manual,partner" doc:"Manual is for a site that imports no calendar. It takes the settings of ical."`
	Room     string        `json:"room,omitempty" doc:"For ical and manual."`
	Property string        `json:"property,omitempty" doc:"For a partner or a hub."`
	Site     string        `json:"site,omitempty" example:"airbnb" doc:"For ical, manual and partner: one of GET /v1/sites, or a short name of your own."`
}

func (s *server) connect(ctx context.Context, who account.Token, in withHubFields[newConnection]) (app.Connection, error) {
	b := in.body
	settings, site := b.settings(in.credentials(s.app.Hubs())), strings.ToLower(b.Site)
	switch {
	case (b.Kind == feed.Kind || b.Kind == manual.Kind) && b.Room == "":
		return app.Connection{}, refusal.BadField("room", "input.required")
	case b.Kind == feed.Kind:
		return s.app.ConnectFeed(ctx, who, idOf[master.Room](b.Room), site, settings)
	case b.Kind == manual.Kind:
		return s.app.ConnectManual(ctx, who, idOf[master.Room](b.Room), site, settings)
	case b.Property == "":
		return app.Connection{}, refusal.BadField("property", "input.required")
	case b.Room != "":
		return app.Connection{}, refusal.BadField("room", "connection.takes_no_room", "Kind", b.Kind)
	case b.Kind == partner.Kind:
		return s.app.ConnectPartner(ctx, who, idOf[master.Property](b.Property), site, settings)
	default:
		return s.app.ConnectHub(ctx, who, idOf[master.Property](b.Property), b.Kind, in.texts[channels.PropertyField(b.Kind)], settings)
	}
}

type connectionJSON struct {
	ID       string        `json:"id"`
	Property string        `json:"property"`
	Room     string        `json:"room,omitempty"`
	Kind     channels.Kind `json:"kind"`
	Site     string        `json:"site"`
	Name     string        `json:"name,omitempty"`
	Created  time.Time     `json:"created"`

	Status       string     `json:"status" enum:"ok,failing,paused,pending,publish_only,by_hand"`
	LastSuccess  *time.Time `json:"last_success,omitempty"`
	LastError    string     `json:"last_error,omitempty" doc:"It stays after recovery; status says whether it is current."`
	LastErrorAt  *time.Time `json:"last_error_at,omitempty"`
	FailingSince *time.Time `json:"failing_since,omitempty"`
	NextPoll     *time.Time `json:"next_poll,omitempty"`

	*Feed
	Push *pushJSON `json:"push,omitempty"`
	hub  *hubJSON

	Unchecked []string `json:"unchecked,omitempty" doc:"On deleting, clearing a link or mapping: the sites whose last look failed, so that their latest sales may be missing. An alert has the cause."`

	Token  string `json:"token,omitempty" doc:"The partner's bearer token. It is shown only once."`
	Secret string `json:"secret,omitempty" doc:"Signs the partner's webhooks. It is shown only once."`
}

func connectionOf(c app.Connection) connectionJSON {
	h := c.Health
	out := connectionJSON{
		ID: c.ID.String(), Property: c.Property.String(), Room: idText(c.Room), Kind: c.Kind, Site: c.Site, Name: c.Name,
		Created: c.Created, Status: statusWord(c.Status), LastSuccess: h.LastSuccess, LastError: h.LastError.String(), LastErrorAt: h.LastFailure,
		FailingSince: h.FailingSince, NextPoll: h.NextPoll, Token: c.Token, Secret: c.Secret, Unchecked: c.Unread,
		Feed: feedOf(c.Feed), Push: pushOf(c.Push), hub: hubOf(c.Hub),
	}
	if c.Push != nil {
		for _, stream := range c.Push.Streams {
			if later(stream.LastSent, out.LastSuccess) {
				out.LastSuccess = stream.LastSent
			}
			if later(stream.LastFailure, out.LastErrorAt) {
				out.LastError, out.LastErrorAt = stream.LastError.String(), stream.LastFailure
			}
		}
	}
	return out
}

func later(a, b *time.Time) bool { return a != nil && (b == nil || a.After(*b)) }

// statusWord speaks only of our own polls and pushes. Whether a site fetches our feed is in its condition.
func statusWord(s channels.Status) string {
	switch {
	case s.Condition == channels.Paused:
		return "paused"
	case s.Condition.Failing():
		return "failing"
	case s.Read == channels.ReadByHand:
		return "by_hand"
	case s.Read == channels.ReadNoLink:
		return "publish_only"
	case s.Read == channels.ReadStarting, s.Read == channels.ReadUnmapped:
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
	PathID[master.Connection]

	Stays master.StaysOnDisconnect `query:"stays" enum:"keep,cancel" doc:"What becomes of its stays to come. Kept ones are then yours to change or cancel."`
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
	}, func(ctx context.Context, who account.Token, in *struct{ Body withHubFields[newConnection] }) (connectionJSON, error) {
		c, err := s.connect(ctx, who, in.Body)
		return connectionOf(c), err
	})
	handle(s, operation{id: "list-connections", route: "GET /v1/connections", summary: "List connections and their health"},
		func(ctx context.Context, who account.Token, in *connectionsQuery) (list[connectionJSON], error) {
			f := channels.Filter{Scope: master.Scope{Property: idOf[master.Property](in.Property)}, Room: idOf[master.Room](in.Room), Failing: in.Failing}
			return paged(in.Paging, func(p master.Page[master.Connection]) ([]app.Connection, error) {
				return s.app.Connections(ctx, who, f, p)
			},
				func(c app.Connection) master.ConnectionID { return c.ID }, connectionOf)
		})
	action(s, operation{id: "get-connection", route: "GET /v1/connections/{id}", summary: "Get a connection"}, s.app.Connection, connectionOf)
	action(s, operation{
		id: "rotate-connection", route: "POST /v1/connections/{id}/rotate", summary: "Replace our feed link, or a partner's token and secret",
		detail: "The old link or token stops working at once, and a feed has link_replaced until its site fetches the new link. " +
			"Webhooks are signed with the old secret too for a day.",
	}, s.app.Rotate, connectionOf)
	handle(s, operation{id: "update-connection", route: "PATCH /v1/connections/{id}", summary: "Change a connection, or replace its link"},
		func(ctx context.Context, who account.Token, in *withBody[master.Connection, withHubFields[Settings]]) (connectionJSON, error) {
			c, err := s.app.UpdateConnection(ctx, who, in.id(), in.Body.body.settings(in.Body.credentials(s.app.Hubs())))
			return connectionOf(c), err
		})
	handle(s, operation{
		id: "delete-connection", route: "DELETE /v1/connections/{id}", summary: "Delete a connection",
		detail: "It reads the site one last time. One that has stays to come is refused with 409, naming them, unless stays says what to do. " +
			"With cancel, so is one whose last look finds new nights.",
	}, func(ctx context.Context, who account.Token, in *connectionRemoval) (connectionJSON, error) {
		c, err := s.app.DeleteConnection(ctx, who, in.id(), in.Stays)
		return connectionOf(c), err
	})
	handle(s, operation{id: "sync-connection", route: "POST /v1/connections/{id}/sync", summary: "Read the site now", detail: "It answers once the result is applied."},
		func(ctx context.Context, who account.Token, in *PathID[master.Connection]) (syncJSON, error) {
			synced, err := s.app.Sync(ctx, who, in.id())
			return syncJSON{synced.Failure.IsZero(), synced.Failure.String(), each(synced.Warnings, refusal.Message.String)}, err
		})
}
