package web

import (
	"cmp"
	"slices"
	"time"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// linesUnfolded is how much of a timeline shows before the rest is folded away.
const linesUnfolded = 8

// timeline is a case's timeline in the reader's words, the latest first.
type timeline struct {
	Cause, Prevention string
	Recent, Earlier   []timelineLine
	Sleeps            string // Where the guest sleeps, once the case has closed.
}

type timelineLine struct {
	At        time.Time
	Who, Text string
	Quote     string // What somebody wrote.
}

func (c *caseView) addTimeline(v *visit) error {
	t, err := v.server.app.Timeline(v.ctx, v.who, c.Case.ID)
	if err != nil {
		return err
	}
	site := v.site(t.Site)
	c.Timeline.Cause, c.Timeline.Prevention = v.T("cause."+string(t.Cause), "Site", site), v.T("prevention."+string(t.Cause), "Site", site)
	var lines []timelineLine
	for _, e := range t.Events {
		switch {
		case e.Action == rescue.ActionClosed && e.About.Outcome != rescue.Dismissed, e.Action == rescue.ActionBedMoved:
			c.Timeline.Sleeps = e.Detail
		case e.Action == rescue.ActionUndone, e.Action == rescue.ActionReopened:
			c.Timeline.Sleeps = ""
		}
		lines = append(lines, c.timelineLine(v, e))
	}
	slices.Reverse(lines)
	split := min(len(lines), linesUnfolded)
	c.Timeline.Recent, c.Timeline.Earlier = lines[:split], lines[split:]
	return nil
}

func (c *caseView) timelineLine(v *visit, e rescue.Entry) timelineLine {
	line, key, about := timelineLine{At: e.At, Who: v.actor(e.Actor)}, "trail."+string(e.Action), e.About
	if e.Actor == master.Daemon {
		line.Who = ""
	}
	switch e.Action {
	case rescue.ActionFirstSeen, rescue.ActionGivenOpen, rescue.ActionGivenClosed, rescue.ActionUnreachable: // The actor is a site.
		line.Who = ""
		if e.Actor == master.Direct {
			key = "trail.booked_here"
		}
		line.Text = v.T(key, "Site", v.site(e.Actor), "Nights", v.Nights(about.Nights))
	case rescue.ActionNoted:
		line.Quote = e.Detail
	case rescue.ActionReassigned:
		if e.Detail == "" {
			key = "trail.put_back"
		}
		line.Text = v.T(key, "Name", v.actor(e.Detail))
	case rescue.ActionEdited:
		if about.AtDoor != nil {
			line.Text = v.T(map[bool]string{true: "trail.at_door", false: "trail.not_at_door"}[*about.AtDoor]) + " "
		}
		if about.Due != nil || about.AtDoor == nil {
			line.Text += v.T("trail.due", "Time", v.Time(*cmp.Or(about.Due, &c.Case.Due)))
		}
	case rescue.ActionFactsAdded, rescue.ActionWalked:
		if about.Refund {
			key = "trail.refunded"
		}
		line.Text = v.T(key, "Name", c.stay(v, about.Stay).Name, "Nights", v.Nights(about.Nights))
		if e.Action == rescue.ActionWalked {
			line.Quote = e.Detail
		}
	case rescue.ActionCharged:
		line.Text = v.T("cost."+string(about.Cost)) + ": " + v.Money(about.Amount, c.Property.Currency)
	case rescue.ActionAnswered:
		line.Text = v.T(key, "Answer", v.T("answer."+about.Answer))
	case rescue.ActionClosed:
		line.Text = v.T(key, "Outcome", v.T("outcome."+string(about.Outcome)))
	default:
		var place string
		if i := slices.IndexFunc(c.Offers, func(o app.Offer) bool { return o.ID == about.Offer }); i >= 0 {
			place = c.Offers[i].Place()
		}
		line.Text = v.T(key, "Place", place)
		if e.Action == rescue.ActionBedMoved {
			line.Quote = e.Detail
		}
	}
	return line
}
