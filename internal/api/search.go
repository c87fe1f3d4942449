package api

import (
	"context"
	"math"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

// coordinate is a query parameter for which zero and absent differ.
type coordinate struct {
	Value float64
	given bool
}

// Schema implements [huma.SchemaProvider].
func (coordinate) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeNumber} }

// Receiver implements [huma.ParamWrapper].
func (c *coordinate) Receiver() reflect.Value { return reflect.ValueOf(&c.Value).Elem() }

// OnParamSet implements [huma.ParamReactor].
func (c *coordinate) OnParamSet(given bool, _ any) { c.given = given }

func (c *coordinate) pointer() *float64 {
	if !c.given {
		return nil
	}
	return &c.Value
}

type searchQuery struct {
	Paging

	CheckIn   date        `query:"check_in" required:"true"`
	CheckOut  date        `query:"check_out" required:"true"`
	Guests    int         `query:"guests" default:"1"`
	Town      string      `query:"town" doc:"Whole words of its name, in any case and order."`
	Latitude  coordinate  `query:"latitude"`
	Longitude coordinate  `query:"longitude"`
	RadiusKM  float64     `query:"radius_km" default:"25"`
	MaxTotal  terms.Money `query:"max_total" minimum:"0"`
	Features  []string    `query:"features" doc:"All must be present."`

	IgnoreMinStay      bool `query:"ignore_min_stay" doc:"List too, last, the rooms that a minimum stay bars. Not for sellers."`
	IgnoreRestrictions bool `query:"ignore_restrictions" doc:"List too, last, the rooms that any restriction bars. Not for sellers."`
	OverrideAllotment  bool `query:"override_allotment" doc:"List too, last, the rooms that an allotment bars. Not for sellers."`
}

// Match is a room that a search found, on the wire.
type Match struct {
	Room         string       `json:"room"`
	RoomName     string       `json:"room_name"`
	Property     string       `json:"property"`
	PropertyName string       `json:"property_name"`
	Town         string       `json:"town"`
	Sleeps       int          `json:"sleeps"`
	Grade        int          `json:"grade"`
	Features     []string     `json:"features"`
	Total        terms.Money  `json:"total"`
	Currency     string       `json:"currency"`
	DistanceKM   *float64     `json:"distance_km,omitempty"`
	MinStay      int          `json:"min_stay" doc:"The fewest nights, for that check-in."`
	TooShort     bool         `json:"too_short,omitempty" doc:"Booking it needs ignore_min_stay."`
	Breaks       []terms.Rule `json:"breaks,omitempty" doc:"The restrictions that ignore_restrictions would waive: notice, closed_to_arrival, min_stay, max_stay, closed_to_departure, preparation_nights."`
	Allotted     bool         `json:"allotted,omitempty" doc:"Booking it needs override_allotment."`
}

func matchOf(m master.Match) Match {
	out := Match{
		Room: m.Room.ID.String(), RoomName: m.Room.Name, Property: m.Room.Property.String(), PropertyName: m.PropertyName, Town: m.Town,
		Sleeps: m.Room.Sleeps, Grade: m.Room.Grade, Features: m.Room.Features, Total: m.Total, Currency: m.Currency,
		MinStay: m.MinStay, TooShort: m.Broken.Has(terms.MinStayRule), Allotted: m.Allotted,
		Breaks: each(m.Broken, func(b terms.Breach) terms.Rule { return b.Rule }),
	}
	if m.DistanceKM != nil {
		out.DistanceKM = new(math.Round(*m.DistanceKM*100) / 100)
	}
	return out
}

func (s *server) searchRoutes() {
	handle(s, operation{id: "search", route: "GET /v1/search", summary: "Find rooms that can be booked", detail: "The nearest first, then the cheapest."},
		func(ctx context.Context, who account.Token, in *searchQuery) (list[Match], error) {
			offset, err := strconv.ParseUint("0"+in.Cursor, 10, 31)
			if err != nil {
				return list[Match]{}, errBadCursor
			}
			found, err := s.app.Search(ctx, who, master.Search{
				Dates: between(in.CheckIn, in.CheckOut), Guests: in.Guests, Town: in.Town, Latitude: in.Latitude.pointer(),
				Longitude: in.Longitude.pointer(), RadiusKM: in.RadiusKM, MaxTotal: in.MaxTotal, Features: in.Features,
				Offset: int(offset), Limit: in.Limit + 1, Waive: Waivers{in.IgnoreMinStay, in.IgnoreRestrictions}.waiver(), OverrideAllotment: in.OverrideAllotment,
			})
			var next string
			if len(found) > in.Limit {
				found, next = found[:in.Limit], strconv.Itoa(int(offset)+in.Limit)
			}
			return list[Match]{each(found, matchOf), next}, err
		})
}
