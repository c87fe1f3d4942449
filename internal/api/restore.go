package api

import (
	"context"
	"time"

	"nightbook/internal/account"
)

type restoreJSON struct {
	Paused   bool       `json:"paused"`
	From     *time.Time `json:"restored_from,omitempty" doc:"The moment that the backup showed. Sales made since are forgotten."`
	Polled   int        `json:"polled" doc:"How many connections can be read."`
	Unread   int        `json:"unread" doc:"How many of those have not been read whole since the restore."`
	Waiting  []string   `json:"waiting,omitempty" doc:"The first 50 of those, failing ones first."`
	Partners int        `json:"partners" doc:"How many partner connections there are. They must send their recent bookings again."`
}

type resumption struct {
	Force bool `json:"force,omitempty" doc:"Do not wait for connections that are unread."`
}

func (s *server) restoreRoutes() {
	state := func(ctx context.Context, who account.Token, _ *struct{}) (restoreJSON, error) {
		p, err := s.app.Pause(ctx, who)
		out := restoreJSON{Paused: p.From != nil, From: p.From, Polled: p.Polled, Unread: p.Unread, Partners: p.Partners}
		for _, c := range p.Waiting {
			out.Waiting = append(out.Waiting, c.ID.String())
		}
		return out, err
	}
	handle(s, operation{id: "get-restore", route: "GET /v1/restore", summary: "Say whether the installation is paused after a restore"}, state)
	handle(s, operation{id: "resume-after-restore", route: "POST /v1/restore/resume", summary: "End the pause after a restore"},
		func(ctx context.Context, who account.Token, in *struct{ Body *resumption }) (restoreJSON, error) {
			if _, err := s.app.EndPause(ctx, who, in.Body != nil && in.Body.Force); err != nil {
				return restoreJSON{}, err
			}
			return state(ctx, who, nil)
		})
}
