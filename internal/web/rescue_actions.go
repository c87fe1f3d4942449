package web

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/app"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/reconcile/rescue"
)

// caseAction does one thing to a case, and returns what to tell whoever did it.
type caseAction func(*visit, master.Case) (notice string, err error)

func (s *server) rescueRoutes(r routes) {
	r.get(queuePath, s.showQueue)
	s.teamRoutes(r)
	r.get("/rescues/{case}", s.showCase)
	r.get("/rescues/{case}/timeline", s.showTimeline)
	r.get("/rescues/{case}/timeline.txt", s.downloadTimeline)
	r.post("/stays/{stay}/case", s.openCase, s.stayPage)
	for path, act := range map[string]caseAction{
		"take-over": s.takeOverCase,
		"take":      s.takeCase, "handover": s.reassignCase, "door": s.markAtDoor, "snooze": s.snoozeCase, "deadline": s.setCaseDeadline,
		"notes": s.noteCase, "stays/{stay}": s.recordFacts, "check": s.checkCase, "answer": s.answerCase, "same-guest": s.answerCase,
		"offers": s.makeOffer, "other-offer": s.makeOffer, "offers/{offer}": s.answerForGuest,
		"close": s.closeCase, "settle": s.closeCase, "undo": s.undoCase, "ledger": s.chargeCase, "moves/{move}": s.setWorth,
		"absent": s.closeCase, "withdraw": s.closeCase, "reopen-room": s.reopenRoom,
	} {
		r.post("/rescues/{case}/"+path, s.onCase(act), s.showCase)
	}
	r.get("/offers/{offer}", s.showOffer)
	r.post("/offers/{offer}/decline", s.declineOffer, s.showOffer)
	r.public().get(app.GuestPath+"{token}", s.showGuestOffers)
	r.public().post(app.GuestPath+"{token}", s.answerAsGuest, s.showGuestOffers)
}

func (s *server) onCase(act caseAction) handler {
	return func(v *visit) error {
		c, err := s.app.Case(v.ctx, v.who, pathID[master.Case](v, "case"))
		if err != nil {
			return err
		}
		if _, err := v.enterProperty(c.Property); err != nil {
			return err
		}
		notice, err := act(v, c)
		if err != nil {
			return err
		}
		to := casePath(c.ID)
		if mover, ok := parseID[master.Stay](v.text("mover")); ok {
			to += "?mover=" + mover.String()
		}
		return v.redirect(to, notice)
	}
}

// workCase runs f on the case, if the form could be read and has the required fields.
func (s *server) workCase(v *visit, c master.Case, f func(context.Context, *rescue.Work) error, required ...string) error {
	if err := v.valid(required...); err != nil {
		return err
	}
	_, err := s.app.WorkCase(v.ctx, v.who, c.ID, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error { return f(ctx, w) })
	return err
}

func (s *server) takeCase(v *visit, c master.Case) (string, error) {
	return v.T("rescue.did_take"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.Take(ctx)
	})
}

func (s *server) markAtDoor(v *visit, c master.Case) (string, error) {
	return "", s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.Edit(ctx, new(v.checked("at_door")), nil)
	})
}

// snoozeFrom is the deadline while that is ahead, so that a snooze never takes time away.
func (v *visit) snoozeFrom(c master.Case) time.Time {
	return slices.MaxFunc([]time.Time{v.Now, c.Due}, time.Time.Compare)
}

func (s *server) snoozeCase(v *visit, c master.Case) (string, error) {
	return s.moveDeadline(v, c, v.snoozeFrom(c).Add(time.Duration(v.number("hours"))*time.Hour), "hours")
}

func (s *server) setCaseDeadline(v *visit, c master.Case) (string, error) {
	return s.moveDeadline(v, c, read(v, "due", "rescue.bad_time", func(text string) (time.Time, bool) {
		t, err := time.ParseInLocation("2006-01-02T15:04", text, v.Zone)
		return t, err == nil
	}), "due")
}

func (s *server) moveDeadline(v *visit, c master.Case, due time.Time, field string) (string, error) {
	return v.T("trail.due", "Time", v.Time(due)), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.Edit(ctx, nil, &due)
	}, field)
}

func (s *server) noteCase(v *visit, c master.Case) (string, error) {
	return v.T("rescue.did_note"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		if v.checked("internal") {
			return w.InternalNote(ctx, v.text("note"))
		}
		return w.Note(ctx, v.text("note"))
	}, "note")
}

func (s *server) recordFacts(v *visit, c master.Case) (string, error) {
	facts := rescue.Facts{
		Guest: v.guest(), Arrived: ifTyped(v, "arrived", v.text("arrived") == "yes"), Paid: ifTyped(v, "paid", v.money("paid", v.here.Currency)),
		Confirmed: v.checked(confirmAmountField),
	}
	return v.T("did.save"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.RecordFacts(ctx, pathID[master.Stay](v, "stay"), facts)
	})
}

func (s *server) checkCase(v *visit, c master.Case) (string, error) {
	_, failures, err := s.app.CheckCase(v.ctx, v.who, c.ID)
	if err != nil {
		return "", err
	}
	if len(failures) > 0 {
		return "", v.mistake("", v.T("rescue.unread", "Sites", v.listSites(slices.Collect(maps.Keys(failures)))))
	}
	return v.T("rescue.did_check"), nil
}

func (s *server) answerCase(v *visit, c master.Case) (string, error) {
	answer := question.CaseAnswer{
		Answer: ground.Answer(v.text("answer")), Stay: idField[master.Stay](v, "stay"), As: question.SameGuest{Book: v.checked("book"), Guest: v.guest()},
	}
	if !slices.Contains([]ground.Answer{ground.IsGuest, ground.SameGuest, ground.IsBlock, ground.SiteOnly, ground.IsEcho}, answer.Answer) {
		return "", v.mistake("answer", v.T("form.choice"))
	}
	if err := v.valid(); err != nil {
		return "", err
	}
	_, err := s.app.AnswerCase(v.ctx, v.who, c.ID, answer)
	return "", err
}

func (s *server) closeCase(v *visit, c master.Case) (string, error) {
	ending := rescue.Ending{
		Outcome: master.Outcome(v.text("outcome")), Stay: idField[master.Stay](v, "stay"), Partial: v.checked("clashing_nights_only"),
		Sleeps: v.text("sleeps"), Amount: v.money("amount", v.here.Currency), Price: v.money("price", v.here.Currency),
		Confirmed: v.checked(confirmAmountField), Blank: v.text("amount") == "",
	}
	if ending.Outcome == rescue.Outside && ending.Amount != 0 { // The page's amount is a refund.
		return "", v.mistake("amount", v.T("cost.refund_not_outside"))
	}
	if ending.Outcome == rescue.Refunded { // The field is hidden, and may hold what was typed before.
		ending.Sleeps = ""
	}
	revision, required := v.number("revision"), []string{"outcome"}
	if ending.NeedsPlace() {
		required = append(required, "sleeps")
	}
	if err := v.valid(required...); err != nil {
		return "", err
	}
	_, err := s.app.EndCase(v.ctx, v.who, c.ID, &revision, ending)
	return v.T("did.save"), err
}

func (s *server) undoCase(v *visit, c master.Case) (string, error) {
	_, err := s.app.UndoCase(v.ctx, v.who, c.ID)
	return v.T("rescue.did_undo"), err
}
