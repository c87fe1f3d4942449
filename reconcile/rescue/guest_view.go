package rescue

import (
	"context"

	"nightbook/master"
	"nightbook/master/night"
)

// GuestView is a guest's offers, with the property that they had booked.
type GuestView struct {
	Offers []Offer
	Home   master.Property
	Booked night.Range // The dates of their own stay.
	// HostPays says that no platform shares the cost of the move.
	HostPays bool
	// KeepsRoom says that the room which they booked is theirs after all.
	KeepsRoom bool
}

// ReadGuestView returns all that a guest's page shows. It changes nothing.
func ReadGuestView(ctx context.Context, q master.Querier, token string, playbooks Playbooks) (GuestView, error) {
	offers, err := LinkedOffers(ctx, q, token)
	if err != nil {
		return GuestView{}, err
	}
	c, err := master.GetCase(ctx, q, offers[0].Case) // A link is made with its first offer.
	if err != nil {
		return GuestView{}, err
	}
	stay, err := master.GetStay(ctx, q, offers[0].Stay)
	if err != nil {
		return GuestView{}, err
	}
	b, err := ReadBrief(ctx, q, c, playbooks)
	if err != nil {
		return GuestView{}, err
	}
	keepsRoom, err := KeepsRoom(ctx, q, stay)
	return GuestView{offers, b.Property, stay.Dates, b.Plan.HostPercent == 100, keepsRoom}, err
}
