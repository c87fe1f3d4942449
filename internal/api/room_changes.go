package api

import (
	"cmp"
	"context"

	"nightbook/internal/account"
	"nightbook/master"
)

type swapRequest struct {
	Waivers

	Stays    []string `json:"stays" minItems:"2" maxItems:"2" nullable:"false"`
	Override bool     `json:"override_allotment,omitempty" doc:"Take allotted nights too."`
}

type roomChangeRequest struct {
	Waivers

	Room     string `json:"room"`
	From     date   `json:"from" doc:"The first night in that room."`
	Override bool   `json:"override_allotment,omitempty" doc:"Take allotted nights too."`
}

type roomChangeUndo struct {
	Waivers

	Override bool `json:"override_allotment,omitempty" doc:"Take allotted nights too."`
}

func (s *server) roomChangeRoutes() {
	handle(s, operation{
		id: "swap-stays", route: "POST /v1/stays/swap", summary: "Give each of two guests the other's room",
		detail: "In one step, whoever sold them. Only the nights that the other does not give up must be free. Dates and totals stay as they are. " +
			"Guests who have been checked in exchange their unit_names too, even within one room. Not for sellers.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body swapRequest }) (list[stayJSON], error) {
		b := in.Body
		swapped, err := s.app.Swap(ctx, who, master.Swap{Stays: [2]master.StayID(idsOf[master.Stay](b.Stays)), Waive: b.waiver(), OverrideAllotment: b.Override})
		return s.claimedListOf(swapped), err
	})
	handle(s, operation{
		id: "change-room", route: "POST /v1/stays/{id}/change-room", summary: "Put a guest in another room from a night on",
		detail: "It answers with their stay in that room. From check-in or tonight, that is the same stay. From a later night, a direct booking is cut in two " +
			"stays of one group, whose totals add up to its own, and the second follows the first. Not for sellers.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, roomChangeRequest]) (stayJSON, error) {
		b := in.Body
		stay, err := s.app.ChangeRoom(ctx, who, in.id(), master.PartWayMove{
			RoomChange: nextRoomJSON{b.Room, b.From}.change(), Waive: b.waiver(), OverrideAllotment: b.Override,
		})
		return s.claimedOf(stay), err
	})
	handle(s, operation{
		id: "undo-change-room", route: "POST /v1/stays/{id}/undo-change-room", summary: "Give a stay's nights back to the one that it follows",
		detail: "It answers with that stay, which takes over this one's total. This one is cancelled with no fee. Not for sellers.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, *roomChangeUndo]) (stayJSON, error) {
		b := cmp.Or(in.Body, &roomChangeUndo{})
		stay, err := s.app.UndoRoomChange(ctx, who, in.id(), b.waiver(), b.Override)
		return s.claimedOf(stay), err
	})
}
