package web

import (
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/internal/app"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
)

func (s *server) gridRoutes(r routes) {
	r.get("/properties/{property}/connections", s.connectionGrid)
}

func connectionPath(id master.ConnectionID) string { return "/connections/" + id.String() }

// gridView is a property's rooms against its sites.
type gridView struct {
	Property    master.Property
	Sites       []string
	Rows        []gridRow
	Pushers     []app.Connection // Partners and hubs, which serve the whole property.
	NewHubs     []channels.Hub   // Those that it is not connected to.
	Unreachable string
}

type gridRow struct {
	Room  master.Room
	Cells []gridCell
}

type gridCell struct {
	Site        string
	Connections []app.Connection
	Through     *app.Connection // The hub that carries the room to the site, if one does.
}

func (s *server) connectionGrid(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	rooms, err := v.rooms(p.ID)
	if err != nil {
		return err
	}
	all, err := v.connections(channels.Filter{})
	if err != nil {
		return err
	}
	view := gridView{Property: p, NewHubs: s.app.Hubs(), Unreachable: s.unreachable()}
	byRoom := map[master.RoomID][]app.Connection{}
	for _, c := range all {
		if c.Room.IsZero() {
			view.Pushers = append(view.Pushers, c)
			view.NewHubs = slices.DeleteFunc(view.NewHubs, func(hub channels.Hub) bool { return hub.Kind() == c.Kind })
		}
		byRoom[c.Room] = append(byRoom[c.Room], c)
	}
	view.Sites = sitesOf(all)
	for _, room := range rooms {
		row := gridRow{Room: room}
		for _, site := range view.Sites {
			cell := gridCell{Site: site}
			for _, c := range slices.Concat(byRoom[room.ID], view.Pushers) {
				if c.Feed != nil && c.Site == site {
					cell.Connections = append(cell.Connections, c)
				} else if c.Hub != nil && c.Hub.Carries(site, room.ID) {
					cell.Through = &c
				}
			}
			row.Cells = append(row.Cells, cell)
		}
		view.Rows = append(view.Rows, row)
	}
	return v.render("connections", view)
}

// connections lists those of the page's property.
func (v *visit) connections(f channels.Filter) ([]app.Connection, error) {
	f.Property = v.here.ID
	return v.server.app.Connections(v.ctx, v.who, f, master.Page[master.Connection]{})
}

// sitesOf returns the sites that rooms are connected to, in the order in which they first were.
func sitesOf(connections []app.Connection) (sites []string) {
	for _, c := range connections {
		if c.Feed != nil {
			sites = appendMissing(sites, c.Site)
		} else if c.Hub != nil {
			sites = appendMissing(sites, c.Hub.Sites...)
		}
	}
	return sites
}

func appendMissing(names []string, more ...string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// unreachable returns our public address if no site could reach it. The demo's sites are on this machine.
func (s *server) unreachable() string {
	if s.Demo != nil || outbound.LooksPublic(s.PublicURL) {
		return ""
	}
	return s.PublicURL
}

// siteID makes a site's id from its name, or returns the fallback if it has no Latin letters.
func siteID(name, fallback string) string {
	id := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.'
	}), "-")
	if channels.CheckSite(id) != nil {
		return fallback
	}
	return id
}
