package notify

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// problem is an alert or a case, with what a message says of it.
type problem struct {
	item

	Connection master.ConnectionID
	Subject    string
	Detail     refusal.Message
	Certainty  master.Certainty
	Due        *time.Time // Nil unless it is a case.
	Timezone   string
	Wakes      bool // It is a question whose nights are near.
	ByHand     bool // It is a case with no clash.
	// ReopenedBy is the agent who has lately reopened a case, or empty if the calendar did. It is nil if nothing has.
	ReopenedBy *string
}

// reopening reports whether the problems are all cases that have reopened, and the agent who reopened every one, if there is one.
func reopening(problems []problem) (all bool, agent string) {
	if slices.ContainsFunc(problems, func(p problem) bool { return p.ReopenedBy == nil }) {
		return false, ""
	}
	agent = *problems[0].ReopenedBy
	if slices.ContainsFunc(problems, func(p problem) bool { return *p.ReopenedBy != agent }) {
		return true, ""
	}
	return true, agent
}

// worded returns the alert with the kind whose words suit some problems. Those of a case by
// hand are true of a double booking too.
func worded(alert master.Alert, problems ...problem) master.Alert {
	if slices.ContainsFunc(problems, func(p problem) bool { return p.ByHand }) {
		alert.Kind += "_by_hand"
	}
	return alert
}

// announce queues one message on an incident's open problems, or on its ended ones.
func (s *Service) announce(ctx context.Context, tx pgx.Tx, in incident, ended bool) error {
	opens := in.Kind == caseOpen && !ended
	problems, err := query[problem](ctx, tx, `
		SELECT m.problem_id::text, coalesce(p.id::text, ''), coalesce(p.name, ''), coalesce(r.name, ''), coalesce(a.nights, c.nights),
			a.seller_id, coalesce(a.subject, ''), coalesce(a.detail, ''), coalesce(c.certainty, ''), c.due_at, coalesce(p.timezone, 'UTC'),
			coalesce(a.wakes_at <= nightbook_now(), false), coalesce(c.by_hand, false), n.actor
		FROM incident_problems m LEFT JOIN alerts a ON a.id = m.problem_id LEFT JOIN cases c ON c.id = m.problem_id
		LEFT JOIN properties p ON p.id = coalesce(a.property_id, c.property_id) LEFT JOIN rooms r ON r.id = coalesce(a.room_id, c.room_id)
		LEFT JOIN (SELECT DISTINCT ON (case_id) case_id, actor FROM case_news WHERE $3 AND kind = $4 ORDER BY case_id, id DESC) n ON n.case_id = c.id
		WHERE m.incident_id = $1 AND m.ended = $2 ORDER BY m.problem_id`, in.ID, ended, opens, rescue.NewsReopened)
	if err != nil || len(problems) == 0 {
		return err
	}
	now, err := master.Now(ctx, tx)
	if err != nil {
		return err
	}
	event, part := ".opened", "title"
	if ended {
		event, part = ".closed", "recovery"
	}
	urgent := policies[in.Kind].urgent || slices.ContainsFunc(problems, func(p problem) bool { return p.Wakes })
	alert := master.Alert{Kind: in.Kind, Seller: master.Seller{Site: in.Site}}
	if !slices.ContainsFunc(problems, func(p problem) bool { return !p.Detail.Is(channels.LinkReplaced) }) {
		alert.Detail = channels.LinkReplaced // It changes the title too.
	}
	reopened, reopener := reopening(problems)
	_, err = tx.Exec(ctx, `
		INSERT INTO deliveries (destination_id, message)
		SELECT id, $3::json->language FROM destinations d
		WHERE stopped_at IS NULL AND (account_id = $1 OR account_id IS NULL AND $1 IS NULL) AND (agent = '' OR $2 AND agent <> $4 AND `+wantsNewCases+`)`,
		in.Account, opens, inEachLanguage(now, func(p locale.Printer) message {
			title := say(p, s.Sites, worded(alert, problems...), part)
			if reopened {
				title = p.T("alert.case.reopened")
			}
			entries := make([]entry, len(problems))
			for i, problem := range problems {
				entries[i] = entry{problem.item, p.Sentence(title)}
				if !ended {
					entries[i].words = s.problemWords(p, alert, problem)
				}
			}
			m := compose(p, string(in.Kind)+event, title, entries, s.PublicURL+in.page(problems))
			m.Site, m.Urgent = in.Site, urgent && !ended
			return m
		}), reopener)
	return err
}

func (s *Service) problemWords(p locale.Printer, alert master.Alert, problem problem) string {
	if problem.Due == nil {
		alert.Detail = problem.Detail
		return Words(p, s.Sites, alert)
	}
	var err error
	if p.Zone, err = master.LoadZone(problem.Timezone); err != nil {
		p.Zone = time.UTC
	}
	due := p.Time(*problem.Due) + problem.Due.In(p.Zone).Format(" MST")
	if alert.Kind == caseOpen && problem.Certainty == master.Suspected {
		return p.T("alert.case.suspected", "Due", due)
	}
	return p.T("alert."+string(worded(alert, problem).Kind)+".text", "Due", due)
}

// page returns the path of the page where the problems are dealt with.
func (in incident) page(problems []problem) string {
	first, one := problems[0], len(problems) == 1
	switch connection := policies[in.Kind].connection; {
	case first.Due != nil && one:
		return "/rescues/" + first.ID
	case first.Due != nil:
		return "/rescues"
	case manual.IsTask(in.Kind):
		return "/tasks"
	case one && slices.Contains([]master.AlertKind{rescue.AlertOfferReceived, rescue.AlertOfferAccepted}, in.Kind):
		return "/offers/" + first.Subject
	case connection && first.Property == "":
		return "/subscriptions"
	case connection && one:
		return "/connections/" + first.Connection.String()
	case connection && !slices.ContainsFunc(problems, func(p problem) bool { return p.Property != first.Property }):
		return "/properties/" + first.Property + "/connections"
	case in.Account.IsZero():
		return "/health"
	}
	return "/today"
}
