package api

import (
	"context"
	"fmt"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// Lot is some nights of a room and their one seller.
type Lot struct {
	Room       string      `json:"room"`
	Nights     []rangeJSON `json:"nights"`
	Connection string      `json:"connection" doc:"A connection's id, or direct."`
	Site       string      `json:"site"`
	LastUnits  int         `json:"last_units,omitempty" doc:"It covers only this many last units, which push partners sell too. Other sites are closed once no more remain."`
}

func lotOf(l master.Lot) Lot {
	return Lot{l.Room.String(), rangesOf(l.Nights), sellerText(l.Seller), l.Seller.Site, l.LastUnits}
}

func sellerText(s master.Seller) string {
	if s.ID.IsZero() {
		return master.Direct
	}
	return s.ID.String()
}

type holdupJSON struct {
	Connection string        `json:"connection"`
	Site       string        `json:"site"`
	Step       channels.Step `json:"step" enum:"fetch,read,acknowledge,drain,task"`
	Nights     []rangeJSON   `json:"nights"`
	Due        time.Time     `json:"due,omitzero" doc:"When the step should be done, if that can be said."`
	Stuck      bool          `json:"stuck"`
	Message    string        `json:"message"`
}

var stepWords = map[channels.Step]string{
	channels.AwaitFetch:    "%s has not fetched the closure yet. Refreshing our calendar there saves the wait.",
	channels.AwaitRead:     "%s has fetched the closure. It is read once more, after time to apply it, for a last sale.",
	channels.AwaitAck:      "%s has not acknowledged the closure yet.",
	channels.AwaitBookings: "%s has acknowledged the closure. A last booking may still be on its way.",
	channels.AwaitTask:     "%s must be closed by hand, and its task ticked.",
}

type allotmentJSON struct {
	Lot

	ID         string       `json:"id"`
	State      string       `json:"state" enum:"open,handover,stuck,standby" doc:"On standby, nothing is to be handed over yet: the nights are taken, or more than the last units remain."`
	Open       []rangeJSON  `json:"open" doc:"Unsold nights that its seller may sell."`
	Pending    []rangeJSON  `json:"pending" doc:"Unsold nights that are on sale nowhere until the handover is done."`
	WaitingFor []holdupJSON `json:"waiting_for"`
	Forced     bool         `json:"forced" doc:"Some nights were opened without waiting."`
	Festival   string       `json:"festival,omitempty"`
	Created    time.Time    `json:"created"`
}

func (s *server) allotmentOf(h channels.Handover) allotmentJSON {
	out := allotmentJSON{
		Lot: lotOf(h.Lot), ID: h.ID.String(), State: string(h.Stage()), Open: rangesOf(h.Unsold.Minus(h.Waiting)), Pending: rangesOf(h.Pending),
		Forced: h.Forced, Festival: idText(h.Festival), Created: h.Created,
	}
	out.WaitingFor = each(h.Holdups, func(u channels.Holdup) holdupJSON {
		c := u.Connection
		return holdupJSON{c.ID.String(), c.Site, u.Step, rangesOf(u.Nights), u.Due, u.Stuck, fmt.Sprintf(stepWords[u.Step], s.siteName(c.Site))}
	})
	return out
}

// allotmentWords says what an allotment means for one of its nights.
func (s *server) allotmentWords(a master.Allotment, room string, n night.Night) string {
	seller := "allotted to " + s.siteName(a.Seller.Site)
	switch {
	case a.LastUnits > 0 && a.Waiting.Contains(n):
		return fmt.Sprintf("The last units of %s are kept back until the slow sites have stopped selling it.", room)
	case a.LastUnits > 0:
		return fmt.Sprintf("The last units of %s are closed to slow sites.", room)
	case a.Seller.ID.IsZero():
		seller = "kept for direct sale"
	}
	if a.Waiting.Contains(n) {
		return fmt.Sprintf("%s is %s, and is closed everywhere until the other sellers have stopped selling it.", room, seller)
	}
	return fmt.Sprintf("%s is %s, and is closed everywhere else.", room, seller)
}

// overrideWarnings tells whoever overrode allotments what that risks.
func (s *server) overrideWarnings(overridden []master.Allotment) []string {
	var warnings []string
	for _, a := range overridden {
		who := s.siteName(a.Seller.Site) + " had these nights to itself, and may sell them until it hears of this stay. Refresh our calendar there."
		if a.Seller.ID.IsZero() || a.Waiting.Equal(a.Nights) {
			who = "These nights were still being handed over, so a site may have sold them too."
		}
		if len(warnings) == 0 || warnings[len(warnings)-1] != who {
			warnings = append(warnings, who)
		}
	}
	return warnings
}

type allotmentChange struct {
	From       date    `json:"from"`
	To         date    `json:"to"`
	Connection *string `json:"connection" nullable:"true" minLength:"1" doc:"A connection that sells the room; direct; or null, to end the allotment."`
}

type allotmentsQuery[T any] struct {
	PathID[T]
	Paging

	From     date   `query:"from" doc:"With to: those that have a night in the range."`
	To       date   `query:"to"`
	Festival string `query:"festival"`
	Pending  bool   `query:"pending" doc:"Only those with a handover under way."`
}

func listAllotments[T any](ctx context.Context, s *server, who account.Token, in *allotmentsQuery[T], f master.AllotmentFilter) (list[allotmentJSON], error) {
	var err error
	if f.Dates, err = optionalRange(in.From, in.To); err != nil {
		return list[allotmentJSON]{}, err
	}
	f.Festival, f.Pending = idOf[master.Festival](in.Festival), in.Pending
	return paged(in.Paging, func(p master.Page[master.Allotment]) ([]channels.Handover, error) {
		return s.app.Allotments(ctx, who, f, p)
	},
		func(h channels.Handover) master.AllotmentID { return h.ID }, s.allotmentOf)
}

func (s *server) allotmentRoutes() {
	handle(s, operation{
		id: "allot", route: "PUT /v1/rooms/{id}/allotments", summary: "Put nights on sale through one seller alone",
		detail: "They close everywhere at once, and open for that seller when every other has stopped. 409 if a linked room is another's.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Room, allotmentChange]) (list[allotmentJSON], error) {
		b := in.Body
		if b.Connection == nil {
			return list[allotmentJSON]{Items: []allotmentJSON{}}, s.app.Unallot(ctx, who, in.id(), between(b.From, b.To))
		}
		var connection master.ConnectionID
		if *b.Connection != master.Direct {
			connection = idOf[master.Connection](*b.Connection)
		}
		allotments, err := s.app.Allot(ctx, who, in.id(), between(b.From, b.To), connection)
		return list[allotmentJSON]{Items: each(allotments, s.allotmentOf)}, err
	})
	handle(s, operation{id: "list-room-allotments", route: "GET /v1/rooms/{id}/allotments", summary: "List a room's allotments"},
		func(ctx context.Context, who account.Token, in *allotmentsQuery[master.Room]) (list[allotmentJSON], error) {
			return listAllotments(ctx, s, who, in, master.AllotmentFilter{Room: in.id()})
		})
	handle(s, operation{id: "list-allotments", route: "GET /v1/properties/{id}/allotments", summary: "List a property's allotments and their handovers"},
		func(ctx context.Context, who account.Token, in *allotmentsQuery[master.Property]) (list[allotmentJSON], error) {
			return listAllotments(ctx, s, who, in, master.AllotmentFilter{Scope: master.Scope{Property: in.id()}})
		})
	action(s, operation{id: "get-allotment", route: "GET /v1/allotments/{id}", summary: "Get an allotment"}, s.app.Allotment, s.allotmentOf)
	action(s, operation{
		id: "force-handover", route: "POST /v1/allotments/{id}/force", summary: "Open an allotment without waiting",
		detail: "The connections that it was waiting for may then sell the same nights.",
	}, s.app.ForceHandover, s.allotmentOf)
}
