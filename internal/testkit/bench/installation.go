//go:build linux

package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/feed"
	"nightbook/internal/infra/secret"
	"nightbook/internal/testkit/rig"
	"nightbook/master"
	"nightbook/master/night"
)

// A village is 7 properties with 19 rooms, and the reference installation is 200 of them.
var village = []int{1, 2, 2, 3, 3, 4, 4}

const referenceVillages, referenceFeeds = 200, 15_200

// installation is a loaded database with its sites.
type installation struct {
	*rig.Rig
	options

	sites      *sites
	zone       *time.Location
	feeds      []connection // Room by room.
	peakMemory int
}

type connection struct{ ID, Room, Site string }

// path is where our feed is served. The connection's id stands in for a secret.
func (c connection) path() string { return feed.PathPrefix + c.ID + ".ics" }

// open returns an installation that is some copies of houses with those many rooms.
// It is loaded unless dir has it already.
func open(ctx context.Context, o options, program, dir string, houses []int, copies int) (*installation, error) {
	r, err := rig.Open(ctx, program, dir)
	if err != nil {
		return nil, err
	}
	in := &installation{Rig: r, options: o}
	if err := in.load(ctx, houses, copies); err != nil {
		return nil, errors.Join(err, in.close())
	}
	return in, nil
}

func (in *installation) close() error {
	if in.sites != nil {
		in.sites.close()
	}
	return in.Close()
}

func (in *installation) load(ctx context.Context, houses []int, copies int) error {
	var zone string
	var origin night.Night
	err := in.Pool.QueryRow(ctx, `SELECT timezone, (SELECT min(check_in) FROM stays WHERE property_id = p.id) FROM properties p ORDER BY id LIMIT 1`).
		Scan(&zone, &origin)
	fresh := errors.Is(err, pgx.ErrNoRows)
	if fresh {
		zone, origin = rig.Midday().String(), night.At(time.Now(), rig.Midday()).Add(firstSale)
	} else if err != nil {
		return err
	}
	if in.zone, err = master.LoadZone(zone); err != nil {
		return err
	}
	in.sites = startSites(origin, in.SiteDelay)
	if fresh {
		if err := in.found(ctx, houses); err != nil {
			return err
		}
		if err := multiply(ctx, in.Pool, copies); err != nil {
			return err
		}
	}
	if in.feeds, err = in.link(ctx, `true`); err != nil {
		return err
	}
	if _, err := in.Pool.Exec(ctx, `VACUUM ANALYZE`); err != nil {
		return err
	}
	return in.Harden(ctx)
}

// found makes the first houses through the API, and lets them live some hours, so that
// they are in the state that real ones would be in.
func (in *installation) found(ctx context.Context, houses []int) error {
	const steps, step = 3, 2 * time.Hour
	if err := in.Skip(ctx, -steps*step); err != nil {
		return err
	}
	d, err := in.Start(ctx, "--host-rate=0", "--api-rate=0")
	if err != nil {
		return err
	}
	defer d.End(syscall.SIGTERM)
	if err := in.addHouses(ctx, d, houses); err != nil {
		return err
	}
	if in.feeds, err = in.link(ctx, `true`); err != nil {
		return err
	}
	for range steps {
		if err := errors.Join(in.exchange(ctx, d), in.Skip(ctx, step)); err != nil {
			return err
		}
	}
	if err := errors.Join(in.exchange(ctx, d), in.exchange(ctx, d)); err != nil {
		return err
	}
	return in.Await(ctx, time.Minute, `
		SELECT NOT EXISTS (TABLE exposures) AND bool_and(paced = p.version) FROM properties p JOIN sale_cursors ON property_id = p.id`)
}

