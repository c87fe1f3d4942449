//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

const (
	soakStep   = 10 // Days.
	soakReport = 60 // Days.
)

// soakTables are those that would grow for ever. The last is kept on purpose.
var soakTables = []string{"nights", "history", "polls", "fetches", "idempotency_keys", "alerts", "stays"}

// soak moves one house's clock on, some days at a time, with trade at each step.
func (o options) soak(ctx context.Context, program, dir string) (err error) {
	in, err := open(ctx, o, program, dir, []int{2}, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.close()) }()
	d, err := in.Start(ctx, "--host-rate=0", "--api-rate=0")
	if err != nil {
		return err
	}
	defer d.End(syscall.SIGTERM)
	fmt.Printf("| Day | %s | MB without stays | MB in all |\n|%s\n", strings.Join(soakTables, " | "), strings.Repeat("---|", len(soakTables)+3))
	start := night.At(time.Now(), in.zone)
	for day := soakStep; day <= o.Soak; day += soakStep {
		if err := in.liveThrough(ctx, d, start.Add(day)); err != nil {
			return fmt.Errorf("day %d: %w", day, err)
		}
		if day%soakReport == 0 {
			if err := in.printSizes(ctx, day); err != nil {
				return err
			}
		}
	}
	return nil
}

// liveThrough makes one step: the sites sell, and each room gets a booking that is cancelled and a hold that lapses.
func (in *installation) liveThrough(ctx context.Context, d *rig.Daemon, today night.Night) error {
	in.sites.moveTo(today)
	if err := in.Skip(ctx, soakStep*24*time.Hour); err != nil {
		return err
	}
	err := in.Await(ctx, 5*time.Minute, `SELECT bool_and(succeeded_at > nightbook_now() - interval '1 day') FROM jobs`)
	if err != nil {
		return err
	}
	nights := night.Span(today.Add(entries*round+2*firstSale), 3)
	err = errors.Join(in.exchange(ctx, d), each(in.rooms(), func(room string) error {
		keyed := d.Client
		keyed.Key = room + today.String()
		booking, err := keyed.Post(ctx, "/v1/bookings", rig.Booking(room, nights))
		if err != nil {
			return err
		}
		if _, err := d.Post(ctx, "/v1/bookings/"+booking.ID+"/cancel", nil); err != nil {
			return err
		}
		_, err = d.Post(ctx, "/v1/rooms/"+room+"/holds", rig.Stay(nights))
		return err
	}))
	if err != nil {
		return err
	}
	_, err = in.Pool.Exec(ctx, `VACUUM`) // Autovacuum goes by the real clock.
	return err
}

func (in *installation) printSizes(ctx context.Context, day int) error {
	fmt.Printf("| %d |", day)
	for _, table := range soakTables {
		var count int
		if err := in.Pool.QueryRow(ctx, `SELECT count(*) FROM `+table).Scan(&count); err != nil {
			return err
		}
		fmt.Printf(" %d |", count)
	}
	var rest, all float64
	err := in.Pool.QueryRow(ctx, `
		SELECT sum(pg_total_relation_size(relid)) FILTER (WHERE relname <> 'stays') / 1e6, sum(pg_total_relation_size(relid)) / 1e6
		FROM pg_stat_user_tables`).Scan(&rest, &all)
	fmt.Printf(" %.2f | %.2f |\n", rest, all)
	return err
}
