package api

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/exposure"
	"nightbook/master"
)

const noProof = "A site that has been told has fetched or acknowledged the change. That is no proof that it has applied it."

type standingJSON struct {
	Connection string          `json:"connection"`
	Kind       channels.Kind   `json:"kind"`
	Site       string          `json:"site"`
	Room       string          `json:"room,omitempty" doc:"The listing's: the stay's own room, or one linked to it."`
	State      exposure.State  `json:"state" enum:"selling,told,seller,units_left,unknown"`
	Selling    []rangeJSON     `json:"selling" doc:"The stay's nights that it has not heard of."`
	Remedy     exposure.Remedy `json:"remedy,omitempty" enum:"refresh,add_link,task,close_by_hand"`
	Told       *time.Time      `json:"told,omitempty" doc:"When it fetched the nights, or its task was ticked."`
	Fetches    *rhythmJSON     `json:"fetches,omitempty" doc:"Absent unless it has fetched our feed."`
}

type rhythmJSON struct {
	Last    time.Time  `json:"last"`
	Next    *time.Time `json:"next,omitempty" doc:"When it is likely to have fetched again."`
	Every   int        `json:"every_minutes,omitempty"`
	Learned bool       `json:"learned" doc:"The interval is from its past fetches, and not from the site's profile."`
	Overdue bool       `json:"overdue"`
}

type exposureJSON struct {
	Stay     stayJSON       `json:"stay"`
	Exposed  bool           `json:"exposed" doc:"Some site is still selling its nights."`
	Pressing bool           `json:"pressing" doc:"One of those is near, or in a festival."`
	Sites    []standingJSON `json:"sites"`
	Note     string         `json:"note"`
}

func exposureOf(e exposure.Exposure) exposureJSON {
	return exposureJSON{stayOf(e.Stay), e.Exposed(), e.Pressing, each(e.Sites, func(site exposure.Site) standingJSON {
		c, r := site.Connection, site.FetchSchedule
		out := standingJSON{c.ID.String(), c.Kind, c.Site, idText(c.Room), site.State, rangesOf(site.Selling), site.Remedy, site.Since, nil}
		if r.Last != nil {
			out.Fetches = &rhythmJSON{*r.Last, r.Next(), int(r.Every.Minutes()), r.Learned, r.Overdue(e.Now)}
		}
		return out
	}), noProof}
}

type exposuresQuery struct {
	Paging

	Property string `query:"property"`
}

type exposuresJSON struct {
	Items []exposureJSON `json:"items" nullable:"false"`
	Next  string         `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
	Count int            `json:"count" doc:"On all pages."`
}

func (s *server) exposureRoutes() {
	action(s, operation{id: "get-exposure", route: "GET /v1/stays/{id}/exposure", summary: "Show which sites are still selling a stay's nights", detail: noProof},
		s.app.Exposure, exposureOf)
	handle(s, operation{
		id: "list-exposures", route: "GET /v1/exposures", summary: "List the stays whose nights some site is still selling, earliest arrival first",
		detail: "A stay joins and leaves the list within a few seconds.",
	}, func(ctx context.Context, who account.Token, in *exposuresQuery) (exposuresJSON, error) {
		property := idOf[master.Property](in.Property)
		page, err := paged(in.Paging, func(p master.Page[master.Stay]) ([]exposure.Exposure, error) {
			return s.app.Exposures(ctx, who, property, p)
		},
			func(e exposure.Exposure) master.StayID { return e.Stay.ID }, exposureOf)
		if err != nil {
			return exposuresJSON{}, err
		}
		count, err := s.app.CountExposed(ctx, who, property)
		return exposuresJSON{page.Items, page.Next, count}, err
	})
}
