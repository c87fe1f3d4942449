package api

import (
	"context"
	"strings"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
)

type roomMappingJSON struct {
	Room      string   `json:"room"`
	RoomType  string   `json:"room_type"`
	RatePlans []string `json:"rate_plans,omitempty" doc:"Each gets the room's price and restrictions. With none, only counts are sent."`
}

type mappingJSON struct {
	Rooms []roomMappingJSON `json:"rooms" minItems:"1"`
	Sites []string          `json:"sites" doc:"The sites that the hub carries these rooms to. Their feeds are retired."`
}

type hubJSON struct {
	Property string            `json:"property"`
	Rooms    []roomMappingJSON `json:"rooms"`
	Sites    []string          `json:"sites"`
	Webhook  bool              `json:"webhook" doc:"Whether the hub prompts us. Bookings are polled regardless."`
	Tasks    []string          `json:"tasks" doc:"The ids of the hub's latest tasks, newest first."`
}

func hubOf(d *app.Hub) *hubJSON {
	if d == nil {
		return nil
	}
	rooms := each(d.Rooms, func(r channels.RoomMapping) roomMappingJSON {
		return roomMappingJSON{r.Room.String(), r.RoomType, r.RatePlans}
	})
	return &hubJSON{d.Property, rooms, append([]string{}, d.Sites...), d.Webhook, d.Tasks}
}

type roomTypeJSON struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Count     int            `json:"count"`
	RatePlans []ratePlanJSON `json:"rate_plans"`
}

type ratePlanJSON struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Currency string `json:"currency"`
	Manual   bool   `json:"manual" doc:"Only such a plan can be mapped."`
}

func roomTypesOf(types []channels.RoomType) list[roomTypeJSON] {
	return list[roomTypeJSON]{Items: each(types, func(t channels.RoomType) roomTypeJSON {
		return roomTypeJSON{t.ID, t.Title, t.Count, each(t.Plans, func(p channels.RatePlan) ratePlanJSON {
			return ratePlanJSON{p.ID, p.Title, p.Currency, p.Manual}
		})}
	})}
}

func (s *server) hubRoutes() {
	s.addHubFields()
	action(s, operation{id: "list-room-types", route: "GET /v1/connections/{id}/room-types", summary: "List a hub's room types and rate plans"},
		s.app.HubRoomTypes, roomTypesOf)
	handle(s, operation{
		id: "put-mapping", route: "PUT /v1/connections/{id}/mapping", summary: "Map rooms to a hub's",
		detail: "Bookings are then taken in, and the whole calendar is sent.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Connection, mappingJSON]) (connectionJSON, error) {
		c, err := s.app.MapHub(ctx, who, in.id(), channels.Mapping{
			Sites: each(in.Body.Sites, strings.ToLower),
			Rooms: each(in.Body.Rooms, func(r roomMappingJSON) channels.RoomMapping {
				return channels.RoomMapping{Room: idOf[master.Room](r.Room), RoomType: r.RoomType, RatePlans: r.RatePlans}
			}),
		})
		return connectionOf(c), err
	})
}
