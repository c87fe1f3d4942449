package manual

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// tickPatience is how long a task may stay open before a handover is stuck on it.
const tickPatience = 6 * time.Hour

// Holdups implements [channels.HandoverChecker]. A site has stopped selling once its task
// is ticked and, if it exports a calendar, that has been read as a feed's would be.
func (s *Service) Holdups(ctx context.Context, q master.Querier, c channels.Connection, a master.AllotmentState, now time.Time) ([]channels.Holdup, error) {
	asFeed, err := s.Feeds.Holdups(ctx, q, c, a, now)
	if err != nil {
		return nil, err
	}
	open, err := Tasks(ctx, q, Filter{Connection: c.ID, State: Open}, master.Page[Task]{})
	var holdups []channels.Holdup
	for _, h := range asFeed {
		if h.Step == channels.AwaitFetch {
			h = channels.Holdup{Connection: c, Step: channels.AwaitTask, Nights: h.Nights}
			for _, task := range open {
				h.Stuck = h.Stuck || task.Action == Close && now.Sub(task.Asked) > tickPatience
			}
		} else if c.Health.NextPoll == nil {
			continue
		}
		holdups = append(holdups, h)
	}
	return holdups, err
}
