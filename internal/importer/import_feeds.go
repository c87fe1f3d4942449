package importer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/master"
	"nightbook/master/refusal"
)

func (m *propertyImport) importFeeds(ctx context.Context) error {
	if len(m.planned.Rooms) == 0 {
		return nil
	}
	routes, err := m.Drivers.HubRoutes(ctx, m.tx, m.property.ID)
	if err != nil {
		return err
	}
	all := channels.Filter{Scope: master.Scope{Property: m.property.ID}}
	before, err := m.Feeds.Listings(ctx, m.tx, all)
	if err != nil {
		return err
	}
	named := map[master.RoomID]string{}
	for _, r := range m.planned.Rooms {
		room, missing := m.roomNamed("room", r.Name)
		named[room.ID] = room.Name
		existing := slices.DeleteFunc(slices.Clone(before), func(l feed.Listing) bool { return l.Room != room.ID })
		for _, f := range r.Feeds {
			switch {
			case missing != nil && f.Place == r.Place: // The row has its problem already.
			case missing != nil:
				err = m.report.addProblem(f.Place, refusal.BadField("room", "import.depends_on_row", "Row", r.Row))
			case slices.ContainsFunc(existing, func(l feed.Listing) bool { return isListing(f, l) }):
				m.report.Feeds.Count(Known)
			default:
				err = m.row(ctx, f.Place, &m.report.Feeds, func(tx pgx.Tx, e *master.Editor) (Outcome, error) {
					if err := m.refuseNewLink(r, f, existing); err != nil {
						return 0, err
					}
					return Added, f.blameColumn(m.importFeed(ctx, tx, e, routes, room, f))
				})
			}
			if err != nil {
				return err
			}
		}
	}
	after, err := m.Feeds.Listings(ctx, m.tx, all)
	for _, l := range after {
		if name, ok := named[l.Room]; ok && l.Kind == feed.Kind {
			if m.dryRun && !slices.ContainsFunc(before, func(old feed.Listing) bool { return old.ID == l.ID }) {
				l.FeedURL = "" // It is about to be rolled back.
			}
			m.report.Links = append(m.report.Links, Link{Property: m.property.Name, Room: name, Site: l.Site, URL: l.FeedURL})
		}
	}
	return err
}

func isListing(f Feed, l feed.Listing) bool {
	if f.Identity == "" {
		return f.Site == l.Site
	}
	return f.Identity == l.Link.Identity()
}

// refuseNewLink refuses what is probably a listing's new link. As a second
// connection it would clash with the first on every stay.
func (m *propertyImport) refuseNewLink(r *Room, f Feed, existing []feed.Listing) error {
	for _, l := range existing {
		if l.Site == f.Site && f.Site != OtherSite && !slices.ContainsFunc(r.Feeds, func(f Feed) bool { return isListing(f, l) }) {
			return refusal.BadField(f.Field, "import.other_link", "Site", m.siteName(f.Site))
		}
	}
	return nil
}

func (m *propertyImport) importFeed(ctx context.Context, tx pgx.Tx, e *master.Editor, routes channels.HubRoutes, room master.Room, f Feed) error {
	if err := routes.RefuseSecond(room.ID, f.Site); err != nil {
		return err
	}
	c, connect := channels.Connection{Room: room.ID, Kind: feed.Kind, Site: f.Site}, m.Feeds.Connect
	if f.ByHand {
		c.Kind, connect = manual.Kind, m.Manual.Connect
	}
	_, err := connect(ctx, tx, e, c, f.Options)
	return err
}

func (s Service) siteName(id string) string {
	if site, known := s.Feeds.Sites.Get(id); known {
		return site.Name
	}
	return id
}
