package manual

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// refPrefix tells a recorded booking from the stays of a feed.
const refPrefix = "recorded:"

// Booking is a sale on a manual site, as the host types it in.
type Booking struct {
	master.StayDetails

	Dates night.Range
	Units int
	Code  string // The site's reservation code, if the host has it.
}

// Recorded reports whether a stay was typed in for a manual site. The host changes
// and cancels such a stay here, since the site will never tell us.
func Recorded(stay master.Stay) bool { return strings.HasPrefix(stay.SellerRef, refPrefix) }

// Record enters a booking that the site has sold. Like any site's sale it is never
// refused for want of a bed: it opens a case.
func Record(ctx context.Context, e *master.Editor, c channels.Connection, b Booking) (master.Stay, error) {
	if c.Health.NextPoll != nil {
		return master.Stay{}, refusal.New(refusal.Conflict, "manual.has_feed")
	}
	if err := cmp.Or(checkUnits(e, c.Room, b.Units), checkDates(e, b.Dates), master.CheckLine("code", b.Code)); err != nil {
		return master.Stay{}, err
	}
	code := strings.TrimSpace(b.Code)
	ref := refPrefix + cmp.Or(strings.ToUpper(code), master.NewID[Booking]().String())
	existing, err := e.SoldStay(ctx, c.ID, ref)
	if err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return existing, err
	}
	if existing.Live() {
		refused := refusal.New(refusal.Conflict, "manual.already_recorded").At("code")
		refused.Stays = []uuid.UUID{uuid.UUID(existing.ID)}
		return existing, refused
	}
	stay, err := sell(ctx, e, c.Seller(), master.Sale{Ref: ref, Room: c.Room, Dates: b.Dates, Units: b.Units, Guest: &b.Guest, Code: code})
	if err != nil {
		return stay, err
	}
	return e.SetDetails(ctx, stay.ID, b.StayDetails)
}

// Amend gives a recorded booking the dates and the units that the site now has for it.
func Amend(ctx context.Context, e *master.Editor, stay master.Stay, dates night.Range, units int) (master.Stay, error) {
	if !stay.Live() {
		return stay, refusal.New(refusal.Conflict, "stay.not_confirmed", "State", stay.State)
	}
	if err := checkDates(e, dates); err != nil {
		return stay, err
	}
	if units > stay.Units {
		if err := checkUnits(e, stay.Room, units); err != nil {
			return stay, err
		}
	}
	return sell(ctx, e, sellerOf(stay), master.Sale{Ref: stay.SellerRef, Room: stay.SoldRoom, Dates: dates, Units: units, Code: stay.Code})
}

// Cancel ends a recorded booking. Cancelling twice changes nothing.
func Cancel(ctx context.Context, e *master.Editor, stay master.Stay) (master.Stay, error) {
	if err := e.Withdraw(ctx, sellerOf(stay), stay.SellerRef); err != nil {
		return stay, err
	}
	return e.Stay(ctx, stay.ID)
}

// Disown lets go of a connection's recorded bookings, before it is given a link.
// Its feed then adopts those that it lists, in place of counting them twice.
func Disown(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	stays, err := master.Stays(ctx, tx, master.StayFilter{
		Scope: master.Scope{Property: c.Property}, Connection: c.ID, States: []master.State{master.Confirmed}, Merged: true,
		Dates: night.Range{From: e.Property().Tonight(e.Now()), To: e.Property().Open.To},
	}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	detail := refusal.NewMessage("history_detail.site_linked")
	return e.DetachStays(ctx, slices.DeleteFunc(stays, func(stay master.Stay) bool { return !Recorded(stay) }), detail)
}

// AdoptImported makes the imported bookings of a connection's site recorded ones, unless it has a feed to find them in.
func AdoptImported(ctx context.Context, e *master.Editor, c channels.Connection) error {
	if c.Health.NextPoll != nil {
		return nil
	}
	return e.AdoptImported(ctx, c.Seller(), c.Room, func(s master.Stay) []string {
		return []string{refPrefix + cmp.Or(strings.ToUpper(s.Code), s.ID.String()), refPrefix + s.ID.String()}
	})
}

func sell(ctx context.Context, e *master.Editor, seller master.Seller, sale master.Sale) (master.Stay, error) {
	sale.Kind, sale.Whole = master.Booking, true
	if err := e.RecordSales(ctx, seller, []master.Sale{sale}, nil); err != nil {
		return master.Stay{}, err
	}
	return e.SoldStay(ctx, seller.ID, sale.Ref)
}

func sellerOf(stay master.Stay) master.Seller {
	return master.Seller{ID: stay.Connection, Site: stay.Source}
}

func checkUnits(e *master.Editor, id master.RoomID, units int) error {
	room, err := e.Room(id)
	if err == nil && units > room.Units {
		return refusal.BadField("units", "manual.too_many_units", "Most", room.Units, "Room", room.Name)
	}
	return err
}

// checkDates catches a mistyped year, which nothing else would refuse.
func checkDates(e *master.Editor, dates night.Range) error {
	p := e.Property()
	switch {
	case dates.Empty():
		return refusal.BadField("check_out", "stay.check_out_not_after")
	case dates.To < p.Today(e.Now()):
		return refusal.BadField("check_out", "input.date_passed")
	case dates.From < p.Today(e.Now()).Add(-master.HorizonDays/2):
		return refusal.BadField("check_in", "input.over_a_year_ago")
	case dates.To > p.Open.To:
		return refusal.BadField("check_out", "input.date_too_late", "Last", p.Open.To)
	}
	return nil
}
