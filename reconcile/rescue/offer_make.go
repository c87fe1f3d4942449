package rescue

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// MaxOpenOffers is how many choices one guest is given at a time.
const MaxOpenOffers = 2

// Proposal is an offer to make.
type Proposal struct {
	Stay    master.StayID // Zero is the advised one.
	Room    master.Room   // Its property must have been given to [Begin].
	Partial bool          // For the clashing nights alone.
	// HostAgreed says that the receiving host has waived a restriction or an allotment, or will find extra beds.
	HostAgreed bool
	Swap       *Swap
}

// Offer holds a room for a guest until a deadline, so that no two guests are
// promised one bed, and tells the receiving host.
func (w *Work) Offer(ctx context.Context, p Proposal) (Offer, error) {
	b, party, err := w.mover(ctx, p.Stay)
	if err != nil {
		return Offer{}, err
	}
	host, sameHouse := w.editors[p.Room.Property], p.Room.Property == w.Case.Property
	dates, clashing := b.offerable(party)
	if p.Partial {
		dates = clashing
	}
	switch {
	case !sameHouse && !host.Property().TakesRescues:
		return Offer{}, refusal.Missing("room that takes rescues")
	case party.Guest.Party > 0 && p.Room.Sleeps < party.perUnit() && !p.HostAgreed:
		return Offer{}, refusal.BadField("room", "offer.room_too_small", "Sleeps", p.Room.Sleeps*party.Units, "Party", party.Guest.Party)
	case !party.NeedsBed:
		return Offer{}, refuseNeedless(party)
	case b.unfit(party, p.Room):
		return Offer{}, refusal.BadField("room", "by_hand.same_room")
	case dates.Empty():
		return Offer{}, refusal.New(refusal.Conflict, "offer.no_night_left")
	case len(w.openOffers(party.ID)) >= MaxOpenOffers:
		return Offer{}, refusal.New(refusal.Conflict, "offer.too_many", "Most", MaxOpenOffers)
	}
	deadlines, err := master.GetDeadlines(ctx, w.tx)
	if err != nil {
		return Offer{}, err
	}
	waive := terms.WaiveNothing
	if sameHouse || p.HostAgreed {
		waive = terms.WaiveAll
	}
	var hold master.Stay
	holdRoom := func() (err error) {
		// The receiving host learns who the guest is only if they accept.
		hold, err = host.Hold(ctx, master.Claim{
			Room: p.Room.ID, Dates: dates, Units: party.Units, StayDetails: master.StayDetails{Guest: party.Guest.Anonymous(), Note: HeldNote},
			Waive: waive, OverrideAllotment: p.HostAgreed,
		}, master.HoldTerms{For: deadlines.TimeAllowed(b.Property.Arrival(night.SetOf(dates)).Sub(b.now))})
		return err
	}
	var swapped master.StayID
	if p.Swap == nil {
		err = holdRoom()
	} else {
		swapped, err = p.Swap.Stay, w.swap(ctx, b, *p.Swap, p.Room.ID, holdRoom)
	}
	if err != nil {
		return Offer{}, err
	}

	id := master.NewID[Offer]()
	_, err = w.tx.Exec(ctx, `
		INSERT INTO offers (id, case_id, property_id, stay_id, host_property_id, hold_id, swap_stay_id, state) VALUES ($1, $2, $3, $4, $5, $6, $7, 'open')`,
		id, w.Case.ID, w.Case.Property, party.ID, p.Room.Property, hold.ID, swapped)
	if err != nil {
		return Offer{}, err
	}
	o, err := GetOffer(ctx, w.tx, id, master.AccountID{})
	if err != nil {
		return o, err
	}
	if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferReceived); err != nil {
		return o, err
	}
	return o, w.logOffer(ctx, ActionOffered, o)
}

// mover begins a decision on the case, and returns the party that is to move.
func (w *Work) mover(ctx context.Context, stay master.StayID) (Brief, Party, error) {
	if err := w.beginDecision(ctx); err != nil {
		return Brief{}, Party{}, err
	}
	b, err := ReadBrief(ctx, w.tx, w.Case, w.playbooks)
	if err != nil {
		return b, Party{}, err
	}
	party, err := b.PartyToMove(stay)
	return b, party, err
}

