package web

import (
	"io"
	"slices"

	"nightbook/internal/explain"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// linesUnfolded is how much of a timeline a case's page shows before the rest is folded away.
const linesUnfolded = 8

// timeline is a case's timeline in the reader's words, the latest first.
type timeline struct {
	explain.Story

	Recent, Earlier []explain.Line
	Sleeps          string // Where the guest sleeps, once the case has closed.
}

func (v *visit) words() explain.Words {
	return explain.Words{Printer: v.Printer, Sites: v.server.app.Sites()}
}

func (c *caseView) addTimeline(v *visit) error {
	t, err := v.server.app.Timeline(v.ctx, v.who, c.Case.ID)
	if err != nil {
		return err
	}
	for _, e := range t.Events {
		switch {
		case e.Action == rescue.ActionClosed && e.About.Outcome != rescue.Dismissed:
			c.Timeline.Sleeps = e.Detail
		case e.Action == rescue.ActionUndone, e.Action == rescue.ActionReopened:
			c.Timeline.Sleeps = ""
		}
		if !e.About.Stay.IsZero() && !slices.Contains(c.Case.Stays, e.About.Stay) {
			c.nameInOffers(e.About.Stay, v.words().Guest(e))
		}
	}
	for _, o := range c.Offers {
		if lodgings := c.Lodgings[o.ID]; slices.ContainsFunc(lodgings, rescue.Lodging.MovedOn) {
			c.Timeline.Sleeps = listLodgings(v.Printer, lodgings)
		}
	}
	c.Timeline.Story = v.words().Story(t)
	lines := c.Timeline.Lines
	slices.Reverse(lines)
	split := min(len(lines), linesUnfolded)
	c.Timeline.Recent, c.Timeline.Earlier = lines[:split], lines[split:]
	return nil
}

// nameInOffers names a guest who has left the case, and whom only its timeline still knows.
func (c *caseView) nameInOffers(stay master.StayID, name string) {
	for _, offers := range [][]caseOffer{c.Live, c.Past} {
		for i := range offers {
			if offers[i].Stay == stay {
				offers[i].Guest = name
			}
		}
	}
}

// showTimeline shows the whole of a timeline, earliest first, as it prints.
func (s *server) showTimeline(v *visit) error {
	t, err := s.app.Timeline(v.ctx, v.who, pathID[master.Case](v, "case"))
	if err != nil {
		return err
	}
	v.here, v.Zone = &t.Property, t.Property.Zone
	return v.render("timeline", struct {
		explain.Story

		Path string
	}{v.words().Story(t), casePath(t.Case.ID)})
}

func (s *server) downloadTimeline(v *visit) error {
	t, err := s.app.Timeline(v.ctx, v.who, pathID[master.Case](v, "case"))
	if err != nil {
		return err
	}
	return v.download(t.FileName(), explain.FileType, func(w io.Writer) error {
		_, err := io.WriteString(w, v.words().File(t))
		return err
	})
}
