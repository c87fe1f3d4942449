package web

import (
	"cmp"
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

const rescueSettingsPath = "/rescues/settings"

type planView struct {
	Property     master.Property // Zero for the installation's default.
	Plan         rescue.Plan
	Standard     rescue.Plan
	Deadlines    master.Deadlines
	SupportPhone string
	operator     bool
}

// KeepsShare reports whether the reader's going back to the standard plan would leave the host's share as it is.
func (p planView) KeepsShare() bool {
	return !p.operator && p.Standard.HostPercent > p.Plan.HostPercent
}

// MayInherit reports whether going back to the standard plan is allowed, and would change anything.
func (p planView) MayInherit() bool {
	switch {
	case p.Plan.Inherited:
		return false
	case p.KeepsShare():
		return p.Plan.Mover != p.Standard.Mover
	}
	return p.operator || p.Standard.HostPercent == p.Plan.HostPercent
}

// Minutes returns a deadline as its field holds it.
func (planView) Minutes(d time.Duration) int { return int(d / time.Minute) }

func (s *server) planRoutes(r routes) {
	const path = "/properties/{property}/plan"
	r.get(path, s.showPlan)
	r.post(path, s.savePlan, s.showPlan)
	r.post(path+"/inherit", s.inheritPlan, s.showPlan)
	r.get(path+"/statement", s.downloadStatement)
	r.get(rescueSettingsPath, s.showRescueSettings)
	r.post(rescueSettingsPath+"/plan", s.saveDefaultPlan, s.showRescueSettings)
	r.post(rescueSettingsPath+"/deadlines", s.saveDeadlines, s.showRescueSettings)
	r.post(rescueSettingsPath+"/phone", s.saveSupportPhone, s.showRescueSettings)
}

func (s *server) renderPlan(v *visit, template string, p master.Property) error {
	plan, planErr := s.app.RescuePlan(v.ctx, v.who, p.ID)
	standard, standardErr := s.app.RescuePlan(v.ctx, v.who, master.PropertyID{})
	deadlines, err := s.app.Deadlines(v.ctx, v.who)
	supportPhone, phoneErr := s.app.SupportPhone(v.ctx)
	if err := cmp.Or(planErr, standardErr, phoneErr, err); err != nil {
		return err
	}
	return v.render(template, planView{p, plan, standard, deadlines, supportPhone, v.who.Role == account.Operator})
}

func (s *server) showPlan(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return s.renderPlan(v, "plan", p)
}

func (s *server) showRescueSettings(v *visit) error {
	if v.who.Role != account.Operator {
		return errForbidden
	}
	return s.renderPlan(v, "rescue_settings", master.Property{})
}

func (s *server) setTypedPlan(v *visit, property master.PropertyID, then string) error {
	plan := rescue.Plan{Mover: rescue.MoveRule(v.text("mover")), HostPercent: v.number("host_percent")}
	if err := v.valid("mover", "host_percent"); err != nil {
		return err
	}
	if _, err := s.app.SetRescuePlan(v.ctx, v.who, property, &plan); err != nil {
		return err
	}
	return v.redirect(then, v.T("plan.saved"))
}

func (s *server) savePlan(v *visit) error {
	id := pathID[master.Property](v, "property")
	return s.setTypedPlan(v, id, propertyPath(id)+"/plan")
}

func (s *server) saveDefaultPlan(v *visit) error {
	return s.setTypedPlan(v, master.PropertyID{}, rescueSettingsPath)
}

func (s *server) inheritPlan(v *visit) error {
	id := pathID[master.Property](v, "property")
	if _, err := s.app.SetRescuePlan(v.ctx, v.who, id, nil); err != nil {
		return err
	}
	return v.redirect(propertyPath(id)+"/plan", v.T("plan.saved"))
}

func (s *server) saveDeadlines(v *visit) error {
	const year = 365 * 24 * 60 // Far past the limit, and far short of overflowing.
	minutes := func(name string) time.Duration { return time.Duration(min(max(v.number(name), 0), year)) * time.Minute }
	d := master.Deadlines{WithinDay: minutes("within_day_minutes"), WithinWeek: minutes("within_week_minutes"), Otherwise: minutes("otherwise_minutes")}
	if err := v.valid(); err != nil {
		return err
	}
	if _, err := s.app.SetDeadlines(v.ctx, v.who, d); err != nil {
		return err
	}
	return v.redirect(rescueSettingsPath, v.T("plan.saved"))
}

func (s *server) saveSupportPhone(v *visit) error {
	if _, err := s.app.SetSupportPhone(v.ctx, v.who, v.text("phone")); err != nil {
		return err
	}
	return v.redirect(rescueSettingsPath, v.T("did.save"))
}

// downloadStatement covers the property's whole account.
func (s *server) downloadStatement(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	dates, ok := v.statementDates()
	if !ok {
		return s.renderPlan(v, "plan", p)
	}
	return v.download("statement.csv", csvType, func(w io.Writer) error {
		return s.app.WriteStatement(v.ctx, v.who, p.Account, dates, w)
	})
}
