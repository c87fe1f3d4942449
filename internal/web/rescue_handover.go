package web

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// toQueue is the choice that gives cases to nobody. It is not the empty one, so that it is never made by default.
const toQueue = "queue"

// handoverReport is what became of a hand-over that left some cases as they were.
type handoverReport struct {
	Done string
	Left []leftCase
}

type leftCase struct {
	ID         master.CaseID
	Place, Why string
}

func choiceOf(c master.Case) string { return fmt.Sprint(c.ID, ".", c.Revision) }

// chosenCases reads the queue's ticks, each of which names a case and the revision that was on the page.
func chosenCases(v *visit) (chosen []app.ChosenCase) {
	for _, text := range v.typed["cases"] {
		idText, revisionText, _ := strings.Cut(text, ".")
		id, ok := parseID[master.Case](idText)
		if revision, err := strconv.Atoi(revisionText); ok && err == nil {
			chosen = append(chosen, app.ChosenCase{ID: id, Revision: revision})
		}
	}
	return chosen
}

func (s *server) handOver(v *visit) error {
	if selection := v.text("select"); selection != "" {
		return s.selectCases(v, selection == "all")
	}
	h := app.Handover{Cases: chosenCases(v), Note: v.text("note")}
	if v.text("to") != toQueue {
		h.To = idField[account.Token](v, "to")
	}
	if err := v.valid("to"); err != nil {
		return err
	}
	report, err := s.app.HandOver(v.ctx, v.who, h)
	if err != nil {
		return err
	}
	done := v.T("handover.did_give", "Count", len(report.Done), "Name", v.actor(report.To))
	if h.To.IsZero() {
		done = v.T("handover.did_return", "Count", len(report.Done))
	} else if h.To.String() == v.who.Caller() {
		done = v.T("handover.did_take", "Count", len(report.Done))
	}
	if len(report.Left) > 0 {
		return s.reportHandover(v, report, done)
	}
	return v.redirect(v.next(queuePath), done)
}

// selectCases draws the whole tab with every case ticked, or none, and all that was typed.
func (s *server) selectCases(v *visit, all bool) error {
	view, err := s.readQueue(v, true)
	if err != nil {
		return err
	}
	view.tick(func(queueRow) bool { return all })
	return v.render("rescues", view)
}

// reportHandover draws the queue with the cases that were left still ticked, so that one more tap sends them too.
func (s *server) reportHandover(v *visit, r app.HandoverReport, done string) error {
	view, err := s.readQueue(v, true)
	if err != nil {
		return err
	}
	view.Report = &handoverReport{}
	if len(r.Done) > 0 {
		view.Report.Done = done
	}
	for _, left := range r.Left {
		place := v.T("handover.unknown_case")
		if c := left.Case; !c.Property.IsZero() {
			place = c.PropertyName + " · " + c.RoomName
		}
		view.Report.Left = append(view.Report.Left, leftCase{left.Case.ID, place, v.Refusal(left.Why)})
	}
	// A case that a colleague has is not taken from them by a tap that was meant for the others.
	view.tick(func(row queueRow) bool {
		return (row.Mine || row.Owner == "") && slices.ContainsFunc(r.Left, func(l app.LeftCase) bool { return l.Case.ID == row.ID })
	})
	return v.render("rescues", view)
}

func (s *server) reassignCase(v *visit, c master.Case) (string, error) {
	to := idField[account.Token](v, "to")
	if err := v.valid(); err != nil {
		return "", err
	}
	c, err := s.app.ReassignCase(v.ctx, v.who, c.ID, to, v.text("message"))
	if to.IsZero() {
		return v.T("trail.put_back"), err
	}
	return v.T("trail.handed_over", "Name", c.OwnerName), err
}

func (s *server) takeOverCase(v *visit, c master.Case) (string, error) {
	return v.T("rescue.did_take"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.TakeOver(ctx, v.text("message"))
	})
}
