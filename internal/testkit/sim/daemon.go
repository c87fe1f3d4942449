package sim

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"time"

	"nightbook/channels/feed"
	"nightbook/configs"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/daemon"
	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/master"
	"nightbook/reconcile"
)

var (
	defaults     = sync.OnceValue(settings.Defaults)
	siteProfiles = sync.OnceValues(func() (*ical.Sites, error) { return ical.ParseSites(configs.Sites) })
	// secretKey is shared, because a database accepts only the key that it first saw.
	secretKey = sync.OnceValue(secret.NewKey)
)

// realDaemon is the real nightbook, with its default settings.
type realDaemon struct {
	*app.App

	wiring   *daemon.Daemon
	db       *scratch.Database
	clock    time.Time
	property master.PropertyID
	version  int64 // The property's, when last looked at.
	cases    int   // How many were open then.
	alerts   int   // Likewise.
	busy     bool  // It has been called since then.
}

// moment identifies a state of the calendar. A site that fetches twice in the
// same one is given the same feed.
type moment struct {
	version int64
	halfDay halfDay
}

func (r *run) moment(ctx context.Context, rm *room) (moment, error) {
	if !r.inTown {
		return moment{r.daemon.version, r.halfDay()}, nil
	}
	// A town has too many feeds to compose them all for a change in another room,
	// or for a new day, which leaves the festival's nights as they were.
	if rm.stampedAt == r.daemon.version {
		return moment{version: rm.stamp}, nil
	}
	var parts []master.RoomID
	for _, part := range rm.parts {
		parts = append(parts, part.id)
	}
	rm.stampedAt = r.daemon.version
	err := r.daemon.db.Pool.QueryRow(ctx, `SELECT max(version) FROM nights WHERE room_id = ANY($1) AND night >= $2 AND night < $3`,
		parts, festivalNights.From, festivalNights.To).Scan(&rm.stamp)
	return moment{version: rm.stamp}, err
}

// wake sets the daemon's clock. Call it before calling the daemon.
func (r *run) wake(ctx context.Context) error {
	d := &r.daemon
	d.busy = true
	if err := r.recordSkippedPolls(ctx); err != nil {
		return err
	}
	if d.clock.Equal(r.now) {
		return nil
	}
	d.clock = r.now
	return d.db.SetNow(ctx, r.now)
}

// startDaemon does what a new host would: enters the house and connects its sites.
func (r *run) startDaemon(ctx context.Context, db *scratch.Database) error {
	sites, err := siteProfiles()
	if err != nil {
		return err
	}
	s := defaults()
	s.PublicURL, s.SecretKey, s.HostRate, s.PollEvery = "https://nightbook.invalid", secretKey(), 0, nominalInterval
	r.daemon.db = db
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})) // Planned faults would fill it with warnings.
	r.daemon.wiring, err = daemon.New(ctx, daemon.Config{
		Settings: s, Pool: db.Pool, Client: &http.Client{Transport: r}, Sites: sites, Log: log,
	})
	if err != nil {
		return err
	}
	r.daemon.App = r.daemon.wiring.App
	if err := r.enterHouse(ctx); err != nil {
		return err
	}
	if err := r.importFirst(ctx); err != nil {
		return err
	}
	for _, l := range r.listings {
		if err := r.connect(ctx, l); err != nil {
			return err
		}
	}
	if err := r.connectPartner(ctx); err != nil {
		return err
	}
	r.daily(0, r.job("roll-nights"))
	r.daily(noon, r.job("roll-nights"))
	return r.observe(ctx)
}

// houseName tells apart the houses in one database.
func (r *run) houseName() string { return fmt.Sprintf("House %s %d", r.Name, r.seed) }

func (r *run) enterHouse(ctx context.Context) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	p, err := r.daemon.CreateProperty(ctx, account.Admin, master.AccountID{}, master.PropertyDetails{Name: r.houseName(), Timezone: timezone, Currency: "INR"})
	if err != nil {
		return err
	}
	r.daemon.property = p.ID
	for _, rm := range r.rooms {
		details := master.RoomDetails{Name: rm.name, Price: 1, MinStay: 1, Sleeps: 2, Units: rm.units, Grade: 3, PreparationNights: r.gap}
		for _, part := range rm.parts {
			if part != rm {
				details.Contains = append(details.Contains, part.id)
			}
		}
		added, err := r.daemon.AddRoom(ctx, account.Admin, p.ID, details)
		if err != nil {
			return err
		}
		rm.id = added.ID
	}
	return nil
}

func (r *run) connect(ctx context.Context, l *listing) error {
	options := feed.Options{ImportURL: new(r.exportURL(l))}
	if !r.SkipsSetUp {
		options.Listing = reconcile.ListingOptions{WindowDays: new(l.limits.windowDays), NoticeDays: new(l.limits.noticeDays), LinksRooms: new(l.linksRooms)}
	}
	c, err := r.daemon.ConnectFeed(ctx, account.Admin, l.room.id, l.id, app.ConnectionSettings{Name: new(l.String()), Feed: options})
	if err != nil {
		return err
	}
	l.connection, l.feedURL = c.ID, c.Feed.FeedURL
	l.polls.jitter = rand.New(rand.NewPCG(r.rand.Uint64(), 0))
	r.every(r.upTo(l.readsEvery), l.readsEvery, func(ctx context.Context) error { return r.readUs(ctx, l) })
	if l.leftover != nil {
		r.every(r.upTo(l.readsEvery), l.readsEvery, offline(func() { r.readLeftover(l) }))
	}
	if err := r.poll(ctx, l); err != nil {
		return err
	}
	return r.answerSetUp(ctx, l)
}

// job returns an action that runs one of the daemon's periodic jobs.
func (r *run) job(name string) action {
	return func(ctx context.Context) error {
		if err := r.wake(ctx); err != nil {
			return err
		}
		for _, job := range r.daemon.wiring.Jobs() {
			if job.Name == name {
				return job.Run(ctx)
			}
		}
		return fmt.Errorf("the daemon has no job called %s", name)
	}
}
