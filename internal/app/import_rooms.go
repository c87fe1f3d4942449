package app

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

func (m *mover) roomNamed(field, name string) (master.Room, error) {
	named := slices.DeleteFunc(slices.Clone(m.rooms), func(r master.Room) bool { return !importer.SameName(r.Name, name) })
	switch len(named) {
	case 0:
		return master.Room{}, refusal.New(refusal.NotFound, "import.unknown_room", "Property", m.property.Name, "Room", name).At(field)
	case 1:
		return named[0], nil
	}
	return master.Room{}, refusal.BadField(field, "import.ambiguous_name", "Name", name)
}

// importRooms adds each room after those that it contains.
func (m *mover) importRooms(ctx context.Context) error {
	for waiting := slices.Clone(m.house.Rooms); len(waiting) > 0; {
		next := max(0, slices.IndexFunc(waiting, func(outer *importer.Room) bool {
			return !slices.ContainsFunc(outer.Contains, func(name string) bool {
				return slices.ContainsFunc(waiting, func(r *importer.Room) bool { return importer.SameName(r.Name, name) })
			})
		}))
		r := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		err := m.row(ctx, r.Place, &m.report.Rooms, func(_ pgx.Tx, e *master.Editor) (importer.Outcome, error) { return m.importRoom(ctx, e, r) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) importRoom(ctx context.Context, e *master.Editor, r *importer.Room) (importer.Outcome, error) {
	room, err := m.roomNamed("room", r.Name)
	if err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return 0, err
	}
	d, err := r.Over(room.RoomDetails, m.property.Currency)
	if err != nil {
		return 0, err
	}
	var contains []master.RoomID
	for _, name := range r.Contains {
		inner, err := m.roomNamed("contains", name)
		if err != nil {
			return 0, err
		}
		contains = append(contains, inner.ID)
		d.Contains = contains
	}
	if !room.ID.IsZero() {
		if !reflect.DeepEqual(d, room.RoomDetails) {
			m.report.Note(r.Place, "", "import.note.differs", "Room", room.Name)
		}
		return importer.Known, nil
	}
	if room, err = e.AddRoom(ctx, d); err == nil {
		m.rooms = append(m.rooms, room)
	}
	return importer.Added, err
}

func (m *mover) importFeeds(ctx context.Context) error {
	all := channels.Filter{Scope: master.Scope{Property: m.property.ID}}
	before, err := m.feeds.Listings(ctx, m.tx, all)
	if err != nil {
		return err
	}
	named := map[master.RoomID]string{}
	for _, r := range m.house.Rooms {
		room, missing := m.roomNamed("room", r.Name)
		named[room.ID] = room.Name
		existing := slices.DeleteFunc(slices.Clone(before), func(l feed.Listing) bool { return l.Room != room.ID })
		for _, f := range r.Feeds {
			switch {
			case missing != nil && f.Place == r.Place: // The row has its problem already.
			case missing != nil:
				err = m.report.Refused(f.Place, refusal.BadField("room", "import.depends_on_row", "Row", r.Row))
			case slices.ContainsFunc(existing, func(l feed.Listing) bool { return isListing(f, l) }):
				m.report.Feeds.Count(importer.Known)
			default:
				err = m.row(ctx, f.Place, &m.report.Feeds, func(tx pgx.Tx, e *master.Editor) (importer.Outcome, error) {
					if err := m.refuseNewLink(r, f, existing); err != nil {
						return 0, err
					}
					return importer.Added, f.Blame(m.importFeed(ctx, tx, e, room, f))
				})
			}
			if err != nil {
				return err
			}
		}
	}
	after, err := m.feeds.Listings(ctx, m.tx, all)
	for _, l := range after {
		if name, ok := named[l.Room]; ok && l.Kind == feed.Kind {
			if m.dryRun && !slices.ContainsFunc(before, func(old feed.Listing) bool { return old.ID == l.ID }) {
				l.FeedURL = "" // It is about to be rolled back.
			}
			m.report.Links = append(m.report.Links, importer.Link{Property: m.property.Name, Room: name, Site: l.Site, URL: l.FeedURL})
		}
	}
	return err
}

func isListing(f importer.Feed, l feed.Listing) bool {
	if f.Identity == "" {
		return f.Site == l.Site
	}
	return f.Identity == l.Link.Identity()
}

// refuseNewLink refuses what is probably a listing's new link. As a second
// connection it would clash with the first on every stay.
func (m *mover) refuseNewLink(r *importer.Room, f importer.Feed, existing []feed.Listing) error {
	for _, l := range existing {
		if l.Site == f.Site && f.Site != importer.OtherSite && !slices.ContainsFunc(r.Feeds, func(f importer.Feed) bool { return isListing(f, l) }) {
			return refusal.BadField(f.Field, "import.other_link", "Site", m.siteName(f.Site))
		}
	}
	return nil
}

func (a *App) siteName(id string) string {
	if site, known := a.Sites().Get(id); known {
		return site.Name
	}
	return id
}

func (m *mover) importFeed(ctx context.Context, tx pgx.Tx, e *master.Editor, room master.Room, f importer.Feed) error {
	if err := m.refuseSecondRoute(ctx, tx, room.Property, room.ID, f.Site); err != nil {
		return err
	}
	c, connect := channels.Connection{Room: room.ID, Kind: feed.Kind, Site: f.Site}, m.feeds.Connect
	if f.ByHand {
		c.Kind, connect = manual.Kind, m.manual.Connect
	}
	_, err := connect(ctx, tx, e, c, f.Options)
	return err
}

func (m *mover) importNights(ctx context.Context) error {
	if len(m.house.Nights) == 0 {
		return nil
	}
	today := m.property.Today(m.now)
	special, err := master.NightOverrides(ctx, m.tx, m.property.ID, today)
	for i := 0; i < len(m.house.Nights) && err == nil; i++ {
		n := m.house.Nights[i]
		if !n.Dates.Empty() && n.Dates.To <= today {
			m.report.Nights.Count(importer.Skipped)
			continue
		}
		err = m.row(ctx, n.Place, &m.report.Nights, func(tx pgx.Tx, e *master.Editor) (importer.Outcome, error) {
			return m.importRun(ctx, tx, e, n, special)
		})
	}
	return err
}

func (m *mover) importRun(ctx context.Context, tx pgx.Tx, e *master.Editor, n importer.Nights, special []master.NightOverride) (importer.Outcome, error) {
	room, err := m.roomNamed("room", n.Room)
	if err != nil {
		return 0, err
	}
	values := master.NightValues{MinStay: n.MinStay, Units: n.Units, Closed: n.Closed}
	if price, err := n.Price.In(m.property.Currency); err != nil {
		return 0, err
	} else if n.Price.Given() {
		values.Price = &price
	}
	coming := night.Range{From: max(n.Dates.From, m.property.Today(m.now)), To: n.Dates.To}
	tag, err := tx.Exec(ctx, `INSERT INTO imported_rows (property_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		m.property.ID, m.box.Fingerprint(fmt.Append(nil, room.ID, n.Dates, values)))
	if err != nil || tag.RowsAffected() == 0 || slices.ContainsFunc(special, func(s master.NightOverride) bool {
		return s.Room == room.ID && s.Dates == coming && s.String() == values.String()
	}) {
		return importer.Known, err
	}
	var tooFew bool
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM nights WHERE room_id = $1 AND night >= $2 AND night < $3 AND booked + held > $4)`,
		room.ID, coming.From, coming.To, n.Units).Scan(&tooFew)
	if err != nil || tooFew {
		return 0, cmp.Or[error](err, refusal.BadField("units", "import.fewer_than_booked"))
	}
	_, err = e.EditNights(ctx, room.ID, master.NightsEdit{NightValues: values, Dates: n.Dates, ExtraUnits: true})
	return importer.Added, err
}
