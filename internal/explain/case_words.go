package explain

import (
	"strings"
	"time"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Story is a [Timeline] in a reader's words. They rest on the stored lines alone, so they are the same whenever it is read.
type Story struct {
	Title             string
	Heading           []Field // What identifies the case, and how to read its times.
	Cause, Prevention string
	Lines             []Line
}

// Field is a labelled value of a heading.
type Field struct{ Label, Value string }

// Line is an [Event] in words.
type Line struct {
	At       time.Time
	When     string // To the second, with its year and zone.
	Copied   string // Says when, if the line was written down only later.
	Who      string // Empty if no person did it.
	Text     string
	Quote    string // What somebody wrote.
	Internal bool
}

// copiedAfter is how much later than its event a line may be written, and still count as written at the time.
const copiedAfter = time.Minute

// Story tells a timeline, in the time zone of its property.
func (w Words) Story(t Timeline) Story {
	w.Zone, w.ForRecord = t.Property.Zone, true
	site := w.connection(t.Site, t.siteName)
	s := Story{
		Title: w.T("timeline.title", "Home", t.Property.Name),
		Cause: w.T("cause."+string(t.Cause), "Site", site), Prevention: w.T("prevention."+string(t.Cause), "Site", site),
	}
	nights, state := t.Case.Nights, w.T("timeline.still_open")
	for _, e := range t.Events {
		s.Lines = append(s.Lines, w.line(e))
		if e.observed.Kind == master.CaseOpened { // The case's own dwindle as they pass.
			nights = nights.Union(e.About.Nights)
		}
	}
	if t.Case.Closed != nil {
		state = w.T("outcome." + string(t.Case.Outcome))
	}
	s.Heading = []Field{
		{w.T("timeline.case"), t.Case.ID.String()}, {w.T("timeline.room"), t.Room}, {w.T("timeline.nights"), w.Nights(nights)},
		{w.T("timeline.state"), state}, {w.T("timeline.zone"), w.Zone.String() + t.Read.In(w.Zone).Format(" (UTC-07:00)")},
		{w.T("timeline.made"), w.Instant(t.Read)},
	}
	if t.Case.Outcome != rescue.Dismissed && t.Case.Answers() == nil { // Or else there may be nothing to have a cause.
		s.Heading = append(s.Heading, Field{w.T("timeline.cause"), s.Cause})
	}
	return s
}

func (w Words) line(e Event) Line {
	line := Line{At: e.At, When: w.Instant(e.At), Internal: e.Internal}
	if e.Recorded.Sub(e.At) > copiedAfter {
		line.Copied = w.T("timeline.copied", "Time", w.Instant(e.Recorded))
	}
	if e.observed.ID.IsZero() {
		line.Text, line.Quote = w.done(e)
	} else {
		line.Text, e.Actor = w.observed(e), e.observed.Actor
	}
	if e.Actor != master.Daemon {
		line.Who = w.Actor(e.Actor)
	}
	return line
}

// observed tells what the calendar or a site did.
func (w Words) observed(e Event) string {
	v, key := e.observed, "trail."+string(e.Action)
	if v.Kind == master.StayFirstSeen && v.Site == master.Direct {
		key = "trail.booked_here"
	}
	if _, byApp := master.AppOf(v.Site); byApp && v.Kind == master.StayFirstSeen {
		key = "trail.booked_on_app"
	}
	if v.Kind == master.CaseClosed {
		return w.T(key, "Outcome", w.T("outcome."+string(e.About.Outcome)))
	}
	sentences := []string{w.T(key, "Site", w.connection(v.Site, e.siteName), "Nights", w.Nights(v.Nights))}
	if reason := e.failure(); !reason.IsZero() {
		sentences = append(sentences, w.Sentence(w.Message(reason)))
	}
	if v.Guest != "" {
		sentences = append(sentences, w.T("timeline.guest", "Name", v.Guest))
	}
	if !v.Stay.IsZero() && !v.Detail.IsZero() {
		sentences = append(sentences, w.T("timeline.code", "Code", v.Detail.String()))
	}
	return strings.Join(sentences, " ")
}

// done tells what was done on the case, and quotes what was written with it.
func (w Words) done(e Event) (text, quote string) {
	key, about := "trail."+string(e.Action), e.About
	switch e.Action {
	case rescue.ActionNoted:
		return "", e.Detail
	case rescue.ActionReassigned:
		if about.To == "" {
			key = "trail.put_back"
		}
		return w.T(key, "Name", w.Actor(about.To)), ""
	case rescue.ActionTakenOver, rescue.ActionReturned:
		if about.Left {
			key = "trail.returned_left"
		}
		return w.T(key, "Name", w.Actor(about.From)), ""
	case rescue.ActionEdited:
		return w.edited(about), ""
	case rescue.ActionFactsAdded:
		return w.T(key, "Name", w.Guest(e)), ""
	case rescue.ActionWalked:
		if about.Refund {
			key = "trail.refunded"
		}
		return w.T(key, "Name", w.Guest(e), "Nights", w.Nights(about.Nights)), e.Detail
	case rescue.ActionOpenedByHand:
		return w.T(key, "Nights", w.Nights(about.Nights)), e.Detail
	case rescue.ActionAbsent:
		return w.T("trail."+string(about.Outcome)+"_guest", "Name", w.Guest(e)), ""
	case rescue.ActionCharged:
		return w.charged(about), ""
	case rescue.ActionPaid, rescue.ActionUnpaid:
		sides := w.T("settlement.from_to", "Payer", w.T("side."+string(about.Payer)), "Payee", w.T("side."+string(about.Payee)))
		return w.T(key, "Amount", w.Money(about.Amount, about.Currency), "Sides", sides), ""
	case rescue.ActionAnswered:
		return w.T(key, "Answer", w.T("answer."+about.Answer)), ""
	case rescue.ActionClosed:
		if about.Outcome == rescue.Settled { // No other line says where the guest sleeps.
			quote = e.Detail
		}
		return w.T(key, "Outcome", w.T("outcome."+string(about.Outcome))), quote
	case rescue.ActionBedMoved:
		return w.T(key, "Place", about.Place), e.Detail
	}
	if about.Answerer != "" {
		key += "_by_" + string(about.Answerer)
	}
	return w.T(key, "Place", about.Place), ""
}

func (w Words) charged(about rescue.About) string {
	sum := w.T("cost."+string(about.Cost)) + ": " + w.Money(about.Amount, about.Currency)
	if about.PaidBy == "" || about.Amount < 0 {
		return sum
	}
	return w.T("trail.paid_by_"+string(about.PaidBy), "Sum", sum)
}

func (w Words) edited(about rescue.About) string {
	var sentences []string
	if about.AtDoor != nil {
		sentences = append(sentences, w.T(map[bool]string{true: "trail.at_door", false: "trail.not_at_door"}[*about.AtDoor]))
	}
	if about.Due != nil {
		sentences = append(sentences, w.T("trail.due", "Time", w.Time(*about.Due)))
	}
	return strings.Join(sentences, " ")
}
