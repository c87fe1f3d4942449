package master

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/master/night"
)

// NightsEdit changes some nights of a room. A nil field is left as it is.
type NightsEdit struct {
	Dates    night.Range
	Weekdays []time.Weekday // Empty means every day.
	Price    *Money
	Closed   *bool // Stops sale everywhere; stays already there are untouched.
	MinStay  *int  // For stays that begin on the night.
}

// EditNights applies an edit to the nights from today on, and returns them.
func (e *Editor) EditNights(ctx context.Context, room RoomID, edit NightsEdit) (night.Set, error) {
	if _, err := e.rooms.get(room); err != nil {
		return night.Set{}, err
	}
	changes, err := edit.describe()
	if err != nil {
		return night.Set{}, err
	}
	switch {
	case edit.Dates.Empty():
		return night.Set{}, BadField("to", "must be after from; the range leaves out its last date")
	case edit.Dates.To <= e.today():
		return night.Set{}, BadField("to", "those nights have passed; at the property it is %s", e.today())
	case edit.Dates.To > e.property.Open.To:
		return night.Set{}, BadField("to", "must be by %s; the calendar runs %d days ahead", e.property.Open.To, HorizonDays)
	}
	var chosen []night.Night
	for n := range night.SetOf(edit.Dates).From(e.today()).All() {
		if len(edit.Weekdays) == 0 || slices.Contains(edit.Weekdays, n.Weekday()) {
			chosen = append(chosen, n)
		}
	}
	nights := night.Collect(chosen...)
	e.queue(`
		UPDATE nights SET price = coalesce($3, price), closed = coalesce($4, closed), min_stay = coalesce($5, min_stay), version = $6
		WHERE room_id = $1 AND night = ANY($2)
			AND (price, closed, min_stay) <> (coalesce($3, price), coalesce($4, closed), coalesce($5, min_stay))`,
		room, chosen, edit.Price, edit.Closed, edit.MinStay, e.property.Version)
	e.record(Line{Action: "nights.edited", Room: room, Nights: nights, Detail: changes})
	if edit.Closed == nil {
		return nights, e.flush(ctx)
	}
	return nights, e.settle(ctx, change{rooms: []RoomID{room}, nights: nights}) // Guards depend on the flag.
}

// describe checks the new values and lists them for the history.
func (edit NightsEdit) describe() (string, error) {
	var changes []string
	if edit.Price != nil {
		if err := checkBetween("price", *edit.Price, 0, maxPrice); err != nil {
			return "", err
		}
		changes = append(changes, fmt.Sprintf("price=%d", *edit.Price))
	}
	if edit.MinStay != nil {
		if err := checkBetween("min_stay", *edit.MinStay, 1, HorizonDays); err != nil {
			return "", err
		}
		changes = append(changes, fmt.Sprintf("min_stay=%d", *edit.MinStay))
	}
	if edit.Closed != nil {
		changes = append(changes, fmt.Sprintf("closed=%t", *edit.Closed))
	}
	if len(changes) == 0 {
		return "", BadField("price", "give at least one of price, closed and min_stay")
	}
	return strings.Join(changes, " "), nil
}
