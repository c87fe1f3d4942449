package sim

import (
	"context"
	"slices"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
)

// rehouse has the host move a guest who has yet to arrive to the house's other
// room, if nightbook shows it free. The guest's site goes on showing the first.
func (r *run) rehouse(ctx context.Context) error {
	v := r.upcoming(func(v *reservation) bool {
		return v.purpose == guest && v.partner == nil && !v.fromSheet && len(v.room.parts) == 1 &&
			v.told.Covers(v.dates) && r.audit.onSale[r.otherRoom(v.room)].Covers(v.dates)
	})
	if v == nil {
		return nil
	}
	to := r.otherRoom(v.room)
	if err := r.lookAtSites(ctx, to); err != nil {
		return err
	}
	if err := r.observe(ctx); err != nil {
		return err
	}
	stays, err := r.stays(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(stays, func(s master.Stay) bool {
		return s.Connection == r.sellerOf(v) && s.Room == v.room.id && s.Kind != master.Block && s.Dates == v.dates && s.Nights.Covers(v.dates)
	})
	if i < 0 { // The site has run the guest together with something else.
		return nil
	}
	if err := r.wake(ctx); err != nil {
		return err
	}
	if _, err := r.daemon.UpdateStay(ctx, account.Admin, stays[i].ID, func(e *app.StayEdit) { e.Room = to.id }); err != nil {
		return unlessTaken(err)
	}
	r.count(RoomMoves, 1, "to %s: %s", to.name, v)
	v.room = to
	r.audit.noteChange(night.SetOf(v.dates), r.now)
	r.noteDoubleSale(v, night.SetOf(v.dates))
	return nil
}

// otherRoom returns the other of a house's two single rooms.
func (r *run) otherRoom(rm *room) *room {
	if rm == r.rooms[0] {
		return r.rooms[1]
	}
	return r.rooms[0]
}
