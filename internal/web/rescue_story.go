package web

import (
	"cmp"
	"slices"
	"time"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// linesAtHand is how much of a timeline shows before the rest is folded away.
const linesAtHand = 8

// story is a case's timeline in the reader's words, the latest first.
type story struct {
	Cause, Prevention string
	Recent, Earlier   []storyLine
	Sleeps            string // Where the guest sleeps, once the case has closed.
}

type storyLine struct {
	At        time.Time
	Who, Text string
	Quote     string // What somebody wrote.
}

func (c *caseView) addStory(v *visit) error {
	t, err := v.server.app.Timeline(v.ctx, v.who, c.Case.ID)
	if err != nil {
		return err
	}
	site := v.site(t.Site)
	c.Story.Cause, c.Story.Prevention = v.T("cause."+string(t.Cause), "Site", site), v.T("prevention."+string(t.Cause), "Site", site)
	var lines []storyLine
	for _, e := range t.Events {
		switch {
		case e.Action == rescue.ActionClosed && e.About.Outcome != rescue.Dismissed, e.Action == rescue.ActionBedMoved:
			c.Story.Sleeps = e.Detail
		case e.Action == rescue.ActionUndone, e.Action == rescue.ActionReopened:
			c.Story.Sleeps = ""
		}
		lines = append(lines, c.tell(v, e))
	}
	slices.Reverse(lines)
	split := min(len(lines), linesAtHand)
	c.Story.Recent, c.Story.Earlier = lines[:split], lines[split:]
	return nil
}

func (c *caseView) tell(v *visit, e rescue.Entry) storyLine {
	line, key, about := storyLine{At: e.At, Who: v.actor(e.Actor)}, "trail."+string(e.Action), e.About
	if e.Actor == master.Daemon {
		line.Who = ""
	}
	switch e.Action {
	case rescue.ActionFirstSeen, rescue.ActionGivenOpen, rescue.ActionGivenClosed, rescue.ActionUnreachable: // The actor is a site.
		if line.Who = ""; e.Actor == master.Direct {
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
