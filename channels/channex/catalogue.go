package channex

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"

	"nightbook/channels"
	"nightbook/master/refusal"
)

const defaultStateLength = 500

// remoteProperty is what matters of a property at Channex.
type remoteProperty struct {
	Title    string `json:"title"`
	Currency string `json:"currency"`
	Timezone string `json:"timezone"`
	Settings struct {
		StateLength int    `json:"state_length"`
		MinStayType string `json:"min_stay_type"`
		// These make Channex hold other values than it was sent.
		MinPrice      json.RawMessage `json:"min_price"`
		MaxPrice      json.RawMessage `json:"max_price"`
		CutOffTime    string          `json:"cut_off_time"`
		CutOffDays    int             `json:"cut_off_days"`
		MaxDayAdvance int             `json:"max_day_advance"`
	} `json:"settings"`
}

// refusalOf words an error for a person who is waiting on Channex.
func refusalOf(err error) error {
	failure, ok := errors.AsType[*channels.Failure](asFailure(err))
	switch {
	case ok && failure.Pause:
		return refusal.BadField(credentialField, "verbatim", "Text", failure.Reason)
	case ok, errors.Is(err, channels.ErrOverBudget):
		return refusal.New(refusal.Unreachable, "channex.unreadable", "Cause", refusal.MessageOf(err))
	}
	return err
}

// catalogue is a [channels.Catalogue], with what pushes will need to know of the property and its plans.
type catalogue struct {
	service     *Service
	property    remoteProperty
	roomTypes   []channels.RoomType
	occupancies map[string][]int // By plan, for those sold per person.
}

// RoomTypes implements [channels.Catalogue].
func (cat catalogue) RoomTypes() []channels.RoomType { return cat.roomTypes }

// Catalogue implements [channels.Hub].
func (s *Service) Catalogue(ctx context.Context, c channels.Connection) (channels.Catalogue, error) {
	l, err := s.load(ctx, s.Pool, c)
	if err != nil {
		return nil, err
	}
	fresh, err := s.login(ctx, l.client.key, l.remote)
	if err != nil {
		return nil, err
	}
	ofProperty := url.Values{"filter[property_id]": {l.remote}}
	types, err := listAll[struct {
		Title string `json:"title"`
		Count int    `json:"count_of_rooms"`
	}](ctx, l.client, "GET /room_types", ofProperty)
	if err != nil {
		return nil, refusalOf(err)
	}
	plans, err := listAll[struct {
		Title    string `json:"title"`
		Currency string `json:"currency"`
		SellMode string `json:"sell_mode"`
		RateMode string `json:"rate_mode"`
		Options  []struct {
			Occupancy int `json:"occupancy"`
		} `json:"options"`
	}](ctx, l.client, "GET /rate_plans", ofProperty)
	if err != nil {
		return nil, refusalOf(err)
	}
	found := catalogue{service: s, property: fresh.property, occupancies: map[string][]int{}}
	byType := map[string][]channels.RatePlan{}
	for _, p := range plans {
		a, roomType := p.Attributes, p.related("room_type")
		byType[roomType] = append(byType[roomType], channels.RatePlan{ID: p.ID, Title: clean(a.Title), Currency: a.Currency, Manual: a.RateMode == "manual"})
		if a.SellMode != "per_person" {
			continue
		}
		for _, option := range a.Options {
			found.occupancies[p.ID] = append(found.occupancies[p.ID], option.Occupancy)
		}
	}
	for _, t := range types {
		found.roomTypes = append(found.roomTypes, channels.RoomType{ID: t.ID, Title: clean(t.Attributes.Title), Count: t.Attributes.Count, Plans: byType[t.ID]})
	}
	return found, nil
}
