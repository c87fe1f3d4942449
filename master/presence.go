package master

import (
	"context"
	"slices"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// What happens at the front desk.
const (
	ActionCheckedIn      Action = "checked_in"
	ActionCheckInUndone  Action = "check_in.undone"
	ActionCheckedOut     Action = "checked_out"
	ActionCheckOutUndone Action = "check_out.undone"
	ActionNumbered       Action = "numbered" // A guest in the house was given other units of the same room.
	ActionCleaned        Action = "cleaned"
	ActionCleaningUndone Action = "cleaning.undone"
)

// StayPresence is what the front desk has seen of a guest.
type StayPresence struct {
	CheckedIn, CheckedOut *time.Time // A guest can be checked out without having been checked in.
	// UnitNames is which of several identical rooms they were given. It is dropped when they change room.
	UnitNames []string

	presenceCopied bool // It came from a stay that this one is merged with.
}

func (p *StayPresence) columns() columns {
	return columns{
		{"checked_in_at", &p.CheckedIn}, {"checked_out_at", &p.CheckedOut}, {"unit_names", &p.UnitNames}, {"presence_copied", &p.presenceCopied},
	}
}

// HasArrived reports whether the guest has been checked in or out.
func (p StayPresence) HasArrived() bool { return p.CheckedIn != nil || p.CheckedOut != nil }

// NightsHere returns the nights that the guest is to sleep at the property.
func (s Stay) NightsHere() night.Set { return night.SetOf(s.StayedDates()).Minus(s.Walked) }

// ExpectsGuest reports whether somebody comes to the door for the stay, or may.
func (s Stay) ExpectsGuest() bool {
	return s.State == Confirmed && s.Kind != Block && (!s.Nights.Empty() || s.LeftOn != 0) && !s.TooLongForAGuest() && !s.NightsHere().Empty()
}

func (s Stay) checkHasBegun(today night.Night) error {
	switch first := s.NightsHere().Bounds().From; {
	case s.State != Confirmed:
		return refusal.New(refusal.Conflict, "stay.not_confirmed", "State", s.State)
	case s.TooLongForAGuest():
		return refusal.New(refusal.Conflict, "feed_stay.choose_nights", "Nights", s.Nights.Len())
	case s.NoShow:
		return refusal.New(refusal.Conflict, "presence.no_show")
	case !s.ExpectsGuest():
		return refusal.New(refusal.Conflict, "presence.no_guest")
	case first > today:
		return refusal.New(refusal.Conflict, "presence.too_early", "Date", first)
	}
	return nil
}

var errCheckedOut = refusal.New(refusal.Conflict, "presence.has_checked_out")

// CheckCanArrive refuses a check-in before the day of arrival, or after the day of departure.
func (s Stay) CheckCanArrive(today night.Night) error {
	switch err := s.checkHasBegun(today); {
	case err != nil:
		return err
	case s.CheckedOut != nil:
		return errCheckedOut
	case s.NightsHere().Bounds().To < today:
		return refusal.New(refusal.Conflict, "stay.has_ended")
	}
	return nil
}

// CheckCanLeave refuses to check out a guest who cannot be known to have come.
func (s Stay) CheckCanLeave(today night.Night) error {
	if err := s.checkHasBegun(today); err != nil {
		return err
	}
	if !s.HasArrived() && s.NightsHere().Bounds().From == today {
		return refusal.New(refusal.Conflict, "presence.not_checked_in")
	}
	return nil
}

// checkNotANoShow refuses the arrival of a guest who is a no-show under another of their stays.
func (e *Editor) checkNotANoShow(ctx context.Context, stay Stay) error {
	if stay.HasArrived() {
		return nil
	}
	stays, err := e.GuestStays(ctx, stay.ID)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(stays, func(s Stay) bool { return s.NoShow }) {
		return refusal.New(refusal.Conflict, "presence.no_show_elsewhere")
	}
	return nil
}

// checkMoveFitsPresence refuses a move that contradicts a check-in or a check-out.
func (s Stay) checkMoveFitsPresence(to Move, today night.Night) error {
	switch {
	case s.CheckedOut != nil && (to.Room != s.Room || to.Dates.To > s.Dates.To):
		return errCheckedOut
	case s.CheckedIn != nil && to.Dates.From > max(s.Dates.From, today):
		return refusal.New(refusal.Conflict, "presence.has_checked_in")
	}
	return nil
}

// fitPresenceToDates drops what a site's new dates contradict, since those cannot be refused:
// a guest whose stay is put off is awaited again, and one who extends after checking out is back in the house.
func (e *Editor) fitPresenceToDates(stay *Stay, was night.Range) {
	switch {
	case stay.Dates.From > e.today():
		stay.StayPresence = StayPresence{}
	case stay.CheckedOut != nil && stay.StayedDates().To > max(was.To, e.today()):
		stay.CheckedOut, stay.UnitNames = nil, nil
		e.recordStay(*stay, ActionCheckOutUndone, refusal.Message{})
	}
}

// CheckIn records that the guest has arrived, and gives them those units of their room.
// For a guest who is in the house it changes only the units.
func (e *Editor) CheckIn(ctx context.Context, id StayID, unitNames []string) (Stay, error) {
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	stay := members[0]
	if err := stay.CheckCanArrive(e.today()); err != nil {
		return Stay{}, err
	}
	if err := e.checkNotANoShow(ctx, stay); err != nil {
		return Stay{}, err
	}
	if unitNames, err = e.resolveUnits(ctx, stay, unitNames); err != nil {
		return Stay{}, err
	}
	if stay.CheckedIn == nil {
		stay.CheckedIn, stay.UnitNames = new(e.now), unitNames
		return e.savePresence(ctx, stay, members, ActionCheckedIn)
	}
	if slices.Equal(stay.UnitNames, unitNames) {
		return stay, nil
	}
	stay.changeUnits(unitNames, e.sleptUntil(e.tonight()))
	return e.savePresence(ctx, stay, members, ActionNumbered)
}

// UndoCheckIn takes back a check-in, and the units that came with it.
func (e *Editor) UndoCheckIn(ctx context.Context, id StayID) (Stay, error) {
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	stay := members[0]
	switch {
	case stay.CheckedIn == nil:
		return stay, nil
	case stay.CheckedOut != nil:
		return Stay{}, errCheckedOut
	}
	stay.CheckedIn, stay.UnitNames = nil, nil
	return e.savePresence(ctx, stay, members, ActionCheckInUndone)
}

// CheckOut records that the guest has left. It frees their units for another guest, but no night for sale.
func (e *Editor) CheckOut(ctx context.Context, id StayID) (Stay, error) {
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	stay := members[0]
	if stay.CheckedOut != nil {
		return stay, nil
	}
	if err := stay.CheckCanLeave(e.today()); err != nil {
		return Stay{}, err
	}
	if err := e.checkNotANoShow(ctx, stay); err != nil {
		return Stay{}, err
	}
	stay.CheckedOut = new(e.now)
	return e.savePresence(ctx, stay, members, ActionCheckedOut)
}

// UndoCheckOut takes back a check-out. The guest loses any unit that another has been given since.
func (e *Editor) UndoCheckOut(ctx context.Context, id StayID) (Stay, error) {
	members, err := e.withMerged(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	stay := members[0]
	if stay.CheckedOut == nil {
		return stay, nil
	}
	taken, err := UnitsOfOthers(ctx, e.tx, stay, e.today())
	if err != nil {
		return Stay{}, err
	}
	stay.CheckedOut, stay.UnitNames = nil, namesNotIn(stay.UnitNames, taken)
	return e.savePresence(ctx, stay, members, ActionCheckOutUndone)
}
