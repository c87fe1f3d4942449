package web

import (
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

const (
	teamPath = queuePath + "/team"
	// urgentShown is how many cases the summary lists.
	urgentShown = 5
)

// shiftView is the reader's place in the team, for the top of the queue and of its summary.
type shiftView struct {
	Here     string
	Notices  []rescue.Notice
	OnTeam   bool
	OffSince *time.Time
	Team     []rescue.Colleague
	Me       string
	// Colleagues are the others who are on duty.
	Colleagues []choice
}

// rights returns what the reader may do about a case. Off duty, they can take none.
func (s shiftView) rights(v *visit, c master.Case) app.CaseRights {
	rights := app.CaseRightsOf(v.who, c)
	if s.OffSince != nil {
		rights.MayTake, rights.MayTakeOver = false, false
	}
	return rights
}

// teamView is the queue's summary.
type teamView struct {
	shiftView

	Section  string
	Counts   []tabCount
	Mine     int // With each of a review's.
	Urgent   []queueRow
	Unheard  bool            // No alert can reach the reader.
	Property master.Property // The one last looked at, if any.
}

func (s *server) teamRoutes(r routes) {
	r.get(teamPath, s.showTeam)
	r.post(queuePath+"/handover", s.handOver, s.showQueue)
	r.post(queuePath+"/duty", s.setDuty, s.showTeam)
	r.post("/notices/{notice}/dismiss", func(v *visit) error {
		if err := s.app.DismissNotice(v.ctx, v.who, pathID[rescue.News](v, "notice")); err != nil {
			return err
		}
		return v.redirect(v.next(queuePath), "")
	}, s.showQueue)
}

func (s *server) shift(v *visit, here string) (view shiftView, err error) {
	view = shiftView{Here: here, OnTeam: app.OnTeam(v.who), Me: v.who.Caller()}
	if view.Notices, err = s.app.Notices(v.ctx, v.who); err != nil || !view.OnTeam {
		return view, err
	}
	view.Team, err = s.app.Team(v.ctx, v.who)
	view.Team = slices.DeleteFunc(view.Team, func(c rescue.Colleague) bool { return !c.Person && c.Open == 0 })
	for _, c := range view.Team {
		if c.ID == view.Me {
			view.OffSince = c.OffSince
		} else if c.OffSince == nil {
			view.Colleagues = append(view.Colleagues, choice{Value: c.ID, Label: v.T("team.with_cases", "Name", c.Name, "Count", c.Open)})
		}
	}
	return view, err
}

// showTeam is support's Today, and an operator's page under the queue.
func (s *server) showTeam(v *visit) (err error) {
	if !app.OnTeam(v.who) {
		return errForbidden
	}
	view, here := teamView{Section: "rescues"}, teamPath
	if v.who.Role == account.Support {
		view.Section, here = "today", "/today"
		elsewhere := *v // The page does not become that property's.
		if view.Property, err = s.lastProperty(&elsewhere); err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return err
		}
		v.Zone = view.Property.Zone
	}
	if view.shiftView, err = s.shift(v, here); err != nil {
		return err
	}
	if i := slices.IndexFunc(view.Team, func(c rescue.Colleague) bool { return c.ID == view.Me }); i >= 0 {
		view.Mine = view.Team[i].Open
	}
	q, err := s.app.Queue(v.ctx, v.who, rescue.QueueQuery{Tab: rescue.OpenTab}, master.Page[master.Case]{Limit: urgentShown})
	if err != nil {
		return err
	}
	view.Urgent = v.queueRows(q.Cases, true, view.shiftView)
	for _, tab := range []rescue.QueueTab{rescue.AtDoorTab, rescue.OverdueTab, rescue.UnownedTab, rescue.MineTab, rescue.SnoozedTab, rescue.OpenTab} {
		view.Counts = append(view.Counts, tabCount{tab, q.Counts[tab], queuePath + "?show=" + string(tab)})
	}
	if v.who.Role == account.Support {
		own, err := s.app.Destinations(v.ctx, v.who, master.Page[notify.Destination]{})
		if err != nil {
			return err
		}
		view.Unheard = !slices.ContainsFunc(own, func(d notify.Destination) bool { return d.Stopped == nil })
	}
	return v.render("team", view)
}

func (s *server) setDuty(v *visit) error {
	change := app.DutyChange{Agent: idField[account.Token](v, "agent"), On: v.checked("on_duty"), To: idField[account.Token](v, "to"), Note: v.text("note")}
	if err := v.valid(); err != nil {
		return err
	}
	moved, err := s.app.SetDuty(v.ctx, v.who, change)
	if err != nil {
		return err
	}
	notice := v.T("duty.did_leave")
	if !change.Agent.IsZero() {
		notice = v.T("did.save")
	} else if change.On {
		notice = v.T("duty.did_join")
	}
	if moved > 0 && change.To.IsZero() {
		notice += " " + v.T("handover.did_return", "Count", moved)
	} else if moved > 0 {
		notice += " " + v.T("duty.did_give", "Count", moved)
	}
	return v.redirect(v.next(teamPath), notice)
}
