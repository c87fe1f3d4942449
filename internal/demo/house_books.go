package demo

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	// bookedBack is how many days the books reach back, so that last month is always whole.
	bookedBack = 64
	// pricedSalesAhead is how far ahead the host has copied the sites' amounts.
	pricedSalesAhead = 35

	commission terms.Percent = 15
	advance    terms.Percent = 30
)

// inBooks edits the first homestay in one transaction, since one for each entry would slow the start.
func (s *story) inBooks(ctx context.Context, edit func(pgx.Tx, *master.Editor) error) error {
	house, host := s.firstHouse()
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, house, host.Actor())
		if err != nil {
			return err
		}
		return edit(tx, e)
	})
}

// enterPastStays copies in the notebook that the host kept before, the same each time.
func (s *story) enterPastStays(ctx context.Context) error {
	dice := rand.New(rand.NewPCG(1, 0))
	return s.inBooks(ctx, func(_ pgx.Tx, e *master.Editor) error {
		for _, r := range accounts[0].homestays[0].rooms {
			if len(r.contains) > 0 {
				continue
			}
			for _, dates := range s.pastDates(dice) {
				past := master.PastStay{Room: s.places[r.name].id, Dates: dates, Units: 1 + dice.IntN(max(1, r.units)), Source: master.Direct}
				past.Guest = s.nextGuest()
				if i := dice.IntN(len(r.on) + 1); i < len(r.on) {
					past.Source = r.on[i].ID
				}
				past.Total = new(r.rupees * 105 * terms.Money(dates.Len()*past.Units)) // In paise, with GST.
				stay, err := e.AddPast(ctx, past)
				if err != nil {
					return err
				}
				if err := s.takeMoney(ctx, e, stay); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *story) pastDates(dice *rand.Rand) (all []night.Range) {
	for to := -pastDays; to > -bookedBack; {
		from := to - 3 - dice.IntN(4)
		all, to = append(all, s.days(from, to)), from-dice.IntN(5)
	}
	return all
}

// catchUpBooks prices the sites' bookings, and records what has been paid since the notebook.
func (s *story) catchUpBooks(ctx context.Context) error {
	return s.inBooks(ctx, func(tx pgx.Tx, e *master.Editor) error {
		stays, err := master.Stays(ctx, tx, master.StayFilter{
			Scope: master.Scope{Property: e.Property().ID}, Kind: master.Booking, Dates: s.days(-pastDays, pricedSalesAhead),
		}, master.Page[master.Stay]{})
		if err != nil {
			return err
		}
		for _, stay := range stays {
			if stay, err = priceAsListed(ctx, tx, e, stay); err != nil {
				return err
			}
			if err := s.takeMoney(ctx, e, stay); err != nil {
				return err
			}
		}
		return nil
	})
}

func priceAsListed(ctx context.Context, tx pgx.Tx, e *master.Editor, stay master.Stay) (master.Stay, error) {
	if stay.Quote != nil {
		return stay, nil
	}
	listed, err := master.ListQuote(ctx, tx, e.Property(), stay)
	if err != nil {
		return stay, err
	}
	return e.Reprice(ctx, stay, master.Repricing{Pricing: master.Pricing{AgreedTotal: &listed.Total}})
}

// takeMoney records a site's payout, or all that a guest paid on arriving, or a direct guest's advance.
func (s *story) takeMoney(ctx context.Context, e *master.Editor, stay master.Stay) error {
	total := stay.Total()
	payment := master.NewPayment{Amount: total, Method: "cash", Date: stay.Dates.From}
	switch {
	case stay.Source != master.Direct:
		kept := commission.Of(total)
		return e.SetAmounts(ctx, stay.ID, master.Amounts{Payout: new(total - kept), Commission: &kept})
	case stay.Dates.From >= s.today:
		payment = master.NewPayment{
			Amount: advance.Of(total) / 100_00 * 100_00, Method: "upi", Date: s.today.Add(-pastDays),
			Reference: fmt.Sprintf("DEMO%08d", stay.Dates.From.Sub(s.today)),
		}
	}
	_, err := e.RecordPayment(ctx, stay.ID, payment)
	return err
}
