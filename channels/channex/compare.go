package channex

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/bojanz/currency"

	"nightbook/channels"
	"nightbook/master/night"
	"nightbook/master/terms"
)

type heldRestrictions struct {
	stayRules

	Rate           json.RawMessage `json:"rate"`
	MinStayArrival int             `json:"min_stay_arrival"`
	StopSell       bool            `json:"stop_sell"`
}

// Compare implements [channels.Pusher]. It allows for the property's price band
// and cut-offs, by which Channex rightly holds other values than it was sent.
func (s *Service) Compare(ctx context.Context, c channels.Connection, want channels.Snapshot) (channels.Drift, error) {
	l, err := s.load(ctx, s.Pool, c)
	if err != nil {
		return nil, err
	}
	// A booking that we have not seen is no drift.
	if err := s.takeIn(ctx, l); err != nil {
		return nil, err
	}
	l.client.priority = channels.Routine
	window := l.comparable(want.Today)
	query := url.Values{"filter[property_id]": {l.remote}, "filter[date][gte]": {window.From.String()}, "filter[date][lte]": {(window.To - 1).String()}}
	var counts struct {
		Data map[string]map[night.Night]int
	}
	if err := l.client.call(ctx, "GET /availability", query, nil, &counts); err != nil {
		return nil, err
	}
	query.Set("filter[restrictions]", "rate,min_stay_arrival,stop_sell,max_stay,closed_to_arrival,closed_to_departure")
	var rates struct {
		Data map[string]map[night.Night]heldRestrictions
	}
	if err := l.client.call(ctx, "GET /restrictions", query, nil, &rates); err != nil {
		return nil, err
	}
	agrees := map[channels.Stream]func(entry, night.Night) bool{
		channels.Counts: func(e entry, n night.Night) bool { return counts.Data[e.RoomType][n] == *e.Availability },
		channels.Rates: func(e entry, n night.Night) bool {
			held := rates.Data[e.RatePlan][n]
			rate, _ := minorUnits(held.Rate, want.Property.Currency)
			return held.StopSell == *e.StopSell && held.MinStayArrival == e.MinStayArrival && (e.stayRules == nil || held.stayRules == *e.stayRules) &&
				(e.run.Price == 0 || rate == l.inBand(e.run.Price, want.Property.Currency))
		},
	}
	drift := channels.Drift{}
	for stream, agree := range agrees {
		entries, err := l.entries(stream, want)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			for n := range e.run.Dates.Intersect(window).All() {
				if !agree(e, n) {
					drift.Add(stream, e.run.Room, night.Collect(n))
				}
			}
		}
	}
	return drift, nil
}

// comparable returns the nights that Channex does not close by itself.
func (l link) comparable(today night.Night) night.Range {
	settings, window := l.setup.Property.Settings, l.window(today, l.now)
	if settings.MaxDayAdvance > 0 {
		window.To = min(window.To, window.From.Add(settings.MaxDayAdvance))
	}
	if window.From = window.From.Add(settings.CutOffDays); settings.CutOffTime != "" {
		window.From++
	}
	return window
}

func (l link) inBand(price terms.Money, currencyCode string) terms.Money {
	if least, ok := minorUnits(l.setup.Property.Settings.MinPrice, currencyCode); ok {
		price = max(price, least)
	}
	if most, ok := minorUnits(l.setup.Property.Settings.MaxPrice, currencyCode); ok && most > 0 {
		price = min(price, most)
	}
	return price
}

// minorUnits reads an amount: a string in major units, or an integer in minor ones.
func minorUnits(raw json.RawMessage, currencyCode string) (terms.Money, bool) {
	var minor *terms.Money
	if json.Unmarshal(raw, &minor) == nil {
		if minor == nil {
			return 0, false
		}
		return *minor, true
	}
	amount, err := currency.NewAmount(strings.Trim(string(raw), `"`), currencyCode)
	if err != nil {
		return 0, false
	}
	n, err := amount.Int64()
	return terms.Money(n), err == nil
}
