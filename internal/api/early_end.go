package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
)

// EarlyEnd is what a stay says of a guest who did not come, or left early.
type EarlyEnd struct {
	NoShow bool        `json:"no_show,omitempty" doc:"The guest did not come. The stay keeps its state and its dates."`
	LeftOn date        `json:"left_on,omitempty" doc:"When the guest left, if that was before check_out."`
	Freed  []rangeJSON `json:"freed,omitempty" doc:"The nights that either has put on sale again."`
}

func earlyEndOf(x master.EarlyEnd) EarlyEnd {
	out := EarlyEnd{NoShow: x.NoShow, Freed: rangesOf(x.Freed)}
	if x.LeftOn != 0 {
		out.LeftOn = dateOf(x.LeftOn)
	}
	return out
}

type earlyDeparture struct {
	PathID[master.Stay]

	Body *struct {
		Date date `json:"date,omitempty" doc:"When the guest leaves, and so the first night that is freed. Today by default."`
	}
}

type reinstatement struct {
	PathID[master.Stay]

	Body *struct {
		Override bool `json:"override_allotment,omitempty" doc:"Take allotted nights too, at the risk of a double sale."`
	}
}

func (s *server) endedEarlyOf(ended app.EndedEarly) stayJSON {
	out := stayOf(ended.Stay)
	for _, site := range ended.Sites {
		out.Warnings = append(out.Warnings, "Mark it on "+s.siteName(site)+" too, which still has the guest and may charge commission.")
	}
	return out
}

func (s *server) earlyEndRoutes() {
	const whoever = "It works whoever sold the stay, and on the stays merged with it. The nights can be sold again, with no case, while a site still shows them."
	action(s, operation{
		id: "mark-no-show", route: "POST /v1/stays/{id}/no-show", summary: "Free the nights of a guest who did not come",
		detail: "From the day of check-in. A direct guest owes their cancellation fee, if any, in place of the total. " + whoever,
	}, s.app.MarkNoShow, s.endedEarlyOf)
	handle(s, operation{
		id: "depart-early", route: "POST /v1/stays/{id}/early-departure", summary: "Free the last nights of a guest who leaves early",
		detail: "The stay keeps its total. " + whoever,
	}, func(ctx context.Context, who account.Token, in *earlyDeparture) (stayJSON, error) {
		var on night.Night
		if in.Body != nil && in.Body.Date != "" {
			on = in.Body.Date.night()
		}
		ended, err := s.app.DepartEarly(ctx, who, in.id(), on)
		return s.endedEarlyOf(ended), err
	})
	handle(s, operation{
		id: "reinstate-stay", route: "POST /v1/stays/{id}/reinstate", summary: "Undo a no-show or an early departure",
		detail: "It claims the freed nights again. " + takenDetail,
	}, func(ctx context.Context, who account.Token, in *reinstatement) (stayJSON, error) {
		claimed, err := s.app.Reinstate(ctx, who, in.id(), in.Body != nil && in.Body.Override)
		return s.claimedOf(claimed), err
	})
}
