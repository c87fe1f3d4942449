package rescue

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// An offer ties two stays together: s, the guest's first booking, and h, its own hold
// or booking. Sites, apps and hosts change either without knowing of the case, and under
// one property's lock. So a case compares them with what it last knew, and catches up.

// needsBed holds for a stay s that is in a clash or stranded, or that its site has cancelled,
// since that guest may be on the road.
const needsBed = `CASE WHEN s.state = 'confirmed' THEN ` + stranded + ` OR EXISTS (
	SELECT FROM cases c WHERE c.property_id = s.property_id AND c.closed_at IS NULL AND NOT c.ended AND c.stays && ARRAY[s.id, s.merged_into])
	ELSE s.seller_id IS NOT NULL END`

// stranded holds for a stay s whose room has been deleted, and that has since lost a bed which it was given.
const stranded = `(EXISTS (SELECT FROM rooms WHERE id = s.room_id AND deleted_in IS NOT NULL) AND NOT isempty(s.walked - ` + rehoused + `))`

// rehoused is the nights on which a walk of the stay s stands.
const rehoused = `(SELECT coalesce(range_agg(nights), '{}') FROM walks WHERE stay_id = s.id AND NOT undone)`

// changedOffers are those with a change to act on, until their nights are over.
const changedOffers = `
	FROM offers o JOIN stays s ON s.id = o.stay_id JOIN stays h ON h.id = o.hold_id
	WHERE o.state IN ('open', 'accepted') AND h.check_out >= nightbook_now()::date - 1 AND CASE o.state
		WHEN 'open' THEN NOT ` + needsBed + ` OR s.guest_party <> h.guest_party
		ELSE (o.bed, o.need, o.onward, o.told_name, o.told_phone, o.told_party) <>
			(` + bedNow + `, ` + needNow + `, ` + onwardNow + `, s.guest_name, s.guest_phone, s.guest_party) END`

// CasesToFollow returns the cases that have yet to act on a change to their offers' stays.
// [Begin] does that. Properties narrows it to the offers from or in those, unless it is nil.
func CasesToFollow(ctx context.Context, q master.Querier, properties []master.PropertyID) ([]master.CaseID, error) {
	within, args := "", []any(nil)
	if properties != nil {
		within, args = ` AND (o.property_id = ANY($1) OR o.host_property_id = ANY($1))`, []any{properties}
	}
	rows, _ := q.Query(ctx, `SELECT o.case_id `+changedOffers+within+` UNION SELECT o.case_id FROM `+repricedWalks+` o WHERE true`+within, args...)
	return pgx.CollectRows(rows, pgx.RowTo[master.CaseID])
}

// offerChange is how an offer's stays stand, beside what its case last knew.
type offerChange struct {
	Offer               OfferID
	Bed, KnownBed       Bed
	Need, KnownNeed     need
	Onward, KnownOnward onwardWalks
	Name, Phone         string
	Party               int
}

func (n offerChange) wentOnward() bool { return !slices.Equal(n.Onward, n.KnownOnward) }

// catchUp acts, as the daemon, on all that has happened to the case's offers.
func (w *Work) catchUp(ctx context.Context) error {
	agent := w.agent
	defer func() { w.agent = agent }()
	w.agent = Agent{Name: master.Daemon}
	if len(w.offers) == 0 {
		return w.followPrices(ctx)
	}
	if err := w.noteLapses(ctx); err != nil {
		return err
	}

	rows, _ := w.tx.Query(ctx, `
		SELECT o.id, `+bedNow+`, o.bed, `+needNow+`, o.need, `+onwardNow+`, o.onward, o.told_name, o.told_phone, o.told_party
		`+changedOffers+` AND o.case_id = $1 ORDER BY o.id`, w.Case.ID)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[offerChange])
	if err != nil {
		return err
	}
	for _, n := range all {
		if err := w.follow(ctx, n); err != nil {
			return fmt.Errorf("follow offer %s: %w", n.Offer, err)
		}
	}
	if err := w.followPrices(ctx); err != nil {
		return err
	}
	return w.reload(ctx)
}

