package channex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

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

// Account is a key, and the one of its properties that it has been seen to reach.
type Account struct {
	key, id  string
	property remoteProperty
}

// Reach checks a key with Channex and finds the property. With no id, the key
// must have exactly one.
func (s *Service) Reach(ctx context.Context, key, id string) (Account, error) {
	key = strings.TrimSpace(key)
	if key == "" || clean(key) != key {
		return Account{}, refusal.BadField("api_key", "channex.bad_key")
	}
	all, err := listAll[remoteProperty](ctx, client{s, key, channels.Urgent}, "GET /properties", nil)
	if err != nil {
		return Account{}, refusalOf(err)
	}
	var choices remotes
	for _, p := range all {
		if p.ID == id || id == "" && len(all) == 1 {
			p.Attributes.Title = clean(p.Attributes.Title)
			p.Attributes.Settings.StateLength = cmp.Or(p.Attributes.Settings.StateLength, defaultStateLength)
			return Account{key, p.ID, p.Attributes}, nil
		}
		choices = append(choices, Remote{p.ID, clean(p.Attributes.Title)})
	}
	if len(all) == 0 {
		return Account{}, refusal.BadField("api_key", "channex.no_property")
	}
	return Account{}, refusal.BadField("channex_property", "channex.choose_property", "Properties", len(all), "Choices", choices)
}

// Remote is one of a key's properties.
type Remote struct{ ID, Title string }

type remotes []Remote

func (all remotes) String() string {
	const shown = 20
	var names []string
	for _, r := range all[:min(len(all), shown)] {
		names = append(names, fmt.Sprintf("%s (%s)", r.ID, r.Title))
	}
	return strings.Join(names, ", ")
}

// Choices returns the key's properties, if err is [Service.Reach] asking for one of them.
func Choices(err error) []Remote {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return nil
	}
	choices, _ := refused.Message.Args["Choices"].(remotes)
	return choices
}

// refusalOf words an error for a person who is waiting on Channex.
func refusalOf(err error) error {
	failure, ok := errors.AsType[*channels.Failure](asFailure(err))
	switch {
	case ok && failure.Pause:
		return refusal.BadField("api_key", "verbatim", "Text", failure)
	case ok, errors.Is(err, channels.ErrOverBudget):
		return refusal.New(refusal.Unreachable, "channex.unreadable", "Cause", err)
	}
	return err
}

// RoomType is a room as Channex sells it.
type RoomType struct {
	ID    string
	Title string
	Count int
	Plans []RatePlan
}

// RatePlan holds a room type's prices and restrictions.
type RatePlan struct {
	ID       string
	Title    string
	Currency string
	Manual   bool // Only such a plan takes prices from us.

	occupancies []int
}

// Catalogue is what a connection's property offers at Channex just now.
type Catalogue struct {
	RoomTypes []RoomType

	account Account
}

// Catalogue reads the room types and rate plans that can be mapped.
func (s *Service) Catalogue(ctx context.Context, c channels.Connection) (Catalogue, error) {
	l, err := s.load(ctx, s.Pool, c)
	if err != nil {
		return Catalogue{}, err
	}
	var catalogue Catalogue
	if catalogue.account, err = s.Reach(ctx, l.client.key, l.remote); err != nil {
		return Catalogue{}, err
	}
	ofProperty := url.Values{"filter[property_id]": {l.remote}}
	types, err := listAll[struct {
		Title string `json:"title"`
		Count int    `json:"count_of_rooms"`
	}](ctx, l.client, "GET /room_types", ofProperty)
	if err != nil {
		return Catalogue{}, refusalOf(err)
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
		return Catalogue{}, refusalOf(err)
	}
	byType := map[string][]RatePlan{}
	for _, p := range plans {
		a := p.Attributes
		plan := RatePlan{ID: p.ID, Title: clean(a.Title), Currency: a.Currency, Manual: a.RateMode == "manual"}
		for _, option := range a.Options {
			if a.SellMode == "per_person" {
				plan.occupancies = append(plan.occupancies, option.Occupancy)
			}
		}
		byType[p.related("room_type")] = append(byType[p.related("room_type")], plan)
	}
	for _, t := range types {
		catalogue.RoomTypes = append(catalogue.RoomTypes, RoomType{t.ID, clean(t.Attributes.Title), t.Attributes.Count, byType[t.ID]})
	}
	return catalogue, nil
}
