package master

import (
	"context"
	"fmt"
	"slices"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// maxPricedNights keeps a total from overflowing. Only a site's entry can be longer.
const maxPricedNights = 2 * HorizonDays

// Pricing is what a caller says about a stay's total.
type Pricing struct {
	// AgreedTotal is what the guest pays, taxes included, in place of the list price.
	AgreedTotal *terms.Money
	// ShownTotal is what the caller was last shown. Any other that is worked out fails with a [*TotalChangedError].
	ShownTotal *terms.Money

	nightsBeside int // Those that the guest spends in other rooms.
}

// TotalChangedError says that a stay would cost another total than was shown.
type TotalChangedError struct {
	Quote terms.Quote
	// Waived is what [Editor.Waived] would have said of a change to a stay.
	Waived terms.Breaches
}

func (e *TotalChangedError) Error() string { return fmt.Sprint("the total is now ", e.Quote.Total) }

func (p Pricing) checkShown(q terms.Quote) error {
	if p.ShownTotal != nil && *p.ShownTotal != q.Total {
		return &TotalChangedError{Quote: q}
	}
	return nil
}

// price fixes a new stay's quote, from the rates of its nights and the room's tariff.
func (e *Editor) price(stay *Stay, rates terms.Rates, p Pricing) (err error) {
	tariff := e.Tariff(stay.Room).Beside(p.nightsBeside)
	if p.AgreedTotal != nil {
		stay.Quote, err = stay.agreedQuote(tariff, *p.AgreedTotal)
		return err
	}
	stay.Quote = new(tariff.Quote(rates.Prices(stay.Dates), stay.Party()))
	return p.checkShown(*stay.Quote)
}

func (s Stay) agreedQuote(tariff terms.Tariff, total terms.Money) (*terms.Quote, error) {
	nights := s.nightsToAgreeOn()
	if nights == 0 && total > 0 { // The guest left before reaching this room, so it can only be for the empty nights.
		nights = s.Dates.Len()
	}
	return s.agreedQuoteFor(nights, tariff, total)
}

// agreedQuoteFor is [Stay.agreedQuote] for a total that is known to be for so many nights.
func (s Stay) agreedQuoteFor(nights int, tariff terms.Tariff, total terms.Money) (*terms.Quote, error) {
	if err := checkBetween("total", total, 0, maxPrice); err != nil {
		return nil, err
	}
	return new(tariff.Agreed(total, nights, s.Party())), nil
}

// priceTogether applies to a group's new stays what was said about their one total.
func (e *Editor) priceTogether(ctx context.Context, stays []Stay, p Pricing) error {
	if p.AgreedTotal == nil {
		return p.checkShown(terms.Quote{Total: terms.Sum(totalsOf(stays))})
	}
	each, err := p.among(stays)
	if err != nil {
		return err
	}
	for i, stay := range stays {
		if err := e.requote(ctx, stay, &stays[i], Repricing{Pricing: each[stay.ID]}); err != nil {
			return err
		}
	}
	return e.flush(ctx)
}

// among divides an agreed total among several stays, by what each costs.
func (p Pricing) among(stays []Stay) (map[StayID]Pricing, error) {
	if p.AgreedTotal == nil {
		return nil, nil
	}
	if err := checkBetween("total", *p.AgreedTotal, 0, maxPrice); err != nil {
		return nil, err
	}
	each := map[StayID]Pricing{}
	for i, share := range p.AgreedTotal.Spread(totalsOf(stays)) {
		each[stays[i].ID] = Pricing{AgreedTotal: &share}
	}
	return each, nil
}

func totalsOf(stays []Stay) []terms.Money {
	totals := make([]terms.Money, len(stays))
	for i, s := range stays {
		totals[i] = s.Total()
	}
	return totals
}

// ListQuote returns what a stay would cost at the present prices and tariff, whether or not its
// nights could be had. The stay need not exist: only its rooms, dates and party are read.
func ListQuote(ctx context.Context, q Querier, p Property, stay Stay) (terms.Quote, error) {
	if stay.Dates.Empty() || stay.Dates.Len() > maxPricedNights {
		return terms.Quote{}, refusal.BadField("check_out", "search.wrong_length", "Most", HorizonDays)
	}
	if err := stay.Guest.checkParty(); err != nil {
		return terms.Quote{}, err
	}
	if err := checkBetween("units", stay.Units, 1, maxUnits); err != nil {
		return terms.Quote{}, err
	}
	room, err := GetRoom(ctx, q, stay.Room)
	if err != nil {
		return terms.Quote{}, err
	}
	if room.Property != p.ID {
		return terms.Quote{}, refusal.Missing("room")
	}
	prices, err := listPrices(ctx, q, stay)
	if err != nil {
		return terms.Quote{}, err
	}
	return p.Tariff(room).Quote(prices, stay.Party()), nil
}

// listPrices returns the present price of each of a stay's nights, in the room where it is slept.
func listPrices(ctx context.Context, q Querier, stay Stay) ([]terms.Money, error) {
	rooms := slices.Repeat([]RoomID{stay.Room}, stay.Dates.Len())
	for _, leg := range stay.EarlierLegs() {
		for n := range leg.Dates.All() {
			rooms[n.Sub(stay.Dates.From)] = leg.Room
		}
	}
	prices, err := collect(ctx, q, scanValue[terms.Money], `
		SELECT coalesce(n.price, r.price) FROM unnest($1::uuid[]) WITH ORDINALITY w (room_id, place)
		JOIN rooms r ON r.id = w.room_id LEFT JOIN nights n ON n.room_id = r.id AND n.night = $2::date + w.place::int - 1
		ORDER BY w.place`, rooms, stay.Dates.From)
	return prices, wrap(err, "read the prices of room", stay.Room)
}
