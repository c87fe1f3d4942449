package feed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// PreviewRequest is a link to try on a room.
type PreviewRequest struct {
	Room master.RoomID
	Site string
	// Replaces is the connection whose link it would replace, if any.
	Replaces       master.ConnectionID
	ImportURL      string
	EndIsLastNight bool
	// IgnoreBlocks and Listing are as in [Options].
	IgnoreBlocks *bool
	Listing      reconcile.ListingOptions
	// BeforeReplacing, if set, is what else giving that connection a link does first.
	BeforeReplacing func(context.Context, pgx.Tx, *master.Editor, channels.Connection) error
}

// Preview is what connecting a link would do.
type Preview struct {
	Site     string // As recognised from the feed.
	Entries  []ical.Entry
	Closes   night.Set // Nights on which the room would have less for sale.
	Releases night.Set // Nights that the replaced link held and this one lacks.
	Clashes  []PreviewClash
	Warnings []refusal.Message
}

// FromAnotherSite reports whether the feed was recognised as another site's than the one named.
func (p Preview) FromAnotherSite(sites *ical.Sites, site string) bool {
	_, known := sites.Get(site)
	return known && site != "other" && p.Site != site
}

// PreviewClash is a clash that connecting would open.
type PreviewClash struct {
	Nights    night.Set
	Certainty master.Certainty
	With      []master.StayID // The stays that are there already.
}

// Preview reads a link, connects it and applies its first poll, in a transaction that is then
// rolled back. A link that cannot be read is refused, with the cause.
func (s *Service) Preview(ctx context.Context, req PreviewRequest) (Preview, error) {
	room, err := master.GetRoom(ctx, s.Pool, req.Room)
	if err != nil {
		return Preview{}, err
	}
	feed, err := s.readForPreview(ctx, req, room)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Site: feed.Site, Entries: feed.Entries}
	for _, w := range feed.Warnings {
		p.Warnings = append(p.Warnings, w.Message())
	}
	if p.FromAnotherSite(s.Sites, req.Site) {
		said, _ := s.Sites.Get(req.Site)
		found, _ := s.Sites.Get(feed.Site)
		p.Warnings = append(p.Warnings, refusal.NewMessage("warning.other_site", "Found", found.Name, "Site", said.Name))
	}
	if len(feed.Entries) == 0 {
		p.Warnings = append(p.Warnings, refusal.NewMessage("warning.closes_nothing"))
	}
	tx, err := s.Pool.Begin(ctx)
	if err != nil {
		return p, err
	}
	defer tx.Rollback(ctx)
	if err := s.dryRun(ctx, tx, req, room, feed, &p); err != nil {
		return p, fmt.Errorf("preview a feed on room %s: %w", room.ID, err)
	}
	return p, nil
}

func (s *Service) readForPreview(ctx context.Context, req PreviewRequest, room master.Room) (ical.Feed, error) {
	link, err := ParseLink(req.ImportURL)
	if err != nil {
		return ical.Feed{}, err
	}
	if err := s.checkLink(ctx, s.Pool, link, room, req.Replaces); err != nil {
		return ical.Feed{}, err
	}
	property, err := master.GetProperty(ctx, s.Pool, room.Property)
	if err != nil {
		return ical.Feed{}, err
	}
	now, err := master.Now(ctx, s.Pool)
	if err != nil {
		return ical.Feed{}, err
	}
	err = s.waitForBudget(ctx, property.Account, link.host())
	if errors.Is(err, channels.ErrOverBudget) {
		return ical.Feed{}, refusal.New(refusal.Conflict, "feed_link.try_later", "Cause", refusal.MessageOf(err))
	}
	if err != nil {
		return ical.Feed{}, err
	}
	slot := largeFeedSlot{account: property.Account}
	defer slot.release()
	answer, failure := fetch(ctx, s.Client, link, validators{}, false, &slot)
	if failure != nil {
		return ical.Feed{}, unreadable(failure)
	}
	feed, err := ical.Read(answer.body, ical.Options{
		Zone: property.Zone, Window: Window(now, property.Zone), Sites: s.Sites, Site: req.Site, EndIsLastNight: req.EndIsLastNight,
	})
	if err != nil {
		return ical.Feed{}, unreadable(err)
	}
	return feed, nil
}

