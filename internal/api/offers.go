package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

type swapJSON struct {
	Stay string `json:"stay" doc:"A guest of the offered room who has not arrived."`
	To   string `json:"to" doc:"The room of the house that they move to."`
}

type optionJSON struct {
	Match

	Stay       string       `json:"stay" doc:"Who would move."`
	CheckIn    date         `json:"check_in"`
	CheckOut   date         `json:"check_out"`
	HostPhone  string       `json:"host_phone"`
	Difference *terms.Money `json:"price_difference,omitempty"`
	SameHouse  bool         `json:"same_house"`
	Partial    bool         `json:"clashing_nights_only"`
	Lesser     bool         `json:"lesser" doc:"It is of a lower grade."`
	AskHost    bool         `json:"ask_host" doc:"Only a restriction or an allotment bars it."`
	Allotted   bool         `json:"allotted" doc:"A site may be selling it, so an offer risks another double sale until that site hears."`
	Swap       *swapJSON    `json:"swap,omitempty"`

	ExtraCost    *terms.Money `json:"extra_cost,omitempty" doc:"What the move would cost. It is missing if the currencies differ, or the room has no price."`
	Recommended  bool         `json:"recommended" doc:"It is the best for its cost and distance together."`
	HostDeclined bool         `json:"host_declined" doc:"Its host has already turned down a guest for some of those nights."`
}

type optionsQuery struct {
	PathID[master.Case]

	Stay  string             `query:"stay" doc:"By default the advised one, while the clash lasts."`
	Order rescue.OptionOrder `query:"order" enum:"nearest,value" default:"nearest" doc:"Value weighs extra cost as well as distance, as the pages do."`
}

type declineQuery struct {
	PathID[rescue.Offer]

	ByHost  bool `query:"by_host" doc:"It is the receiving host who has said no, so the room is marked among the options."`
	ByGuest bool `query:"by_guest" doc:"It is the guest who has said no. With neither, the timeline says that you dropped the offer."`
}

type newOffer struct {
	Room       string    `json:"room"`
	Stay       string    `json:"stay,omitempty" doc:"By default the advised one."`
	Partial    bool      `json:"clashing_nights_only,omitempty"`
	HostAgreed bool      `json:"host_agreed,omitempty" doc:"The receiving host has waived the minimum stay or an allotment, or will find extra beds."`
	Swap       *swapJSON `json:"swap,omitempty" doc:"That guest moves now, and moves back if the offer is not taken up."`
}

// Place is an offer as its guest sees it.
type Place struct {
	ID           string            `json:"id"`
	State        rescue.OfferState `json:"state" enum:"open,accepted,declined,withdrawn,lapsed,undone"`
	Expires      time.Time         `json:"expires"`
	PropertyName string            `json:"property_name"`
	RoomName     string            `json:"room_name"`
	HostPhone    string            `json:"host_phone"`
	Map          string            `json:"map,omitempty"`
	CheckIn      date              `json:"check_in"`
	CheckOut     date              `json:"check_out"`
}

func placeOf(o rescue.Offer) Place {
	return Place{o.ID.String(), o.State, o.Deadline, o.PropertyName, o.RoomName, o.Phone, o.MapURL(), dateOf(o.Dates.From), dateOf(o.Dates.To)}
}

type offerJSON struct {
	Place

	Rescue    string      `json:"rescue,omitempty"`
	Stay      string      `json:"stay,omitempty"`
	Room      string      `json:"room"`
	Party     int         `json:"party,omitempty"`
	Total     terms.Money `json:"total"`
	Currency  string      `json:"currency"`
	Bed       rescue.Bed  `json:"bed,omitempty" enum:"safe,clashed,moved,refunded,cancelled" doc:"How the new stay stands, once accepted."`
	Booking   string      `json:"booking,omitempty" doc:"The new stay, once accepted."`
	Received  bool        `json:"received" doc:"It is your room that is offered, to another account's guest."`
	GuestURL  string      `json:"guest_url,omitempty" doc:"Send this to the guest. It shows both their offers, and records their answer."`
	DecidedBy string      `json:"decided_by,omitempty"`
	Decided   *time.Time  `json:"decided,omitempty"`
	Unchecked []string    `json:"unchecked,omitempty" doc:"On creation, the room's sites that could not be read just before."`
}

func offerOf(o app.Offer) offerJSON {
	out := offerJSON{
		Place: placeOf(o.Offer), Rescue: idText(o.Case), Stay: idText(o.Stay), Room: o.Room.String(), Party: o.Party, Total: o.Total,
		Currency: o.Currency, Received: o.Received, GuestURL: o.GuestURL, DecidedBy: o.DecidedBy, Decided: o.Decided, Unchecked: o.Unchecked,
	}
	if o.State == rescue.Accepted {
		out.Booking, out.Bed = o.Hold.String(), o.Bed
	}
	return out
}

// OutsidePlace is where a guest has been sent other than by an offer, as they see it.
type OutsidePlace struct {
	Place  string `json:"place"`
	Nights []date `json:"nights"`
}

func outsidePlaceOf(s rescue.OutsideStay) OutsidePlace {
	return OutsidePlace{s.Place, datesOf(s.Nights)}
}

type outsideJSON struct {
	OutsidePlace

	Stay     string `json:"stay"`
	GuestURL string `json:"guest_url,omitempty" doc:"Send this to the guest."`
}

func outsideOf(s app.OutsideStay) outsideJSON {
	return outsideJSON{outsidePlaceOf(s.OutsideStay), s.Stay.String(), s.GuestURL}
}

