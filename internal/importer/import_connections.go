package importer

import (
	"context"
	"slices"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/master"
)

// roomConnections are a property's connections that serve one room.
type roomConnections []feed.Listing

func (m *propertyImport) readListings(ctx context.Context) (roomConnections, error) {
	return m.Feeds.Listings(ctx, m.tx, channels.Filter{Scope: master.Scope{Property: m.property.ID}})
}

// of returns the listing whose feed a stay is from.
func (all roomConnections) of(s master.Stay) (feed.Listing, bool) {
	i := slices.IndexFunc(all, func(l feed.Listing) bool { return l.ID == s.Connection })
	if i < 0 || manual.Recorded(s) {
		return feed.Listing{}, false
	}
	return all[i], true
}

// ofSite returns a site's listings of a room that have a feed to read.
func (all roomConnections) ofSite(site string, room master.RoomID) roomConnections {
	return slices.DeleteFunc(slices.Clone(all), func(l feed.Listing) bool { return l.Site != site || l.Room != room || l.Health.NextPoll == nil })
}

// siteRoom is a room as one site sells it.
type siteRoom struct {
	site string
	room master.RoomID
}

// awaitConnection notes a site's stay that no connection holds, for [propertyImport.handToConnections].
func (m *propertyImport) awaitConnection(s master.Stay) {
	if s.Source != master.Direct && !m.isOver(s.Dates) {
		m.unconnected[siteRoom{s.Source, s.SoldRoom}] = true
	}
}

// handToConnections lets each site's connection take the stays that have been added for it. A
// hub or a partner takes its own by their codes, when it reports them.
func (m *propertyImport) handToConnections(ctx context.Context, e *master.Editor) error {
	if len(m.unconnected) == 0 {
		return nil
	}
	connections, err := channels.List(ctx, m.tx, channels.Filter{Scope: master.Scope{Property: m.property.ID}}, master.Page[master.Connection]{})
	if err != nil {
		return err
	}
	for _, c := range connections {
		switch {
		case !m.unconnected[siteRoom{c.Site, c.Room}]:
		case c.Kind == manual.Kind && c.Health.NextPoll == nil:
			err = manual.AdoptImported(ctx, e, c)
		case c.Health.LastSuccess != nil: // Otherwise its first poll looks for them.
			err = m.Feeds.Refresh(ctx, m.tx, e, c)
		}
		if err != nil {
			return err
		}
	}
	clear(m.unconnected)
	return nil
}
