package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"nightbook/channels/manual"
	"nightbook/internal/app"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/postgres/scratch"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// pastDays is how long ago the homestays were set up.
const pastDays = 8

// story is what happened before the visitor came. It is played through the real
// daemon with the clock set back, so every history and timeline is the daemon's own.
type story struct {
	*Demo

	zone      *time.Location
	today     night.Night
	places    map[string]place // By the room's name.
	homestays int
	pastOffer app.Offer
}

type step func(context.Context) error

func (d *Demo) fill(ctx context.Context, db *scratch.Database) error {
	zone, err := master.LoadZone(timezone)
	if err != nil {
		return err
	}
	now, err := d.now(ctx)
	if err != nil {
		return err
	}
	s := &story{Demo: d, zone: zone, today: night.At(now, zone), places: map[string]place{}}
	scenes := []struct {
		ago   time.Duration
		steps []step
	}{
		{pastDays * 24 * time.Hour, []step{
			s.hireStaff, s.openHomestays, s.registerForGST, s.restrictCottage, s.bookFamily, s.enterPastStays, s.hireCleaner,
			s.block, s.connectByHand, s.Sites.Fetch, s.runJobs,
		}},
		{7 * 24 * time.Hour, []step{s.withStay(flooded, -6, -4, s.reportBurstPipe)}},
		{7*24*time.Hour - 18*time.Minute, []step{s.rehouse}},
		{48 * time.Hour, []step{s.withStay(numbered, -2, 0, s.checkIn), s.withStay(onHold, -2, 3, s.checkIn)}},
		{24 * time.Hour, []step{s.withStay(numbered, -1, 2, s.checkIn)}},
		{3 * time.Hour, []step{s.replaceLink, s.poll, s.catchUpBooks}},
		{70 * time.Minute, []step{s.withStay(numbered, 23, 26, s.cancel), s.Sites.Fetch}},
		// The sites fetch nothing for over an hour, as real ones do. Two rooms are sold twice meanwhile.
		{55 * time.Minute, []step{s.stay(maybeSoldTwice, stay{4, 6, nil, "Booked by the guest's brother."}), s.stay(soldTwice, stay{1, 4, airbnb, ""}), s.poll}},
		{20 * time.Minute, []step{s.stay(maybeSoldTwice, stay{5, 7, agoda, ""}), s.stay(underRepair, stay{20, 22, nil, ""}), s.hold, s.poll}},
		{3 * time.Minute, []step{s.stay(soldTwice, stay{1, 3, booking, ""}), s.poll}},
		{time.Minute, []step{s.confirmGuest}},
		{0, []step{s.withStay(numbered, -2, 0, s.checkOut), s.Sites.Fetch, s.poll, s.push, s.runJobs}},
	}
	return db.Travel(ctx, func() error {
		for _, scene := range scenes {
			if err := db.SetNow(ctx, now.Add(-scene.ago)); err != nil {
				return err
			}
			for _, play := range append(scene.steps, s.push) {
				if err := play(ctx); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// poll logs nothing, since the one link that fails is meant to.
func (s *story) poll(ctx context.Context) error {
	scheduler := s.Scheduler()
	scheduler.Log = slog.New(slog.DiscardHandler)
	_, err := scheduler.PollDue(ctx)
	return err
}

func (s *story) push(ctx context.Context) error { return s.Sender().PushDue(ctx) }

func (s *story) runJobs(ctx context.Context) error {
	return jobs.RunDue(ctx, s.Pool, s.Log, s.Jobs()...)
}

func (s *story) stay(room string, st stay) step {
	return func(ctx context.Context) error { return s.book(ctx, s.places[room], st) }
}

func (s *story) block(ctx context.Context) error {
	at := s.places[underRepair]
	_, err := s.App.Block(ctx, at.host, master.Claim{Room: at.id, Dates: s.days(9, 12), Units: 1, StayDetails: master.StayDetails{Note: "Roof repairs"}})
	return err
}

// connectByHand adds a site that takes no calendar link, and does the first tasks that it sets.
func (s *story) connectByHand(ctx context.Context) error {
	at := s.places[underRepair]
	if _, err := s.App.ConnectManual(ctx, at.host, at.id, "makemytrip", app.ConnectionSettings{}); err != nil {
		return err
	}
	tasks, err := s.App.Tasks(ctx, at.host, manual.Filter{}, master.Page[manual.Task]{})
	for _, task := range tasks {
		_, failed := s.App.Tick(ctx, at.host, task.ID)
		err = errors.Join(err, failed)
	}
	return err
}

func (s *story) hold(ctx context.Context) error {
	at := s.places[onHold]
	details := master.StayDetails{Guest: s.nextGuest(), Note: "Sending the advance by UPI."}
	until := s.today.Add(1).Start(s.zone).Add(18 * time.Hour)
	_, err := s.App.Hold(ctx, at.host, master.Claim{Room: at.id, Dates: s.days(11, 13), Units: 1, StayDetails: details, Until: &until})
	return err
}

// replaceLink leaves one connection failing, until a visitor pastes the new link.
func (s *story) replaceLink(context.Context) error {
	return s.Sites.ReplaceLink(s.places[brokenLink].listings[vrbo].Number)
}

// confirmGuest is the host looking up Booking.com's unlabelled entry, and finding a guest.
func (s *story) confirmGuest(ctx context.Context) error {
	at := s.places[soldTwice]
	stays, err := s.App.Stays(ctx, at.host, master.StayFilter{Room: at.id, Kind: master.Unknown, Dates: s.days(1, 3)}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	if len(stays) != 1 {
		return fmt.Errorf("%s has %d unlabelled stays tomorrow, where the story needs one", soldTwice, len(stays))
	}
	sales := s.Sites.Listings()[at.listings[booking].Number-1].Sales
	_, answerErr := s.App.AnswerStay(ctx, at.host, stays[0].ID, ground.IsGuest, night.Range{})
	_, err = s.App.UpdateStay(ctx, at.host, stays[0].ID, func(e *app.StayEdit) { e.Guest = sales[len(sales)-1].Guest })
	return errors.Join(answerErr, err)
}