type guestRefundJSON struct {
	Nights   []date      `json:"nights"`
	Amount   terms.Money `json:"amount" doc:"Zero until it has been entered."`
	Currency string      `json:"currency"`
}

type guestViewJSON struct {
	Items     []Place          `json:"items"`
	Outside   []OutsidePlace   `json:"outside"`
	Refund    *guestRefundJSON `json:"refund,omitempty" doc:"What they get back in place of a bed."`
	Unsettled bool             `json:"unsettled" doc:"They may have to move again, and should call before they set out."`
	HelpPhone string           `json:"help_phone" doc:"Support's number, or else that of the property which they booked."`
}

func guestViewOf(g rescue.GuestView) guestViewJSON {
	out := guestViewJSON{
		Items: each(g.Offers, placeOf), Outside: each(g.Outside, outsidePlaceOf), Unsettled: g.Unsettled, HelpPhone: cmp.Or(g.SupportPhone, g.Home.Phone),
	}
	if !g.Refund.Nights.Empty() {
		out.Refund = &guestRefundJSON{datesOf(g.Refund.Nights), g.Refund.Amount, g.Home.Currency}
	}
	return out
}

// GuestLink is the token in a guest's link.
type GuestLink struct {
	Token string `path:"token"`
}

type guestAnswer struct {
	GuestLink

	Body struct {
		Offer  string `json:"offer"`
		Accept bool   `json:"accept"`
	}
}

func (s *server) offerRoutes() {
	handle(s, operation{id: "list-options", route: "GET /v1/rescues/{id}/options", summary: "List where a guest could go, the best first"}, s.listOptions)
	handle(s, operation{
		id: "create-offer", route: "POST /v1/rescues/{id}/offers", summary: "Hold a room for a guest", creates: true,
		detail: "409 if the room is gone. The receiving host is alerted, and can decline.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Case, newOffer]) (offerJSON, error) {
		b := in.Body
		p := rescue.Proposal{Stay: idOf[master.Stay](b.Stay), Room: master.Room{ID: idOf[master.Room](b.Room)}, Partial: b.Partial, HostAgreed: b.HostAgreed}
		if b.Swap != nil {
			p.Swap = &rescue.Swap{Stay: idOf[master.Stay](b.Swap.Stay), To: idOf[master.Room](b.Swap.To)}
		}
		o, err := s.app.MakeOffer(ctx, who, in.id(), p)
		return offerOf(o), err
	})
	handle(s, operation{id: "list-offers", route: "GET /v1/offers", summary: "List offers, made and received"},
		func(ctx context.Context, who account.Token, in *Paging) (list[offerJSON], error) {
			return paged(*in, func(p master.Page[rescue.Offer]) ([]app.Offer, error) {
				return s.app.Offers(ctx, who, master.CaseID{}, p)
			},
				func(o app.Offer) rescue.OfferID { return o.ID }, offerOf)
		})
	action(s, operation{id: "get-offer", route: "GET /v1/offers/{id}", summary: "Get an offer"}, s.app.Offer, offerOf)
	action(s, operation{id: "accept-offer", route: "POST /v1/offers/{id}/accept", summary: "Accept for the guest, and move them"}, s.app.AcceptOffer, offerOf)
	handle(s, operation{id: "decline-offer", route: "POST /v1/offers/{id}/decline", summary: "Decline an offer, and free its room"},
		func(ctx context.Context, who account.Token, in *declineQuery) (offerJSON, error) {
			decline := s.app.DeclineOffer
			switch {
			case in.ByHost:
				decline = s.app.DeclineOfferForHost
			case in.ByGuest:
				decline = s.app.DeclineOfferForGuest
			}
			o, err := decline(ctx, who, in.id())
			return offerOf(o), err
		})

	handle(s, operation{id: "get-guest-offers", route: "GET " + app.GuestPath + "{token}", summary: "Show a guest their offers"},
		func(ctx context.Context, _ account.Token, in *GuestLink) (guestViewJSON, error) {
			g, err := s.app.GuestView(ctx, in.Token)
			return guestViewOf(g), err
		})
	handle(s, operation{id: "answer-guest-offer", route: "POST " + app.GuestPath + "{token}", summary: "Record a guest's own answer"},
		func(ctx context.Context, _ account.Token, in *guestAnswer) (guestViewJSON, error) {
			g, err := s.app.GuestAnswers(ctx, in.Token, idOf[rescue.Offer](in.Body.Offer), in.Body.Accept)
			return guestViewOf(g), err
		})
}

func (s *server) listOptions(ctx context.Context, who account.Token, in *optionsQuery) (list[optionJSON], error) {
	stay, options, err := s.app.Options(ctx, who, in.id(), idOf[master.Stay](in.Stay), in.Order)
	return list[optionJSON]{Items: each(options, func(o rescue.Option) optionJSON {
		out := optionJSON{
			Match: matchOf(o.Match), Stay: stay.String(), CheckIn: dateOf(o.Dates.From), CheckOut: dateOf(o.Dates.To), HostPhone: o.Phone,
			Difference: o.Difference, SameHouse: o.SameHouse, Partial: o.Partial, Lesser: o.Lesser, AskHost: o.AskHost(), Allotted: o.Allotted,
			ExtraCost: o.ExtraCost(), Recommended: o.Recommended, HostDeclined: o.HostDeclined,
		}
		if o.Swap != nil {
			out.Swap = &swapJSON{o.Swap.Stay.String(), o.Swap.To.String()}
		}
		return out
	})}, err
}

// pageOrJSON gives a guest's browser the page, and any other caller the JSON.
func pageOrJSON(page, json http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Accept")
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			page.ServeHTTP(w, r)
		} else {
			json.ServeHTTP(w, r)
		}
	})
}
