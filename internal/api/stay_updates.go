package api

import (
	"context"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// listUpdatedStays answers a list of stays that has updated_since. Its cursor is the last item's time and id.
func (s *server) listUpdatedStays(ctx context.Context, who account.Token, in StayQuery, f master.StayFilter) (list[stayJSON], error) {
	var after master.UpdateMark
	if after.At.UnmarshalText([]byte(in.UpdatedSince)) != nil {
		return list[stayJSON]{}, refusal.BadField("updated_since", "input.not_a_time")
	}
	if in.Cursor != "" {
		at, id, _ := strings.Cut(in.Cursor, "_")
		if after.At.UnmarshalText([]byte(at)) != nil || after.Stay.UnmarshalText([]byte(id)) != nil {
			return list[stayJSON]{}, errBadCursor
		}
	}
	f.Merged = true // Or else a stay would vanish unheard on being merged.
	stays, err := s.app.UpdatedStays(ctx, who, f, after, in.Limit+1)
	var next string
	if len(stays) > in.Limit {
		stays = stays[:in.Limit]
		last := stays[in.Limit-1]
		next = last.Updated.UTC().Format(time.RFC3339Nano) + "_" + last.ID.String()
	}
	return list[stayJSON]{each(stays, func(u master.UpdatedStay) stayJSON {
		out := stayOf(u.Stay)
		out.Updated = u.Updated.UTC()
		return out
	}), next}, err
}
