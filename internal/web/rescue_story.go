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
		case e.Action == "closed" && e.About.Outcome != rescue.Dismissed, e.Action == "bed_moved":
			c.Story.Sleeps = e.Detail
		case e.Action == "undone", e.Action == "reopened":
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
	line, key, about := storyLine{At: e.At, Who: v.actor(e.Actor)}, "trail."+e.Action, e.About
	if e.Actor == master.Daemon {
		line.Who = ""
	}
	switch e.Action {
	case "first_seen", "given_open", "given_closed", "unreachable": // The actor is a site.
		if line.Who = ""; e.Actor == master.Direct {
			key = "trail.booked_here"
		}
		line.Text = v.T(key, "Site", v.site(e.Actor), "Nights", v.Nights(about.Nights))
	case "note":
		line.Quote = e.Detail
	case "handed_over":
		if e.Detail == "" {
			key = "trail.put_back"
		}
		line.Text = v.T(key, "Name", v.actor(e.Detail))
	case "edited":
		if about.AtDoor != nil {
			line.Text = v.T(map[bool]string{true: "trail.at_door", false: "trail.not_at_door"}[*about.AtDoor]) + " "
		}
		if about.Due != nil || about.AtDoor == nil {
			line.Text += v.T("trail.due", "Time", v.Time(*cmp.Or(about.Due, &c.Case.Due)))
		}
	case "facts", "walked":
		line.Text = v.T(key, "Name", c.stay(v, about.Stay).Name, "Nights", v.Nights(about.Nights))
		if e.Action == "walked" {
			line.Quote = e.Detail
		}
	case "charged":
		line.Text = v.T("cost."+string(about.Cost)) + ": " + v.Money(about.Amount, c.Property.Currency)
	case "answered":
		line.Text = v.T(key, "Answer", v.T("answer."+about.Answer))
	case "closed":
		line.Text = v.T(key, "Outcome", v.T("outcome."+string(about.Outcome)))
	default:
		var place string
		if i := slices.IndexFunc(c.Offers, func(o app.Offer) bool { return o.ID == about.Offer }); i >= 0 {
			place = c.Offers[i].Place()
		}
		line.Text = v.T(key, "Place", place)
		if e.Action == "bed_moved" {
			line.Quote = e.Detail
		}
	}
	return line
}
