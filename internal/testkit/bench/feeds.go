//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"nightbook/internal/testkit/rig"
)

// measureFeeds tells apart a feed's first fetch in a minute, which is recorded, from a
// repeat. Left to chance, their mix would depend on the installation's size.
func (in *installation) measureFeeds(ctx context.Context) ([]result, error) {
	var p99 time.Duration
	var first, repeat pace
	serve := func(fetchedAt string, f func(*rig.Daemon) error) error {
		for _, statement := range []string{`UPDATE feeds SET fetch_times = '{}', fetched_at = ` + fetchedAt, `VACUUM feeds`} {
			if _, err := in.Pool.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return in.serve(ctx, defaultPoll, nil, f)
	}
	const longAgo, throughout = `nightbook_now() - interval '1h'`, `nightbook_now() + interval '1h'`
	baseline, err := around(ctx, in.selectBaseline, func() error {
		return serve(throughout, func(d *rig.Daemon) (err error) {
			repeat, err = in.fetchFlatOut(ctx, d, forever)
			return err
		})
	})
	err = errors.Join(err, serve(longAgo, func(d *rig.Daemon) (err error) {
		first, err = in.fetchFlatOut(ctx, d, min(len(in.feeds), referenceFeeds))
		return err
	}), serve(longAgo, func(d *rig.Daemon) (err error) {
		p99, err = atRate(ctx, 1000, in.For, func(i int) error { return in.fetch(ctx, d, i) })
		return err
	}))
	return []result{
		ratioResult("Feeds served, recording no fetch", repeat, 0.25, "`pgbench -S`", baseline),
		ratioResult("Feeds served, recording each fetch", first, 0.25, "`pgbench -S`", baseline),
		latencyResult("Feeds served at 1,000 a second, recording each fetch", p99, 20*time.Millisecond),
	}, err
}

func (in *installation) feedPath(i int) string { return in.feeds[scatter(i, len(in.feeds))].path() }

func (in *installation) fetchFlatOut(ctx context.Context, d *rig.Daemon, most int) (pace, error) {
	return in.meter(d, func() (int, error) {
		return flatOut(ctx, d.Address, in.For, most, func(l *line, i int) error { return checkFeed(l.ask(in.feedPath(i), "", nil)) })
	})
}

// fetch comes back when it is turned away, as it is told to, and that time counts.
func (in *installation) fetch(ctx context.Context, d *rig.Daemon, i int) error {
	for {
		reply, err := d.Do(ctx, http.MethodGet, in.feedPath(i), nil)
		if reply.Status != http.StatusServiceUnavailable {
			return checkFeed(reply.Body, err)
		}
		time.Sleep(time.Second)
	}
}

func checkFeed(body []byte, err error) error {
	if err != nil {
		return err
	}
	if bytes.Count(body, []byte("BEGIN:VEVENT")) < entries {
		return fmt.Errorf("a feed lacks entries:\n%s", body)
	}
	return nil
}
