package api

import (
	"context"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/ground"
	"nightbook/reconcile/rescue"
)

// Rescue is a case on the wire.
type Rescue struct {
	ID        string           `json:"id"`
	Property  string           `json:"property"`
	Room      string           `json:"room"`
	State     string           `json:"state" enum:"open,closed"`
	Certainty master.Certainty `json:"certainty" enum:"confirmed,suspected"`
	Nights    []date           `json:"nights" doc:"The clashing dates, or in a case by hand those that the guest has left."`
	Stays     []string         `json:"stays" doc:"Earliest first."`
	Opened    time.Time        `json:"opened"`
	Due       time.Time        `json:"due"`
	Review    string           `json:"review,omitempty" doc:"Set if the case is one of a review, for the host to look over. Pass it as ?review= to list them all."`
	Answers   []ground.Answer  `json:"answers,omitempty" doc:"The answers that can settle a suspected case."`
	Closed    *time.Time       `json:"closed,omitempty"`
	Outcome   master.Outcome   `json:"outcome,omitempty"`

	ByHand   bool   `json:"by_hand" doc:"A person opened it for one stay, and there is no clash."`
	Reason   string `json:"reason,omitempty" doc:"Why a case by hand was opened. The guest never sees it."`
	Sellable bool   `json:"room_sellable,omitempty" doc:"The room of a case by hand may go on sale once its guest has left it."`

	Revision  int    `json:"revision" doc:"Rises with every change. Send it back with an edit."`
	Owner     string `json:"owner,omitempty"`
	AtDoor    bool   `json:"at_door"`
	Escalated bool   `json:"escalated" doc:"It has passed its deadline."`
	Ended     bool   `json:"clash_ended" doc:"There are beds enough again, but nobody has yet said where the guest sleeps."`
}

func rescueOf(c master.Case) Rescue {
	out := Rescue{
		ID: c.ID.String(), Property: c.Property.String(), Room: c.Room.String(), State: "open", Certainty: c.Certainty,
		Nights: datesOf(c.Nights), Stays: idTexts(c.Stays), Opened: c.Opened, Due: c.Due, Review: idText(c.Review),
		Closed: c.Closed, Outcome: c.Outcome, Revision: c.Revision, Owner: c.OwnerName, AtDoor: c.AtDoor, Escalated: c.Escalated, Ended: c.Ended,
		Answers: c.Answers(), ByHand: c.ByHand, Reason: c.Reason, Sellable: c.Sellable,
	}
	if c.Closed != nil {
		out.State = "closed"
	}
	return out
}

type rescuesQuery struct {
	Paging

	State    string `query:"state" enum:"open,closed,all" default:"open"`
	Property string `query:"property"`
	Review   string `query:"review" doc:"List every case of this review. Otherwise a review appears once, as its first case, except in a search."`

	Text        string `query:"q" doc:"Words of a guest's name or booking code, or of the property's name and town; or a guest's or the host's phone, in any format."`
	Town        string `query:"town" doc:"Any part of it."`
	Site        string `query:"site" doc:"The source of one of the stays; or app: and the name of the booking app that sold it."`
	Arrival     date   `query:"arrival" doc:"A guest checks in on this date."`
	ArrivalLast date   `query:"arrival_last" doc:"Makes arrival a range, which includes this date."`
	Agent       string `query:"agent" doc:"The owner: a person's or a token's id, me, or none."`

	Account   string      `query:"account"`
	From      date        `query:"from" doc:"The case's first night is this one or later."`
	To        date        `query:"to" doc:"The case's first night is before this one."`
	Cause     cause.Cause `query:"cause" doc:"As its timeline gives it."`
	CauseSite string      `query:"cause_site" doc:"The site that its cause blames."`
}

type caseGuestJSON struct {
	Stay    string `json:"stay"`
	Name    string `json:"name,omitempty"`
	Source  string `json:"source"`
	App     string `json:"app,omitempty" doc:"The booking app that sold the stay."`
	CheckIn date   `json:"check_in"`
}

type queueItemJSON struct {
	Rescue

	PropertyName string          `json:"property_name"`
	Town         string          `json:"town"`
	RoomName     string          `json:"room_name"`
	Guests       []caseGuestJSON `json:"guests" doc:"Those of its stays, and those who have been moved."`
}

func queueItemOf(s rescue.Summary) queueItemJSON {
	guests := each(s.Guests, func(g rescue.CaseGuest) caseGuestJSON {
		return caseGuestJSON{g.Stay.String(), g.Name, g.Source, g.App, dateOf(g.CheckIn)}
	})
	return queueItemJSON{rescueOf(s.Case), s.PropertyName, s.Town, s.RoomName, guests}
}

type answer struct {
	Answer ground.Answer `json:"answer" enum:"same_guest,block,site_only,echo,guest"`
	Stay   string        `json:"stay,omitempty" doc:"Which stay is the block, echo or guest. By default the latest of unknown kind."`
	Book   bool          `json:"book,omitempty" doc:"For same_guest: make it a direct booking, which outlives the sites' entries."`
	Guest  *guestJSON    `json:"guest,omitempty" doc:"For same_guest."`
}

func (s *server) rescueRoutes() {
	s.byHandRoutes()
	handle(s, operation{id: "list-rescues", route: "GET /v1/rescues", summary: "List or search rescue cases, the most urgent first"},
		func(ctx context.Context, who account.Token, in *rescuesQuery) (list[queueItemJSON], error) {
			f := master.CaseFilter{
				Scope: master.Scope{Property: idOf[master.Property](in.Property)}, Open: in.State != "closed", Closed: in.State != "open",
				Review: idOf[master.Connection](in.Review),
				CaseSearch: master.CaseSearch{
					Text: strings.TrimSpace(in.Text), Town: strings.TrimSpace(in.Town), Site: in.Site,
					FirstArrival: in.Arrival.night(), LastArrival: in.ArrivalLast.night(), Owners: who.Agent().Owners(in.Agent),
					Part: master.CasePart{
						Scope: master.Scope{Account: idOf[master.Account](in.Account)}, From: in.From.night(), To: in.To.night(), Cause: in.Cause, CauseSite: in.CauseSite,
					},
				},
			}
			return paged(in.Paging, func(p master.Page[master.Case]) ([]rescue.Summary, error) { return s.app.CaseSummaries(ctx, who, f, p) },
				func(c rescue.Summary) master.CaseID { return c.ID }, queueItemOf)
		})
	action(s, operation{id: "get-rescue", route: "GET /v1/rescues/{id}", summary: "Get a case, with its advice, offers, ledger and audit trail"},
		s.app.Dossier, dossierOf)
	action(s, operation{id: "dismiss-rescue", route: "POST /v1/rescues/{id}/dismiss", summary: "Dismiss a suspected case: its unlabelled entry is no guest"},
		func(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
			return s.app.AnswerCase(ctx, who, id, question.CaseAnswer{Answer: ground.IsBlock})
		}, rescueOf)
	handle(s, operation{id: "answer-rescue", route: "POST /v1/rescues/{id}/answer", summary: "Settle the doubt in a suspected case"},
		func(ctx context.Context, who account.Token, in *withBody[master.Case, answer]) (Rescue, error) {
			b := in.Body
			c, err := s.app.AnswerCase(ctx, who, in.id(), question.CaseAnswer{
				Answer: b.Answer, Stay: idOf[master.Stay](b.Stay), As: question.SameGuest{Book: b.Book, Guest: b.Guest.guest()},
			})
			return rescueOf(c), err
		})
}
