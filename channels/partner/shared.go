package partner

import (
	"context"

	"nightbook/master"
	"nightbook/master/terms"
)

// Shared is what a partner is told of a booking only under [channels.Rules.ShareGuests].
type Shared struct {
	Guest   sharedGuest  `json:"guest,omitzero" doc:"With share_guests, as it stands when this is sent. So are total, app and prepaid."`
	Total   *terms.Money `json:"total,omitempty" doc:"In the property's currency. Absent if nobody has told us."`
	App     string       `json:"app,omitempty" doc:"The booking app that sold it."`
	Prepaid bool         `json:"prepaid,omitempty" doc:"The guest has paid that app, so there is nothing to collect."`
}

type sharedGuest struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
	Party int    `json:"party,omitempty"`
	Email string `json:"email,omitempty"`
}

// Share returns what a trusted partner is told of each of some stays.
func Share(ctx context.Context, q master.Querier, stays []master.Stay) (map[master.StayID]Shared, error) {
	prepaid, err := master.PrepaidStays(ctx, q, stays)
	all := make(map[master.StayID]Shared, len(stays))
	for _, s := range stays {
		shared := Shared{Guest: sharedGuest(s.Guest), App: s.App, Prepaid: prepaid[s.ID]}
		if s.Quote != nil {
			shared.Total = new(s.Total())
		}
		all[s.ID] = shared
	}
	return all, err
}

func readShared(ctx context.Context, q master.Querier, id master.StayID) (Shared, error) {
	stay, err := master.GetStay(ctx, q, id)
	if err != nil {
		return Shared{}, err
	}
	all, err := Share(ctx, q, []master.Stay{stay})
	return all[id], err
}
