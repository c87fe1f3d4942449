package pretend

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Sale is a guest of one listing.
type Sale struct {
	Number int
	Dates  night.Range
	Guest  master.Guest
}

// Sold returns the nights of the listing's own guests.
func (l *Listing) Sold() night.Set {
	var sold night.Set
	for _, s := range l.Sales {
		sold = sold.Union(night.SetOf(s.Dates))
	}
	return sold
}

// Closed returns the nights that the site would refuse to sell.
func (l *Listing) Closed() night.Set {
	if l.Site.Pushed() {
		return l.Told // Pushed counts allow for its own guests, and for several units.
	}
	return l.Told.Union(l.Sold())
}

// Order asks a listing for nights.
type Order struct {
	Listing int
	Dates   night.Range
	Guest   master.Guest
}

// Sell makes the sales at one moment, before any site can hear of another's. If
// a site has closed one of its nights, it makes none.
func (s *Sites) Sell(ctx context.Context, orders ...Order) error {
	bookings, err := s.record(orders)
	for _, b := range bookings {
		if failed := s.send(ctx, b); failed != nil {
			s.removeSale(b.sale)
			err = failed
		}
	}
	return err
}

// record returns what the partner must tell nightbook.
func (s *Sites) record(orders []Order) (bookings []booking, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range orders {
		l, err := s.listing(o.Listing)
		if err != nil {
			return nil, err
		}
		if closed := l.Closed().Within(o.Dates); !closed.Empty() {
			return nil, refusal.BadField("check_in", "demo.night_closed", "Site", l.Site.Name, "Date", closed.Bounds().From)
		}
	}
	for _, o := range orders {
		s.lastSale++
		l, sale := s.listings[o.Listing-1], Sale{s.lastSale, o.Dates, o.Guest}
		l.Sales = append(l.Sales, sale)
		if l.Site.Pushed() {
			bookings = append(bookings, confirmed(l.Room.ID, sale))
		}
	}
	return bookings, nil
}

// Cancel withdraws a sale. In a feed it just vanishes.
func (s *Sites) Cancel(ctx context.Context, sale int) error {
	switch site := s.removeSale(sale); {
	case site == nil:
		return refusal.Missing("sale")
	case site.Pushed():
		return s.send(ctx, cancelled(sale))
	}
	return nil
}

// removeSale returns the site that had the sale, if any did.
func (s *Sites) removeSale(number int) *Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.listings {
		if i := slices.IndexFunc(l.Sales, func(sale Sale) bool { return sale.Number == number }); i >= 0 {
			l.Sales = slices.Delete(l.Sales, i, i+1)
			return l.Site
		}
	}
	return nil
}
