package demo

import (
	"context"
	"fmt"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/master"
)

// withStay acts on a room's stay of those days.
func (s *story) withStay(room string, from, to int, act func(context.Context, account.Token, master.StayID) error) step {
	return func(ctx context.Context) error {
		at, dates := s.places[room], s.days(from, to)
		stays, err := s.App.Stays(ctx, at.host, master.StayFilter{Room: at.id, Dates: dates}, master.Page[master.Stay]{})
		if err != nil {
			return err
		}
		for _, stay := range stays {
			if stay.Dates == dates {
				return act(ctx, at.host, stay.ID)
			}
		}
		return fmt.Errorf("%s has no stay on %s, where the story needs one", room, dates)
	}
}

func (s *story) checkIn(ctx context.Context, host account.Token, stay master.StayID) error {
	_, err := s.App.CheckIn(ctx, host, stay, nil)
	return err
}

// checkOut leaves a room to clean, and a tax invoice.
func (s *story) checkOut(ctx context.Context, host account.Token, stay master.StayID) error {
	if _, err := s.App.CheckOut(ctx, host, stay); err != nil {
		return err
	}
	_, err := s.App.IssueBill(ctx, host, stay, bill.Request{})
	return err
}

// cancel leaves the advance to be refunded.
func (s *story) cancel(ctx context.Context, host account.Token, stay master.StayID) error {
	_, err := s.App.Cancel(ctx, host, stay, master.Cancellation{By: master.ByGuest, Reason: "The school holidays have moved."})
	return err
}

func (s *story) hireCleaner(ctx context.Context) error {
	house, host := s.firstHouse()
	link, err := s.App.IssueCleanerLink(ctx, host, account.CleanerLink{Property: house, Name: "Basanti"})
	s.CleanerURL = link.URL
	return err
}
