package rescue

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// Lodging is where the guest of an accepted offer sleeps on a run of its nights, however often they have been moved since.
type Lodging struct {
	Dates night.Range
	Place string
	// Offer gave them the bed, and may be another case's. It is zero at an outside place.
	Offer Offer
	// Unsettled says that another case is finding them somewhere else.
	Unsettled bool

	walk master.ID[walk] // That sent them on to it. Zero for the first offer's own bed.
}

// MovedOn reports whether it is not the bed that the guest first accepted.
func (l Lodging) MovedOn() bool { return !l.walk.IsZero() }

// onwardWalks are the walks that stand from an offer's stay, from the stays that those made, and so on, oldest first.
type onwardWalks []master.ID[walk]

// onwardNow is the [onwardWalks] of an offer o.
const onwardNow = `ARRAY(
	WITH RECURSIVE chain AS (
		SELECT id, offer_id FROM walks WHERE stay_id = o.hold_id AND NOT undone
		UNION SELECT k.id, k.offer_id FROM chain JOIN offers via ON via.id = chain.offer_id JOIN walks k ON k.stay_id = via.hold_id AND NOT k.undone)
	SELECT id FROM chain ORDER BY id)`

// Lodgings returns where the guest of an accepted offer is to sleep, in order of date. It leaves out
// the nights that have been refunded, and the places that the guest has left for another by that night.
func Lodgings(ctx context.Context, q master.Querier, o Offer, tonight night.Night) ([]Lodging, error) {
	var onward onwardWalks
	if err := q.QueryRow(ctx, `SELECT `+onwardNow+` FROM offers o WHERE id = $1`, o.ID).Scan(&onward); err != nil {
		return nil, err
	}
	all, err := onward.lodgings(ctx, q, o)
	if err != nil {
		return nil, err
	}
	for len(all) > 1 && all[0].Dates.To <= tonight {
		all = all[1:]
	}
	for i, l := range all {
		err := q.QueryRow(ctx, `
			SELECT EXISTS (SELECT FROM cases c WHERE c.property_id = $1 AND c.closed_at IS NULL AND NOT c.ended AND $2 = ANY(c.stays)
				AND (c.by_hand OR EXISTS (SELECT FROM offers WHERE case_id = c.id AND stay_id = $2 AND state = 'open')))`,
			l.Offer.Host, l.Offer.Hold).Scan(&all[i].Unsettled)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// lodgings follows the guest of an offer along the walks.
func (ids onwardWalks) lodgings(ctx context.Context, q master.Querier, o Offer) ([]Lodging, error) {
	rows, _ := q.Query(ctx, `SELECT `+walkColumns+` FROM walks WHERE id = ANY($1) ORDER BY id`, ids)
	walks, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (walk, error) { return scanWalk(row) })
	if err != nil {
		return nil, err
	}
	all := []Lodging{{Dates: o.Dates, Place: o.Place(), Offer: o}}
	for _, k := range walks {
		next := Lodging{Place: k.place, walk: k.id}
		if !k.offer.IsZero() {
			if next.Offer, err = GetOffer(ctx, q, k.offer, master.AccountID{}); err != nil {
				return nil, err
			}
			next.Place = next.Offer.Place()
		}
		all = afterWalk(all, k, next)
	}
	slices.SortFunc(all, func(a, b Lodging) int { return a.Dates.From.Sub(b.Dates.From) })
	return all, nil
}

// afterWalk gives a walk's nights to the lodging that it leads to, or to none if it is a refund.
func afterWalk(before []Lodging, k walk, next Lodging) (after []Lodging) {
	add := func(l Lodging, nights night.Set) {
		for _, run := range nights.Runs() {
			l.Dates = run
			after = append(after, l)
		}
	}
	for _, l := range before {
		if l.Offer.Hold != k.stay {
			after = append(after, l)
			continue
		}
		add(l, night.SetOf(l.Dates).Minus(k.nights))
		if !k.refund {
			add(next, k.nights.Within(l.Dates))
		}
	}
	return after
}
