package web

import (
	"slices"

	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// questionView is an alert that has answers, for parts/questions.html.
type questionView struct {
	master.Alert

	Title, Text string
	Calendar    string
	Next        string // The page to come back to.
	// SameGuests is set for the questions about a stay, which are shown together for each connection.
	SameGuests []sameGuestView
}

// sameGuestView is a stay that may be the guest of a site's entry.
type sameGuestView struct {
	master.Stay

	Question questionView
	Entry    master.Stay
}

// Closes reports whether the nights stay closed for as long as there is no answer.
func (q questionView) Closes() bool { return q.UrgentAt != nil }

// Waits reports whether it settles itself, so that the other answer is to leave it.
func (q questionView) Waits() bool { return slices.Equal(q.Answers, []ground.Answer{ground.Release}) }

// Label is the key of an answer's words.
func (q questionView) Label(answer ground.Answer) string {
	if answer == ground.SameGuest && slices.Contains(q.Answers, ground.BookedThere) {
		return "question.same_guest.direct"
	}
	return "question." + string(q.Kind) + "." + string(answer)
}

// AllBookedThere reports whether every one of the questions can be answered so.
func (q questionView) AllBookedThere() bool {
	return !slices.ContainsFunc(q.SameGuests, func(t sameGuestView) bool { return !slices.Contains(t.Question.Answers, ground.BookedThere) })
}

func isQuestion(a master.Alert) bool { return len(a.Answers) > 0 }

func (s *server) questionRoutes(r routes) { r.post("/questions", s.answerQuestions, s.today) }

// answerQuestions gives one answer to each question that the form names.
func (s *server) answerQuestions(v *visit) error {
	ids := idFields[master.Alert](v, "question")
	if err := v.valid("question", "answer"); err != nil {
		return err
	}
	var last master.Alert
	var nights, settled night.Set
	for _, id := range ids {
		q, err := s.app.AnswerAlert(v.ctx, v.who, id, ground.Answer(v.text("answer")))
		switch code := refusal.CodeOf(err); {
		case code == refusal.NotFound:
			return v.mistake("", v.T("question.changed"))
		case code == refusal.Conflict && len(ids) > 1: // One answer may end another question.
			settled = settled.Union(q.Nights)
			continue
		case err != nil:
			return err
		}
		last, nights = q, nights.Union(q.Nights)
	}
	if last.ID.IsZero() {
		return v.mistake("", v.T("question.changed"))
	}
	at, err := v.place(last.Property, last.Room)
	if err != nil {
		return err
	}
	said := v.T(questionView{Alert: last}.Label(ground.Answer(v.text("answer"))))
	notice := v.T("question.answered", "Room", at.Room.Name, "Nights", v.Nights(nights), "Answer", said)
	settled = settled.Minus(nights)
	if !settled.Empty() {
		notice = warningMark + notice + " " + v.T("question.answered_before", "Nights", v.Nights(settled))
	}
	return v.redirect(v.next("/today"), notice)
}

// questions puts into words those of the alerts that are questions.
func (s *server) questions(v *visit, alerts []master.Alert, next string) (asked []questionView, err error) {
	for _, a := range alerts {
		if !isQuestion(a) {
			continue
		}
		i := slices.IndexFunc(asked, func(q questionView) bool { return q.Kind == a.Kind && q.Seller == a.Seller })
		if i < 0 {
			i, asked = len(asked), append(asked, questionView{
				Alert: a, Title: notify.Title(v.Printer, s.app.Sites(), a), Text: notify.Words(v.Printer, s.app.Sites(), a),
				Calendar: calendarPath(a.Property, a.Nights.Bounds().From), Next: next,
			})
		}
		if a.Stay.IsZero() {
			continue
		}
		stay, err := s.app.Stay(v.ctx, v.who, a.Stay)
		if err != nil {
			return nil, err
		}
		var entry master.Stay
		if a.Kind == master.SameGuest {
			entry, err = s.app.Stay(v.ctx, v.who, a.OtherStay())
		}
		if err != nil {
			return nil, err
		}
		asked[i].Nights, asked[i].SameGuests = asked[i].Nights.Union(a.Nights), append(asked[i].SameGuests, sameGuestView{stay, questionView{Alert: a, Next: next}, entry})
	}
	for _, q := range asked {
		slices.SortFunc(q.SameGuests, func(a, b sameGuestView) int { return a.Dates.From.Sub(b.Dates.From) })
	}
	return asked, nil
}

// questionsOf returns one connection's questions.
func (s *server) questionsOf(v *visit, property master.PropertyID, id master.ConnectionID, next string) ([]questionView, error) {
	alerts, err := s.app.Alerts(v.ctx, v.who, property, false, master.Page[master.Alert]{})
	if err != nil {
		return nil, err
	}
	return s.questions(v, slices.DeleteFunc(alerts, func(a master.Alert) bool { return a.Seller.ID != id }), next)
}