func (w *Work) follow(ctx context.Context, n offerChange) error {
	o, err := w.offer(n.Offer)
	if err != nil {
		return err
	}
	first, err := w.home.Stay(ctx, o.Stay)
	if err != nil {
		return err
	}
	if o.State == Open {
		return w.followOpen(ctx, o, first)
	}
	if o.State != Accepted {
		return nil
	}

	if err := w.remember(ctx, o, first.Guest, n.Bed, n.Need); err != nil {
		return err
	}
	if err := w.followOnward(ctx, o, n); err != nil || w.editors[o.Host] == nil {
		return err
	}
	if err := w.passOn(ctx, o, master.Guest{Name: n.Name, Phone: n.Phone, Party: n.Party}, first.Guest); err != nil {
		return err
	}
	if n.Bed != n.KnownBed && n.Bed.lost() {
		return w.loseBed(ctx, o, n.KnownBed, n.Bed)
	}
	if n.Bed != n.KnownBed || n.Bed == BedMoved && n.wentOnward() {
		if err := w.noteBed(ctx, o, n.KnownBed, n.Bed); err != nil {
			return err
		}
	}
	if n.Need != n.KnownNeed {
		return w.followNeed(ctx, o, n.Need)
	}
	return nil
}

// followOnward keeps up with a guest whom later cases have moved, or moved back.
func (w *Work) followOnward(ctx context.Context, o Offer, n offerChange) error {
	if !n.wentOnward() {
		return nil
	}
	_, err := w.tx.Exec(ctx, `UPDATE offers SET onward = coalesce($2::uuid[], '{}') WHERE id = $1`, o.ID, n.Onward)
	if err != nil || n.Bed == BedCancelled {
		return err
	}
	return w.tellOfLodgings(ctx, o, n.KnownOnward, n.Onward)
}

// remember stores what the case now knows of an accepted offer's stays.
func (w *Work) remember(ctx context.Context, o Offer, told master.Guest, bed Bed, left need) error {
	_, err := w.tx.Exec(ctx, `UPDATE offers SET (told_name, told_phone, told_party, bed, need) = ($2, $3, $4, $5, $6) WHERE id = $1`,
		o.ID, told.Name, told.Phone, told.Party, bed, left)
	return err
}

// followOpen withdraws an offer that is no longer needed or no longer fits, and
// otherwise keeps the size of its party true.
func (w *Work) followOpen(ctx context.Context, o Offer, first master.Stay) error {
	party, err := readParty(ctx, w.tx, first)
	if err != nil {
		return err
	}
	switch {
	case !party.NeedsBed:
		return w.drop(ctx, o, Withdrawn)
	case o.outgrownBy(first.Guest.Party):
		if err := w.logOffer(ctx, ActionBedTooSmall, o); err != nil {
			return err
		}
		return w.drop(ctx, o, Withdrawn)
	}
	hold, err := w.editors[o.Host].Stay(ctx, o.Hold)
	if err != nil {
		return err
	}
	hold.Guest.Party = first.Guest.Party
	_, err = w.editors[o.Host].SetDetails(ctx, o.Hold, hold.StayDetails)
	return err
}

// passOn gives the new stay each detail that has changed on the first booking. What
// the receiving host has corrected in the others stands.
func (w *Work) passOn(ctx context.Context, o Offer, was, now master.Guest) error {
	var changed master.Guest
	if now.Name != was.Name {
		changed.Name = now.Name
	}
	if now.Phone != was.Phone {
		changed.Phone = now.Phone
	}
	if now.Party != was.Party {
		changed.Party = now.Party
	}
	host := w.editors[o.Host]
	bed, err := host.Stay(ctx, o.Hold)
	if err != nil || !bed.Live() || changed.Or(bed.Guest) == bed.Guest {
		return err
	}
	bed.Guest = changed.Or(bed.Guest)
	if _, err := host.SetDetails(ctx, o.Hold, bed.StayDetails); err != nil {
		return err
	}
	if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferChanged); err != nil {
		return err
	}

	switch {
	case o.outgrownBy(changed.Party):
		if err := w.tellHome(ctx, o, master.RaiseAlert, AlertTooSmall); err != nil {
			return err
		}
		if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferCrowded); err != nil {
			return err
		}
		return w.logOffer(ctx, ActionBedTooSmall, o)
	case changed.Party > 0 && changed.Party <= o.Sleeps:
		if err := w.tellHost(ctx, o, master.ClearAlert, AlertOfferCrowded); err != nil {
			return err
		}
		return w.tellHome(ctx, o, master.ClearAlert, AlertTooSmall)
	}
	return nil
}

// noteLapses records the offers whose holds have gone.
func (w *Work) noteLapses(ctx context.Context) error {
	for _, o := range w.offers {
		if o.State != Lapsed || o.stored != Open {
			continue
		}
		if err := w.drop(ctx, o, Lapsed); err != nil {
			return err
		}
	}
	return nil
}