// exchange has every feed read, and then every one of ours fetched.
func (in *installation) exchange(ctx context.Context, d *rig.Daemon) error {
	return errors.Join(
		each(in.feeds, func(c connection) error {
			_, err := d.Post(ctx, "/v1/connections/"+c.ID+"/sync", nil)
			return err
		}),
		each(in.feeds, func(c connection) error {
			_, err := d.Get(ctx, c.path())
			return err
		}))
}

// addHouses makes properties with those many rooms, whose connections have no link yet.
func (in *installation) addHouses(ctx context.Context, d *rig.Daemon, houses []int) error {
	return each(houses, func(rooms int) error {
		house, err := d.AddHouse(ctx, in.zone, rooms, 1)
		if err != nil {
			return err
		}
		for _, room := range house.Rooms {
			for _, l := range siteLabels {
				if _, err := d.Post(ctx, "/v1/connections", rig.Fields{"kind": "ical", "room": room, "site": l.site}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// link points the connections that meet a condition at this run's sites. None is due yet.
func (in *installation) link(ctx context.Context, condition string) ([]connection, error) {
	rows, _ := in.Pool.Query(ctx, `SELECT id::text, room_id::text, site FROM connections WHERE `+condition+` ORDER BY room_id, id`)
	feeds, err := pgx.CollectRows(rows, pgx.RowToStructByPos[connection])
	if err != nil {
		return nil, err
	}
	var ids, hosts []string
	var links, tokens, hashes [][]byte
	for _, c := range feeds {
		server := in.sites.servers[c.Site]
		ids, hosts, links = append(ids, c.ID), append(hosts, server.Listener.Addr().String()), append(links, in.Box.Seal([]byte(server.URL+"/"+c.ID)))
		tokens, hashes = append(tokens, in.Box.Seal([]byte(c.ID))), append(hashes, secret.HashToken(c.ID))
	}
	_, err = in.Pool.Exec(ctx, `
		WITH l (id, host, link, token, hash) AS (SELECT * FROM unnest($1::text[]::uuid[], $2::text[], $3::bytea[], $4::bytea[], $5::bytea[])),
			due AS (UPDATE connections c SET remote_host = l.host, poll_at = nightbook_now() + '1h' FROM l WHERE c.id = l.id)
		UPDATE feeds SET (import_url, import_fingerprint, token, token_hash) = (l.link, l.hash, l.token, l.hash) FROM l WHERE connection_id = l.id`,
		ids, hosts, links, tokens, hashes)
	return feeds, err
}

// serve runs f beside a daemon whose polls are spread as if it had long been running.
func (in *installation) serve(ctx context.Context, pollEvery time.Duration, flags []string, f func(*rig.Daemon) error) error {
	for _, statement := range []string{
		`UPDATE connections SET poll_at = nightbook_now() + random() * interval '` + pollEvery.String() + `'`, `VACUUM connections`, `CHECKPOINT`,
	} {
		if _, err := in.Pool.Exec(ctx, statement); err != nil {
			return err
		}
	}
	d, err := in.Start(ctx, append(flags, "--poll-every="+pollEvery.String())...)
	if err != nil {
		return err
	}
	defer d.End(syscall.SIGTERM)
	// The jobs that fell due while no daemon ran are not part of a steady state.
	if err := in.Await(ctx, 10*time.Minute, `SELECT count(*) = 0 FROM jobs WHERE due_at < nightbook_now() - interval '3s'`); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	err = f(d)
	in.peakMemory = max(in.peakMemory, d.PeakMemory())
	return err
}

// freeNights returns the first night from which no room has a stay.
func (in *installation) freeNights(ctx context.Context) (first night.Night, err error) {
	err = in.Pool.QueryRow(ctx, `SELECT max(check_out) + 2 FROM stays WHERE room_id = ANY($1::text[]::uuid[])`, in.rooms()).Scan(&first)
	return first, err
}

func (in *installation) rooms() (rooms []string) {
	for i := 0; i < len(in.feeds); i += len(siteLabels) {
		rooms = append(rooms, in.feeds[i].Room)
	}
	return rooms
}
