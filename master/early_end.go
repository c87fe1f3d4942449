package master

import (
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// EarlyEnd is the host's word that a guest did not come, or left before their check-out.
// The stay keeps its state, its dates and its total.
type EarlyEnd struct {
	NoShow bool
	LeftOn night.Night // The first night that a guest who left early did not stay. Zero for any other.
	// Freed is what the stay would take but for that, and takes again if it is undone.
	Freed night.Set
}

func (x *EarlyEnd) columns() columns {
	return columns{{"no_show", &x.NoShow}, {"left_on", (*night.Optional)(&x.LeftOn)}, {"freed", &x.Freed}}
}

// EndedEarly reports whether the guest did not come, or left early.
func (x EarlyEnd) EndedEarly() bool { return x.NoShow || x.LeftOn != 0 }

// StayedDates returns the stay's dates, less the nights that a no-show or an early departure left empty.
func (s Stay) StayedDates() night.Range {
	switch {
	case s.NoShow:
		return night.Range{From: s.Dates.From, To: s.Dates.From}
	case s.LeftOn != 0:
		return night.Range{From: s.Dates.From, To: max(s.Dates.From, min(s.Dates.To, s.LeftOn))}
	}
	return s.Dates
}

// DatesUntilLeaving returns the stay's dates up to any early departure. A stay with no night left keeps those that were booked.
func (s Stay) DatesUntilLeaving() night.Range {
	if stayed := s.StayedDates(); !stayed.Empty() {
		return stayed
	}
	return s.Dates
}

// CheckMayEndEarly refuses a stay of which nobody can say yet, or at all, that its guest is not there.
func (s Stay) CheckMayEndEarly(today night.Night) error {
	switch {
	case s.State != Confirmed:
		return refusal.New(refusal.Conflict, "stay.not_confirmed", "State", s.State)
	case s.NoShow:
		return refusal.New(refusal.Conflict, "stay.ended_early")
	case s.Kind == Block, s.Nights.Minus(s.Walked).Empty() && s.LeftOn == 0:
		return refusal.New(refusal.Conflict, "stay.has_no_guest")
	case s.TooLongForAGuest():
		return refusal.New(refusal.Conflict, "feed_stay.choose_nights", "Nights", s.Nights.Len())
	case s.Dates.From > today:
		return refusal.New(refusal.Conflict, "stay.not_begun", "CheckIn", s.Dates.From)
	}
	return nil
}

// GuestStays returns a confirmed stay, then the others that its guest would sleep in: those
// merged with it, and those of its group that continue it in another room.
func (e *Editor) GuestStays(ctx context.Context, id StayID) ([]Stay, error) {
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return nil, err
	}
	lead := members[max(0, slices.IndexFunc(members, func(s Stay) bool { return s.MergedInto.IsZero() }))]
	group, err := e.Group(ctx, lead)
	if err != nil {
		return nil, err
	}
	next, ok := lead.Next(group)
	if !ok || next.State != Confirmed {
		return members, nil
	}
	later, err := e.GuestStays(ctx, next.ID)
	return append(members, later...), err
}

// MarkNoShow frees the nights of a guest who did not come, whoever sold the stay, in all
// of [Editor.GuestStays]. A direct guest owes their cancellation fee in place of the total.
// Marking it twice changes nothing.
func (e *Editor) MarkNoShow(ctx context.Context, id StayID) (Stay, error) {
	members, err := e.GuestStays(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	group, err := e.Group(ctx, members[0])
	if err != nil {
		return Stay{}, err
	}
	switch stay := members[0]; {
	case stay.NoShow:
		return stay, nil
	case stay.LeftOn != 0:
		return Stay{}, refusal.New(refusal.Conflict, "stay.ended_early")
	case slices.ContainsFunc(members, Stay.HasArrived), stay.GuestHasArrived(group):
		return Stay{}, refusal.New(refusal.Conflict, "stay.has_arrived")
	}
	if err := members[0].CheckMayEndEarly(e.today()); err != nil {
		return Stay{}, err
	}
	c := changeOf(members...)
	for i := range members {
		s := &members[i]
		s.NoShow, s.LeftOn = true, 0
		if s.Source == Direct && s.Kind == Booking { // What a site's guest owes is the site's to say.
			s.CancellationFee = new(s.FeeOn(e.today()))
		}
		e.free(s, s.Nights, ActionNoShow)
	}
	return members[0], e.settle(ctx, c)
}

// DepartEarly frees a guest's nights from the date on which they leave, as [Editor.MarkNoShow]
// frees them all. The date may be brought forward again, but only an undo puts it back.
func (e *Editor) DepartEarly(ctx context.Context, id StayID, on night.Night) (Stay, error) {
	members, err := e.GuestStays(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	stay := members[0]
	if err := stay.CheckMayEndEarly(e.today()); err != nil {
		return Stay{}, err
	}
	if stay.LeftOn != 0 && on > stay.LeftOn {
		return Stay{}, refusal.New(refusal.Conflict, "stay.ended_early").At("date")
	}
	checkOut := slices.MaxFunc(members, func(a, b Stay) int { return a.Dates.To.Sub(b.Dates.To) }).Dates.To
	if on <= stay.Dates.From || on >= checkOut {
		return Stay{}, refusal.BadField("date", "stay.departure_outside", "CheckIn", stay.Dates.From, "CheckOut", checkOut)
	}
	c := changeOf(members...)
	for i := range members {
		if s := &members[i]; on < s.StayedDates().To {
			s.LeftOn = on
			e.free(s, s.Nights.From(on), ActionLeftEarly)
		}
	}
	return members[0], e.settle(ctx, c)
}

// free queues a stay without some nights, on the host's word. The caller settles them.
func (e *Editor) free(s *Stay, nights night.Set, action Action) {
	nights = nights.Minus(s.Walked)
	s.Nights, s.Freed = s.Nights.Minus(nights), s.Freed.Union(nights)
	e.save(*s)
	e.record(HistoryLine{Action: action, Room: s.Room, Stay: s.ID, Nights: nights, Rule: ground.SaidNotStaying})
}