// refuseNeedless says why a party is given no other bed.
func refuseNeedless(p Party) error {
	if !p.Live() {
		return refusal.New(refusal.Conflict, "offer.booking_cancelled")
	}
	return refusal.New(refusal.Conflict, "offer.own_room_free")
}

// swap moves a guest out of the room, and has holdRoom take their place.
func (w *Work) swap(ctx context.Context, b Brief, s Swap, room master.RoomID, holdRoom func() error) error {
	stay, err := w.home.Stay(ctx, s.Stay)
	if err != nil {
		return err
	}
	other, err := readParty(ctx, w.tx, stay)
	if err != nil {
		return err
	}
	if stay.Room != room || other.inRoom(b.Property.Tonight(b.now)) {
		return refusal.BadField("swap", "offer.swap_wrong_guest")
	}
	if to, err := w.home.Room(s.To); err != nil || other.Guest.Party > to.Sleeps*other.Units {
		return refusal.BadField("swap", "offer.swap_wrong_room")
	}
	return w.home.TransferNights(ctx, room, stay.Nights, func() error {
		if _, err := w.home.Move(ctx, stay.ID, master.Move{Room: s.To, Dates: stay.Dates, Waive: terms.WaiveAll}); err != nil {
			return err
		}
		return holdRoom()
	})
}

// unswap moves a swapped guest back, if they still can and should go.
func (w *Work) unswap(ctx context.Context, o Offer) error {
	if o.Swapped.IsZero() {
		return nil
	}
	stay, err := w.home.Stay(ctx, o.Swapped)
	if err != nil {
		return err
	}
	other, err := readParty(ctx, w.tx, stay)
	if err != nil || other.inRoom(w.home.Property().Today(w.home.Now())+1) { // On the day of arrival, they may have.
		return err
	}
	// A savepoint, since a refused move leaves its transaction to be rolled back.
	err = pgx.BeginFunc(ctx, w.tx, func(pgx.Tx) error {
		_, err := w.home.Move(ctx, stay.ID, master.Move{Room: o.Room, Dates: stay.Dates, Waive: terms.WaiveAll})
		return err
	})
	if refusal.CodeOf(err) != "" {
		return w.Log(ctx, Entry{Action: ActionSwapKept, Detail: err.Error()})
	}
	return err
}

// openOffers returns the open offers to one guest, or to all if stay is zero.
func (w *Work) openOffers(stay master.StayID) []Offer {
	return slices.DeleteFunc(slices.Clone(w.offers), func(o Offer) bool { return o.State != Open || !stay.IsZero() && o.Stay != stay })
}

func (w *Work) tellHost(ctx context.Context, o Offer, tell func(context.Context, pgx.Tx, master.Alert) error, kind master.AlertKind) error {
	if o.Host == o.Property {
		return nil
	}
	return tell(ctx, w.tx, master.Alert{
		Property: o.Host, Kind: kind, Room: o.Room, Stay: o.Hold, Subject: o.ID.String(), Nights: night.SetOf(o.Dates),
		Detail: refusal.NewMessage("alert_detail.room_and_dates", "Room", o.RoomName, "Dates", o.Dates),
	})
}

// tellHome is tellHost for the case's own host.
func (w *Work) tellHome(ctx context.Context, o Offer, tell func(context.Context, pgx.Tx, master.Alert) error, kind master.AlertKind) error {
	return tell(ctx, w.tx, master.Alert{
		Property: o.Property, Kind: kind, Room: w.Case.Room, Stay: o.Stay, Subject: o.Case.String(), Nights: night.SetOf(o.Dates),
		Detail: refusal.Verbatim(o.Place()),
	})
}

// logOffer notes what has happened to an offer, at a new revision of the case.
func (w *Work) logOffer(ctx context.Context, action Action, o Offer) error {
	return w.logAnswer(ctx, action, o, "")
}

func (w *Work) logAnswer(ctx context.Context, action Action, o Offer, by Answerer) error {
	if err := w.reload(ctx); err != nil {
		return err
	}
	return w.save(ctx, Entry{Action: action, Detail: fmt.Sprintf("%s, %s", o.Place(), o.Dates), About: About{Offer: o.ID, Answerer: by}})
}