func unreadable(cause error) *refusal.Error {
	return refusal.BadField(linkField, "feed_link.unreadable", "Cause", refusal.MessageOf(cause))
}

// Unreadable reports whether a preview was refused only because the link did not
// answer with a calendar. Such a link can be connected all the same.
func Unreadable(refused *refusal.Error) bool {
	return refused != nil && refused.Message.Key == "feed_link.unreadable"
}

func (s *Service) dryRun(ctx context.Context, tx pgx.Tx, req PreviewRequest, room master.Room, feed ical.Feed, p *Preview) error {
	e, err := master.Lock(ctx, tx, room.Property, master.Daemon)
	if err != nil {
		return err
	}
	nights := Window(e.Now(), e.Property().Zone)
	before, err := readSnapshot(ctx, tx, room, nights)
	if err != nil {
		return err
	}
	c, err := s.connectForPreview(ctx, tx, e, req, *p)
	if err != nil {
		return err
	}
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	plan, _, err := s.decideAndApply(ctx, tx, e, c, st, reconcile.Poll{Feed: feed, Ticket: math.MaxInt64})
	if err != nil {
		return err
	}
	after, err := readSnapshot(ctx, tx, room, nights)
	if err != nil {
		return err
	}
	p.Releases = plan.Memory.Status(nights.From).Waiting
	p.compare(before, after)
	return nil
}

// connectForPreview makes or changes the connection, as agreeing to the preview would.
// A feed from another site than the one named is tried as that site's, which is what the host is offered.
func (s *Service) connectForPreview(ctx context.Context, tx pgx.Tx, e *master.Editor, req PreviewRequest, p Preview) (channels.Connection, error) {
	opts := Options{ImportURL: &req.ImportURL, EndIsLastNight: &req.EndIsLastNight, IgnoreBlocks: req.IgnoreBlocks, Listing: req.Listing}
	if !req.Replaces.IsZero() {
		c, err := channels.Get(ctx, tx, req.Replaces)
		if err != nil {
			return c, err
		}
		if req.BeforeReplacing != nil {
			if err := req.BeforeReplacing(ctx, tx, e, c); err != nil {
				return c, err
			}
		}
		return c, s.configure(ctx, tx, e, c, opts)
	}
	c := channels.Connection{Room: req.Room, Kind: Kind, Site: req.Site}
	if req.Site == "" || p.FromAnotherSite(s.Sites, req.Site) && p.Site != "other" {
		c.Site = p.Site
	}
	return s.Connect(ctx, tx, e, c, opts)
}

// snapshot is a room's calendar and its property's open cases.
type snapshot struct {
	view  *master.View
	cases []master.Case
}

func readSnapshot(ctx context.Context, tx pgx.Tx, room master.Room, nights night.Range) (snapshot, error) {
	view, err := master.ReadView(ctx, tx, room.Property, room.ID, night.SetOf(nights))
	if err != nil {
		return snapshot{}, err
	}
	cases, err := master.Cases(ctx, tx, master.CaseFilter{Scope: master.Scope{Property: room.Property}, Open: true}, master.Page[master.Case]{})
	return snapshot{view, cases}, err
}

func (p *Preview) compare(before, after snapshot) {
	var closes []night.Night
	was := before.view.Nights()
	for i, state := range after.view.Nights() {
		if state.Available < was[i].Available {
			closes = append(closes, state.Night)
		}
	}
	p.Closes = night.Collect(closes...)
	existed := map[master.StayID]bool{}
	for _, stay := range before.view.Stays() {
		existed[stay.ID] = true
	}
	for _, c := range after.cases {
		// A case that only has an entry in the place of its imported guest is no new clash.
		known := slices.ContainsFunc(before.cases, func(old master.Case) bool { return old.ID == c.ID && !old.Ended && len(old.Stays) >= len(c.Stays) })
		if !known && !c.Ended {
			with := slices.DeleteFunc(c.Stays, func(id master.StayID) bool { return !existed[id] })
			p.Clashes = append(p.Clashes, PreviewClash{c.Nights, c.Certainty, with})
		}
	}
}
