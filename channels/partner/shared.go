package partner

import (
	"cmp"
	"context"

	"nightbook/master"
	"nightbook/master/terms"
)

// Shared is what a partner is told of a booking only under [channels.Rules.ShareGuests].
type Shared struct {
	Guest   sharedGuest  `json:"guest,omitzero" doc:"With share_guests, as it stands when this is sent. So are total, app, prepaid, paid_to_app, rescued and replaces."`
	Total   *terms.Money `json:"total,omitempty" doc:"In the property's currency. Absent if nobody has told us."`
	App     string       `json:"app,omitempty" doc:"The booking app that sold it, or the booking that it replaces."`
	Prepaid bool         `json:"prepaid,omitempty" doc:"There is nothing to collect: the guest has paid that app, or was rescued and owes this house nothing."`

	PaidToApp terms.Money   `json:"paid_to_app,omitempty" doc:"What that app took, unless it is prepaid. It is for all the rooms of a group."`
	Rescued   bool          `json:"rescued,omitempty" doc:"A rescue sent the guest. Never collect this booking's total from them."`
	Replaces  master.StayID `json:"replaces,omitzero" doc:"If they were rescued within this property: the booking that they pay for."`
}

type sharedGuest struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
	Party int    `json:"party,omitempty"`
	Email string `json:"email,omitempty"`
}

// Share returns what a trusted partner is told of each of some stays.
func Share(ctx context.Context, q master.Querier, stays []master.Stay) (map[master.StayID]Shared, error) {
	prepayments, err := master.Prepayments(ctx, q, stays)
	all := make(map[master.StayID]Shared, len(stays))
	for _, s := range stays {
		p := prepayments[s.ID]
		shared := Shared{
			Guest: sharedGuest(s.Guest), App: cmp.Or(p.App, s.App), Prepaid: p.Prepaid, PaidToApp: p.PaidToApp, Rescued: p.Rescued, Replaces: p.Replaces,
		}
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
