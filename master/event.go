package master

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Event is something that happened to a stay, as it was recorded. It holds no guest
// details, unless somebody wrote them in a cancellation's reason or a walk's place.
type Event struct {
	HistoryLine

	Version   int64
	Units     int
	Reference string
	SellerRef string // Empty for a stay made here.
	// Cancellation and Refund say how the stay was cancelled, if it has been.
	Cancellation Cancellation
	Refund       *terms.Money
	AppRefund    *terms.Money // See [AppRefundFor]. [NextEvents] leaves it unset.
	Walk         Walk         // With [ActionWalked].
}

// UndoesWalk reports whether the event gives a walked guest their nights back.
func (e Event) UndoesWalk() bool { return e.Detail.Is(noLongerWalked) }

// eventFacts is what a line of history keeps for its event. It is stored as JSON.
type eventFacts struct {
	Walk Walk `json:"walk,omitzero"`
	// With [ActionResent], the one connection that is told, and the action that it is told of.
	To ConnectionID `json:"to,omitzero"`
	As Action       `json:"as,omitempty"`
}

// EventFilter selects a property's events.
type EventFilter struct {
	Property   PropertyID
	After      int64        // A version.
	Connection ConnectionID // Who is to be told.
	Actions    []Action
	App        string // If set, only that booking app's stays.
	// Details adds, as [ActionMoved], the changes to a booking's details, total or prepayment that came by themselves.
	// It also adds the walks of the connection's own sales. Otherwise only stays made here have events.
	Details bool
}

// detailsChanged holds for a line h of a stay s that changed only the details, total or prepayment of a booking
// to come. What is written on a hold is left out, since the hold's booking will say it.
const detailsChanged = `h.action IN ('described', 'repriced', 'to_collect_changed') AND s.state = 'confirmed' AND upper(h.nights) >= h.at::date AND NOT EXISTS (
	SELECT FROM history o WHERE o.property_id = h.property_id AND o.stay_id = h.stay_id AND o.version >= h.version AND (o.action = 'booked'
		OR o.version = h.version AND (o.action = ANY($3) OR o.action IN ('described', 'repriced', 'to_collect_changed') AND o.id > h.id)))`

// NextEvents returns the first few events after f.After, in order, ending with all
// those of the last one's version. Blocks have none.
func NextEvents(ctx context.Context, q Querier, f EventFilter) ([]Event, error) {
	return collect(ctx, q, func(row pgx.Row) (Event, error) {
		var e Event
		var facts eventFacts
		err := row.Scan(&e.ID, &e.Room, &e.Stay, &e.Nights, &e.Action, &e.Detail, &e.At, &e.Version, &facts, &e.Units, &e.Reference, &e.SellerRef,
			&e.Cancellation.By, &e.Cancellation.Reason, &e.Cancellation.Fee, &e.Refund)
		switch e.Walk = facts.Walk; {
		case e.Action == ActionResent:
			e.Action = facts.As
		case !slices.Contains(f.Actions, e.Action):
			e.Action = ActionMoved
		}
		return e, err
	}, `
		SELECT * FROM (
			SELECT h.id, h.room_id, h.stay_id, h.nights, h.action, h.detail, h.at, h.version, coalesce(h.facts, '{}'), s.units, s.reference, s.seller_ref,
				s.cancelled_by, s.cancellation_reason, s.cancellation_fee, s.cancellation_refund
			FROM history h JOIN stays s ON s.id = h.stay_id
			WHERE h.property_id = $1 AND h.stay_id IS NOT NULL AND h.version > $2
				AND (h.action = ANY($3) OR (h.facts->>'to')::uuid = $5 OR $6 AND `+detailsChanged+`)
				AND s.kind = 'booking' AND (s.source = 'direct' AND ($4 = '' OR s.app = $4) OR $6 AND s.seller_id = $5 AND (h.action = 'walked' OR h.detail = $7))
			ORDER BY h.version FETCH FIRST 32 ROWS WITH TIES) events
		ORDER BY version, id`, f.Property, f.After, f.Actions, f.App, f.Connection, f.Details, noLongerWalked)
}

// ResendEvent tells one connection of a stay as it now stands, with an event of that action.
func (e *Editor) ResendEvent(ctx context.Context, to Seller, s Stay, as Action) error {
	line := HistoryLine{Action: ActionResent, Room: s.Room, Stay: s.ID, Nights: s.Nights, Detail: refusal.Verbatim(to.Site)}
	if line.Nights.Empty() {
		line.Nights = night.SetOf(s.Dates)
	}
	e.recordWith(line, &eventFacts{To: to.ID, As: as})
	return e.flush(ctx)
}
