package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// Feed is what an ical or manual connection adds.
type Feed struct {
	FeedURL        string       `json:"feed_url,omitempty" doc:"Give this to the site. It is a credential, so support does not see it."`
	LastFetched    *time.Time   `json:"last_fetched,omitempty" doc:"When the site last read feed_url, to within a minute; for a manual site, the last tick."`
	LinkReplaced   bool         `json:"link_replaced,omitempty" doc:"The site was reading a link that has been replaced. It hears of no sale until it is given feed_url."`
	Warnings       []string     `json:"warnings,omitempty" doc:"From the last good poll."`
	IgnoreBlocks   bool         `json:"ignore_blocks" required:"false"`
	EndIsLastNight bool         `json:"end_is_last_night" required:"false"`
	Echoes         string       `json:"echoes,omitempty" enum:"auto,yes,no" doc:"As set."`
	Echoing        string       `json:"echoing,omitempty" enum:"unknown,yes,no" doc:"As set, or else as learned."`
	WindowDays     *int         `json:"window_days,omitempty"`
	NoticeDays     *int         `json:"notice_days,omitempty"`
	LinksRooms     *bool        `json:"links_rooms,omitempty"`
	Nights         *feedsNights `json:"nights,omitempty"`
}

type feedsNights struct {
	Held     []rangeJSON `json:"held" doc:"The site's own closures, including the next two."`
	SiteOnly []rangeJSON `json:"site_only"`
	Waiting  []rangeJSON `json:"waiting" doc:"Gone from the feed, and not yet reopened."`
	Echoes   []rangeJSON `json:"echoes"`
	Given    []rangeJSON `json:"given" doc:"What the site's last fetch listed."`
}

func feedOf(f *feed.Details) *Feed {
	if f == nil {
		return nil
	}
	out := &Feed{
		FeedURL: f.FeedURL, LastFetched: f.LastFetched, LinkReplaced: f.LinkReplaced, Warnings: each(f.Warnings, refusal.Message.String), IgnoreBlocks: f.IgnoreBlocks,
		EndIsLastNight: f.EndIsLastNight, Echoes: "auto", Echoing: cmp.Or(string(f.Echoing), "unknown"),
		WindowDays: f.Options.WindowDays, NoticeDays: f.Options.NoticeDays, LinksRooms: f.Options.LinksRooms,
		Nights: &feedsNights{rangesOf(f.Held), rangesOf(f.SiteOnly), rangesOf(f.Waiting), rangesOf(f.Echoes), rangesOf(f.Given)},
	}
	if f.EchoingSet {
		out.Echoes = out.Echoing
	}
	return out
}

type trial struct {
	ImportURL      string `json:"import_url"`
	Room           string `json:"room,omitempty"`
	Site           string `json:"site,omitempty"`
	Connection     string `json:"connection,omitempty" doc:"In place of room and site: the connection whose link this would replace."`
	EndIsLastNight bool   `json:"end_is_last_night,omitempty"`
	IgnoreBlocks   *bool  `json:"ignore_blocks,omitempty" doc:"This and the next three are as on a connection."`
	WindowDays     *int   `json:"window_days,omitempty"`
	NoticeDays     *int   `json:"notice_days,omitempty"`
	LinksRooms     *bool  `json:"links_rooms,omitempty"`
	Kind           string `json:"kind,omitempty" enum:"ical"`
}

type entryJSON struct {
	CheckIn  date      `json:"check_in"`
	CheckOut date      `json:"check_out"`
	Kind     ical.Kind `json:"kind" enum:"booking,block,unknown"`
	Summary  string    `json:"summary,omitempty"`
}

type previewClashJSON struct {
	Nights    []date           `json:"nights"`
	Certainty master.Certainty `json:"certainty" enum:"confirmed,suspected"`
	With      []string         `json:"with" doc:"The stays that are there already."`
}

type previewJSON struct {
	Site     string             `json:"site" doc:"As recognised from the feed."`
	Entries  []entryJSON        `json:"entries"`
	Closes   []rangeJSON        `json:"closes" doc:"Nights on which the room would have less for sale."`
	Releases []rangeJSON        `json:"releases" doc:"Nights that the replaced link held and this one lacks."`
	Clashes  []previewClashJSON `json:"clashes"`
	Warnings []string           `json:"warnings"`
}

func previewOf(p feed.Preview) previewJSON {
	return previewJSON{
		Site: p.Site, Closes: rangesOf(p.Closes), Releases: rangesOf(p.Releases), Warnings: each(p.Warnings, refusal.Message.String),
		Entries: each(p.Entries, func(e ical.Entry) entryJSON {
			return entryJSON{dateOf(e.Nights.From), dateOf(e.Nights.To), e.Kind, e.Summary}
		}),
		Clashes: each(p.Clashes, func(c feed.PreviewClash) previewClashJSON {
			return previewClashJSON{datesOf(c.Nights), c.Certainty, idTexts(c.With)}
		}),
	}
}

