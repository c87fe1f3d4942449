package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/master"
)

// Presence is exported because huma skips an embedded type that is not.
type Presence struct {
	CheckedIn  *time.Time `json:"checked_in,omitempty"`
	CheckedOut *time.Time `json:"checked_out,omitempty"`
	UnitNames  []string   `json:"unit_names,omitempty" doc:"Which of the room's identical units the guest was given."`
}

type deskGuestJSON struct {
	Presence

	ID       string `json:"id" doc:"The stay's."`
	Room     string `json:"room"`
	RoomName string `json:"room_name"`
	Units    int    `json:"units"`
	CheckIn  date   `json:"check_in"`
	CheckOut date   `json:"check_out"`
	Name     string `json:"name,omitempty"`
	Phone    string `json:"phone,omitempty"`
	Party    int    `json:"party,omitempty"`
	Unsure   bool   `json:"unsure,omitempty" doc:"Its site does not say whether it is a guest or a block."`
	App      string `json:"app,omitempty" doc:"The booking app that sold it."`
	Prepaid  bool   `json:"prepaid,omitempty" doc:"There is nothing to collect: the guest has paid that app, or was rescued and owes this house nothing."`
	Rescued  bool   `json:"rescued,omitempty" doc:"A rescue sent the guest, who does not pay this room's price."`
}

func deskGuestOf(g frontdesk.Guest) deskGuestJSON {
	return deskGuestJSON{
		Presence: Presence{g.CheckedIn, g.CheckedOut, g.UnitNames}, ID: g.Stay.String(), Room: g.Room.String(), RoomName: g.RoomName, Units: g.Units,
		CheckIn: dateOf(g.Dates.From), CheckOut: dateOf(g.Dates.To), Name: g.Name, Phone: g.Phone, Party: g.Size, Unsure: g.Unsure,
		App: g.App, Prepaid: g.Prepaid, Rescued: g.Rescued,
	}
}

type cleaningJSON struct {
	Room     string `json:"room" doc:"One that contains no other."`
	RoomName string `json:"room_name"`
	UnitName string `json:"unit_name,omitempty"`
	Units    int    `json:"units" doc:"More than 1 only for guests who were given no numbered unit."`
	Date     date   `json:"date" doc:"When it is left."`
	Arrival  bool   `json:"arrival" doc:"Somebody comes to it on the day of the list."`
	Cleaned  bool   `json:"cleaned"`
}

func cleaningOf(c frontdesk.Cleaning) cleaningJSON {
	return cleaningJSON{c.Room.String(), c.RoomName, c.UnitName, c.Units, dateOf(c.Vacated), c.Arrival, c.Done}
}

type deskDayJSON struct {
	Date       date            `json:"date"`
	Arrivals   []deskGuestJSON `json:"arrivals" doc:"Until 05:00, today's include last night's guests who have not been checked in."`
	Departures []deskGuestJSON `json:"departures"`
	Staying    []deskGuestJSON `json:"staying"`
	Cleaning   []cleaningJSON  `json:"cleaning" doc:"Those with an arrival come first. Today's include what is unticked from the last three days."`
}

type frontDeskJSON struct {
	Property string        `json:"property"`
	Name     string        `json:"name"`
	Days     []deskDayJSON `json:"days" doc:"From the property's today on."`
}

func frontDeskOf(b frontdesk.Board[frontdesk.Guest]) frontDeskJSON {
	return frontDeskJSON{b.Property.String(), b.Name, each(b.Days, func(d frontdesk.Day[frontdesk.Guest]) deskDayJSON {
		return deskDayJSON{
			dateOf(d.Date), each(d.Arrivals, deskGuestOf), each(d.Departures, deskGuestOf), each(d.Staying, deskGuestOf), each(d.Cleaning, cleaningOf),
		}
	})}
}

type frontDeskQuery struct {
	Paging

	Property string `query:"property"`
	Days     int    `query:"days" minimum:"1" maximum:"7" default:"1"`
}

type arrival struct {
	UnitNames []string `json:"unit_names,omitempty" doc:"By default the guest keeps theirs, and is given free ones, the clean first, as far as there are any."`
}

type checkInRequest struct {
	PathID[master.Stay]

	Body *arrival
}

type cleaningTick struct {
	UnitName string `json:"unit_name,omitempty"`
	Cleaned  bool   `json:"cleaned"`
}

type tickRequest struct {
	PathID[master.Room]

	Date date `path:"date"`
	Body cleaningTick
}

func (s *server) frontDeskRoutes() {
	handle(s, operation{id: "list-front-desks", route: "GET /v1/front-desk", summary: "List each property's arrivals, departures and cleaning", forStaff: true},
		func(ctx context.Context, who account.Token, in *frontDeskQuery) (list[frontDeskJSON], error) {
			return paged(in.Paging, func(p master.Page[master.Property]) ([]frontdesk.Board[frontdesk.Guest], error) {
				return s.app.FrontDesk(ctx, who, idOf[master.Property](in.Property), in.Days, p)
			}, func(b frontdesk.Board[frontdesk.Guest]) master.PropertyID { return b.Property }, frontDeskOf)
		})
	handle(s, operation{
		id: "check-in", route: "POST /v1/stays/{id}/check-in", summary: "Check a guest in, or change their numbered units", forStaff: true,
		detail: "From the day of arrival to that of departure. It rules that a site's entry of unknown kind is a guest.",
	}, func(ctx context.Context, who account.Token, in *checkInRequest) (deskGuestJSON, error) {
		var asked arrival
		set(&asked, in.Body)
		guest, err := s.app.CheckIn(ctx, who, in.id(), asked.UnitNames)
		return deskGuestOf(guest), err
	})
	action(s, operation{id: "undo-check-in", route: "DELETE /v1/stays/{id}/check-in", summary: "Undo a check-in", forStaff: true},
		s.app.UndoCheckIn, deskGuestOf)
	action(s, operation{
		id: "check-out", route: "POST /v1/stays/{id}/check-out", summary: "Check a guest out", forStaff: true,
		detail: "It puts the room on the cleaning list, and no night back on sale.",
	}, s.app.CheckOut, deskGuestOf)
	action(s, operation{id: "undo-check-out", route: "DELETE /v1/stays/{id}/check-out", summary: "Undo a check-out", forStaff: true},
		s.app.UndoCheckOut, deskGuestOf)
	handle(s, operation{
		id: "tick-cleaning", route: "PUT /v1/rooms/{id}/cleanings/{date}", summary: "Tick or untick a room as cleaned", forStaff: true,
		detail: "The room, date and unit_name are those of an item of the front desk's cleaning.",
	}, func(ctx context.Context, who account.Token, in *tickRequest) (cleaningJSON, error) {
		c, err := s.app.TickCleaning(ctx, who, frontdesk.Tick{Room: in.id(), UnitName: in.Body.UnitName, Vacated: in.Date.night(), Done: in.Body.Cleaned})
		return cleaningOf(c), err
	})
}
