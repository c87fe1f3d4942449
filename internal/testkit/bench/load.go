//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/testkit/rig"
)

// clients is how many requests are in flight when going flat out, for pgbench too.
const clients = 16

// each calls f on all the items, a few at a time.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	group.SetLimit(clients / 2)
	for _, item := range items {
		group.Go(func() error { return f(item) })
	}
	return group.Wait()
}

// line is one HTTP connection. It costs far less than [http.Client], which matters
// when the load shares its cores with what it measures.
type line struct {
	net.Conn

	reader *bufio.Reader
	body   bytes.Buffer
}

// ask sends a GET, or a POST if there are fields, and returns the body of a success.
func (l *line) ask(path, token string, fields rig.Fields) ([]byte, error) {
	request := "GET " + path + " HTTP/1.1\r\nHost: bench\r\n\r\n"
	if fields != nil {
		body, _ := json.Marshal(fields) // They are plain values.
		request = fmt.Sprintf("POST %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", path, token, len(body), body)
	}
	if _, err := l.Write([]byte(request)); err != nil {
		return nil, err
	}
	resp, err := http.ReadResponse(l.reader, nil)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	l.body.Reset()
	if _, err := l.body.ReadFrom(resp.Body); err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s %s", path, resp.Status, &l.body)
	}
	return l.body.Bytes(), nil
}

const forever = math.MaxInt

// flatOut calls op on every line, again and again for that long or that often, and returns how often.
func flatOut(ctx context.Context, address string, duration time.Duration, most int, op func(l *line, i int) error) (int, error) {
	var begun atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	deadline := time.Now().Add(duration)
	for range clients {
		group.Go(func() error {
			l, err := dial(ctx, address)
			if err != nil {
				return err
			}
			defer l.Close()
			for ctx.Err() == nil && time.Now().Before(deadline) {
				i := int(begun.Add(1) - 1)
				if i >= most {
					break
				}
				if err := op(l, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return min(int(begun.Load()), most), err
}

func dial(ctx context.Context, address string) (*line, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	return &line{Conn: conn, reader: bufio.NewReaderSize(conn, 16<<10)}, err
}

// atRate starts op that many times a second, whether or not earlier ones have ended,
// and returns the 99th percentile of the time from when each was due.
func atRate(ctx context.Context, rate int, duration time.Duration, op func(i int) error) (time.Duration, error) {
	took := make([]time.Duration, max(1, int(duration.Seconds()*float64(rate))))
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for i := 0; i < len(took) && ctx.Err() == nil; i++ {
		due := began.Add(time.Duration(i) * time.Second / time.Duration(rate))
		time.Sleep(time.Until(due))
		group.Go(func() error {
			err := op(i)
			took[i] = time.Since(due)
			return err
		})
	}
	err := group.Wait()
	slices.Sort(took)
	return took[int(math.Ceil(0.99*float64(len(took))))-1], err
}

// scatter maps successive numbers onto all of n places, far apart.
func scatter(i, n int) int { return i * 1_000_003 % n }

// pace is how fast some work went, and what each operation cost.
type pace struct {
	perSecond        float64
	daemon, database time.Duration
}

func (p pace) cost() time.Duration { return p.daemon + p.database }

// meter runs work, which returns how many operations it made.
func (in *installation) meter(d *rig.Daemon, work func() (int, error)) (pace, error) {
	postmaster, err := in.Postmaster()
	if err != nil {
		return pace{}, err
	}
	daemon, database, began := d.CPU(), postmaster.CPU(), time.Now()
	n, err := work()
	each := time.Duration(max(1, n))
	return pace{float64(n) / time.Since(began).Seconds(), (d.CPU() - daemon) / each, (postmaster.CPU() - database) / each}, err
}
