package api

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

type caseEdit struct {
	Revision int        `json:"revision" doc:"The one that you read. A stale edit is refused with 409."`
	AtDoor   *bool      `json:"at_door,omitempty" doc:"A guest has arrived and has no bed. The case goes to the top."`
	Due      *time.Time `json:"due,omitempty"`
}

type handover struct {
	To   string `json:"to" doc:"The id of the next owner: a person's, or a token's as GET /v1/me shows it. Empty puts the case back in the queue."`
	Note string `json:"note,omitempty" doc:"It is internal, unless a host writes it or is given the case."`
}

type takeover struct {
	Note string `json:"note,omitempty" doc:"It is internal, unless a host writes it."`
}

type note struct {
	Note     string `json:"note"`
	Internal bool   `json:"internal,omitempty" doc:"Only support and operators see it, and only they can write one."`
}

type facts struct {
	Confirmation

	Stay    string       `json:"stay"`
	Guest   *guestJSON   `json:"guest,omitempty" doc:"Only what is given changes."`
	Arrived *bool        `json:"arrived,omitempty" doc:"The guest is in the room, and so is never advised to move."`
	Paid    *terms.Money `json:"paid,omitempty" doc:"For the whole stay. It is also taken for the booking's worth, unless it is an advance: below the stay's total, or without one, at most half of the room's price."`
}

type ending struct {
	Confirmation

	Outcome  master.Outcome `json:"outcome" enum:"outside,refunded,settled,no_show,unreachable,withdrawn" doc:"Settled is for a case whose clash has already ended. A no_show frees the guest's nights, and unreachable frees none; each is for the day of arrival or later. Only a case by hand can be withdrawn."`
	Sleeps   string         `json:"sleeps,omitempty" doc:"Where the guest sleeps, for outside and settled. The guest's link shows an outside place."`
	Stay     string         `json:"stay,omitempty" doc:"Who goes. By default the advised one."`
	Partial  bool           `json:"clashing_nights_only,omitempty"`
	Amount   terms.Money    `json:"amount,omitempty" doc:"For the ledger: the refund, or what the outside place costs extra."`
	Price    terms.Money    `json:"price,omitempty" doc:"In place of amount: all that the outside place charges, which it is then owed."`
	Revision *int           `json:"revision,omitempty"`
}

type checkJSON struct {
	Rescue

	Failures map[string]string `json:"failures" doc:"Why a site could not be read, by site."`
}

// onCase registers a route that does one thing to a case, and answers with the case.
func onCase[Body any](s *server, op operation, f func(context.Context, *rescue.Work, Body) error) {
	handle(s, op, func(ctx context.Context, who account.Token, in *withBody[master.Case, Body]) (Rescue, error) {
		c, err := s.app.WorkCase(ctx, who, in.id(), func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error { return f(ctx, w, in.Body) })
		return rescueOf(c), err
	})
}

func (s *server) deskRoutes() {
	action(s, operation{id: "take-rescue", route: "POST /v1/rescues/{id}/take", summary: "Take a case", detail: "409 if somebody else has."},
		func(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
			return s.app.WorkCase(ctx, who, id, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error { return w.Take(ctx) })
		}, rescueOf)
	action(s, operation{id: "undo-rescue", route: "POST /v1/rescues/{id}/undo", summary: "Reopen a case, and take back its latest walk or its dismissal"},
		s.app.UndoCase, rescueOf)
	handle(s, operation{id: "hand-over-rescue", route: "POST /v1/rescues/{id}/handover", summary: "Hand a case to somebody else"},
		func(ctx context.Context, who account.Token, in *withBody[master.Case, handover]) (Rescue, error) {
			c, err := s.app.ReassignCase(ctx, who, in.id(), idOf[account.Token](in.Body.To), in.Body.Note)
			return rescueOf(c), err
		})
	onCase(s, operation{id: "edit-rescue", route: "PATCH /v1/rescues/{id}", summary: "Say that a guest is at the door, or set the deadline"},
		func(ctx context.Context, w *rescue.Work, b caseEdit) error {
			if err := w.CheckRevision(b.Revision); err != nil {
				return err
			}
			return w.Edit(ctx, b.AtDoor, b.Due)
		})
	onCase(s, operation{id: "note-rescue", route: "POST /v1/rescues/{id}/notes", summary: "Add a note"},
		func(ctx context.Context, w *rescue.Work, b note) error {
			if b.Internal {
				return w.InternalNote(ctx, b.Note)
			}
			return w.Note(ctx, b.Note)
		})
	onCase(s, operation{
		id: "take-over-rescue", route: "POST /v1/rescues/{id}/take-over", summary: "Take a case from a colleague",
		detail: "The timeline records it, and they are told. A host can take over only from another host.",
	}, func(ctx context.Context, w *rescue.Work, b takeover) error { return w.TakeOver(ctx, b.Note) })
	onCase(s, operation{id: "add-facts", route: "POST /v1/rescues/{id}/facts", summary: "Record what a feed does not say about a stay"},
		func(ctx context.Context, w *rescue.Work, b facts) error {
			return w.RecordFacts(ctx, idOf[master.Stay](b.Stay), rescue.Facts{Guest: b.Guest.guest(), Arrived: b.Arrived, Paid: b.Paid, Confirmed: b.Confirm})
		})
	handle(s, operation{id: "close-rescue", route: "POST /v1/rescues/{id}/close", summary: "Say how it ended for a guest, other than by an offer"},
		func(ctx context.Context, who account.Token, in *withBody[master.Case, ending]) (Rescue, error) {
			b := in.Body
			c, err := s.app.EndCase(ctx, who, in.id(), b.Revision, rescue.Ending{
				Outcome: b.Outcome, Stay: idOf[master.Stay](b.Stay), Partial: b.Partial, Sleeps: b.Sleeps, Amount: b.Amount, Price: b.Price, Confirmed: b.Confirm,
			})
			return rescueOf(c), err
		})
	handle(s, operation{id: "check-rescue", route: "POST /v1/rescues/{id}/check", summary: "Read the case's sites now"},
		func(ctx context.Context, who account.Token, in *PathID[master.Case]) (checkJSON, error) {
			c, failures, err := s.app.CheckCase(ctx, who, in.id())
			return checkJSON{rescueOf(c), failures}, err
		})
	s.timelineRoutes()
}
