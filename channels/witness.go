package channels

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// Witness returns what writes the connection's doings into the timelines of open cases.
func (c Connection) Witness(tx pgx.Tx) master.Witness {
	return master.Witness{Tx: tx, Seller: c.Seller(), Name: c.Name, Property: c.Property, Room: c.Room}
}

// witnessPush tells the open cases of a push of counts, which was acknowledged unless it has a failure.
func (l *pushLease) witnessPush(ctx context.Context, tx pgx.Tx, p *Push, answered time.Time, failure *Failure) error {
	if p.Stream != Counts {
		return nil
	}
	runs, err := l.runsSent(ctx, tx, p)
	if err != nil {
		return err
	}
	type byRoom = map[master.RoomID]night.Set
	report := master.PushReport{Sent: p.readAt, Answered: answered, Nights: byRoom{}, Closed: byRoom{}, Refused: byRoom{}}
	for _, run := range runs {
		report.Nights[run.Room] = report.Nights[run.Room].Union(night.SetOf(run.Dates))
		if run.Available == 0 {
			report.Closed[run.Room] = report.Closed[run.Room].Union(night.SetOf(run.Dates))
		}
	}
	for _, r := range p.refusals {
		report.Refused[r.room], report.Reason = report.Refused[r.room].Union(night.SetOf(r.dates)), r.reason
	}
	if failure != nil {
		report.Failed, report.Reason = true, failure.Reason
	}
	return l.connection.Witness(tx).Pushed(ctx, report)
}

// runsSent returns a push's runs, less those of the rooms that a hub is not told of.
func (l *pushLease) runsSent(ctx context.Context, tx pgx.Tx, p *Push) ([]Run, error) {
	hub, isHub := DriverAs[Hub](l.Drivers, l.connection.Kind)
	if !isHub {
		return p.Runs, nil
	}
	details, err := hub.Describe(ctx, tx, l.connection)
	return slices.DeleteFunc(slices.Clone(p.Runs), func(run Run) bool {
		return !slices.ContainsFunc(details.Rooms, func(m RoomMapping) bool { return m.Room == run.Room })
	}), err
}