type releaseInput struct {
	PathID[master.Connection]

	Body *struct {
		From date `json:"from,omitempty" doc:"With to: only these nights."`
		To   date `json:"to,omitempty"`
	}
}

func (in *releaseInput) within() (night.Range, error) {
	if in.Body == nil {
		return night.Range{}, nil
	}
	return optionalRange(in.Body.From, in.Body.To)
}

type fetchJSON struct {
	At     time.Time   `json:"at"`
	Nights []rangeJSON `json:"nights"`
	Blind  bool        `json:"blind" doc:"The site could not be read just before."`
}

type siteJSON struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	ReadsEvery int    `json:"reads_every_minutes,omitempty" doc:"How often it fetches our feed, if that is known."`
}

func (s *server) feedRoutes() {
	handle(s, operation{id: "preview-connection", route: "POST /v1/connections/preview", summary: "Show what a link would close and clash with", detail: "Nothing is changed."},
		func(ctx context.Context, who account.Token, in *struct{ Body trial }) (previewJSON, error) {
			b := in.Body
			if b.Room == "" && b.Connection == "" {
				return previewJSON{}, refusal.BadField("room", "connection.or_field_required")
			}
			p, err := s.app.PreviewFeed(ctx, who, feed.PreviewRequest{
				Room: idOf[master.Room](b.Room), Site: strings.ToLower(b.Site), Replaces: idOf[master.Connection](b.Connection), ImportURL: b.ImportURL,
				EndIsLastNight: b.EndIsLastNight, IgnoreBlocks: b.IgnoreBlocks,
				Listing: reconcile.ListingOptions{WindowDays: b.WindowDays, NoticeDays: b.NoticeDays, LinksRooms: b.LinksRooms},
			})
			return previewOf(p), err
		})
	handle(s, operation{
		id: "release-nights", route: "POST /v1/connections/{id}/release", summary: "Reopen now what is waiting to reopen",
		detail: "That is the nights that have left the site's feed, and those kept from direct sale by its echo of a withdrawn closure.",
	}, func(ctx context.Context, who account.Token, in *releaseInput) (connectionJSON, error) {
		within, err := in.within()
		if err != nil {
			return connectionJSON{}, err
		}
		c, err := s.app.ReleaseNow(ctx, who, in.id(), within)
		return connectionOf(c), err
	})
	handle(s, operation{id: "list-fetches", route: "GET /v1/connections/{id}/fetches", summary: "List what the site was given, and when"},
		func(ctx context.Context, who account.Token, in *withPaging[master.Connection]) (list[fetchJSON], error) {
			return paged(in.Paging, func(p master.Page[feed.Fetch]) ([]feed.Fetch, error) { return s.app.Fetches(ctx, who, in.id(), p) },
				func(f feed.Fetch) master.ID[feed.Fetch] { return f.ID },
				func(f feed.Fetch) fetchJSON { return fetchJSON{f.At, rangesOf(f.Nights), f.WithoutPoll} })
		})
	handle(s, operation{id: "list-sites", route: "GET /v1/sites", summary: "List the sites that have a profile"},
		func(context.Context, account.Token, *struct{}) (list[siteJSON], error) {
			return list[siteJSON]{Items: each(s.app.Sites().All(), func(site ical.Site) siteJSON {
				return siteJSON{site.ID, site.Name, int(site.ReadsEvery.Minutes())}
			})}, nil
		})

	evidence := operation{
		id: "export-evidence", route: "GET /v1/connections/{id}/evidence", summary: "Export the saved polls",
		detail: "A zip archive of the last 90 days' polls that changed something. Unpacked, it is a folder that nightbook replay reads.",
	}.describe()
	evidence.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/zip": {}}}}
	huma.Register(s.api, evidence, s.exportEvidence)
}

func (s *server) exportEvidence(ctx context.Context, in *PathID[master.Connection]) (*huma.StreamResponse, error) {
	write, err := s.app.Evidence(ctx, caller(ctx), in.id())
	if err != nil {
		return nil, s.problemFor(ctx, err)
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		out.SetHeader("Content-Type", "application/zip")
		out.SetHeader("Content-Disposition", `attachment; filename="polls-`+in.id().String()+`.zip"`)
		if err := write(out.BodyWriter()); err != nil {
			s.log.Warn("an export of evidence was cut short", "connection", in.id(), "error", err)
			panic(http.ErrAbortHandler) // So that the caller does not take it for whole.
		}
	}}, nil
}
