package web

import (
	"cmp"
	"slices"

	"nightbook/channels/manual"
	"nightbook/internal/exposure"
	"nightbook/master"
)

// shownToday is how many tasks, and how many exposed stays, Today names.
const shownToday = 3

func (s *server) exposureRoutes(r routes) { r.get("/exposures", s.showExposures) }

func (v *visit) exposure(id master.StayID) (exposure.Exposure, error) {
	return v.server.app.Exposure(v.ctx, v.who, id)
}

// exposureSummary is the first few open tasks and exposed stays.
type exposureSummary struct {
	Tasks                   []taskView
	Exposed                 []exposure.Exposure
	MoreTasks, ExposedCount int
}

func (v *visit) exposureSummary(property master.PropertyID) (exposureSummary, error) {
	a := v.server.app
	tasks, tasksErr := v.openTasks(property)
	exposed, exposedErr := a.Exposures(v.ctx, v.who, property, master.Page[master.Stay]{Limit: shownToday})
	count, countErr := a.CountExposed(v.ctx, v.who, property)
	shown := min(len(tasks), shownToday)
	return exposureSummary{tasks[:shown], stillExposed(exposed), len(tasks) - shown, count}, cmp.Or(tasksErr, exposedErr, countErr)
}

// stillExposed drops the stays whose sites have heard in the last few seconds.
func stillExposed(listed []exposure.Exposure) []exposure.Exposure {
	return slices.DeleteFunc(listed, func(e exposure.Exposure) bool { return !e.Exposed() })
}

type exposuresView struct {
	Exposed []exposure.Exposure
	More    string
}

func (s *server) showExposures(v *visit) error {
	listed, err := s.app.Exposures(v.ctx, v.who, master.PropertyID{}, listPage[master.Stay](v))
	if err != nil {
		return err
	}
	if err := preloadPlaces(v, listed, func(e exposure.Exposure) master.RoomID { return e.Stay.Room }); err != nil {
		return err
	}
	shown, more := paged(v, listed, func(e exposure.Exposure) master.StayID { return e.Stay.ID })
	return v.render("exposures", exposuresView{stillExposed(shown), more})
}

// stillSelling names the sites that are still selling a stay's nights.
func (v *visit) stillSelling(e exposure.Exposure) string {
	var names []string
	for _, s := range e.Sites {
		if name := v.site(s.Connection.Site).Name; s.State == exposure.Selling && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return v.List(names)
}

// exposureText says when a site heard of a stay, or when it is likely to.
func (v *visit) exposureText(e exposure.Exposure, s exposure.Site) string {
	switch next := s.FetchSchedule.Next(); {
	case s.State == exposure.Told && s.Connection.Room.IsZero():
		return v.T("exposure.acknowledged")
	case s.State == exposure.Told && s.Since == nil:
		return v.T("exposure.has_closed")
	case s.State == exposure.Told && s.Connection.Kind == manual.Kind:
		return v.T("exposure.ticked", "When", v.Ago(*s.Since))
	case s.State == exposure.Told:
		return v.T("exposure.fetched", "When", v.Ago(*s.Since))
	case s.State != exposure.Selling:
		return v.T("exposure.about_" + string(s.State))
	case s.FetchSchedule.Replaced:
		return v.T("exposure.about_new_link")
	case s.Remedy != exposure.Refresh:
		return v.T("exposure.about_" + string(s.Remedy))
	case next == nil:
		return v.T("exposure.unlearned", "When", v.Ago(*s.FetchSchedule.Last))
	case s.FetchSchedule.Overdue(e.Now):
		return v.T("exposure.overdue", "When", v.Ago(*s.FetchSchedule.Last), "Every", v.Span(s.FetchSchedule.Every))
	case !next.After(e.Now):
		return v.T("exposure.due")
	default:
		return v.T("exposure.likely", "Time", v.Clock(*next), "When", v.Ago(*next))
	}
}

// remedyText says what would make a site stop selling.
func (v *visit) remedyText(s exposure.Site) string {
	name := v.site(s.Connection.Site)
	if profile, _ := v.server.app.Sites().Get(s.Connection.Site); s.Remedy == exposure.Refresh && profile.RefreshButton != "" {
		return v.T("alert.refresh.press", "Site", name, "Button", profile.RefreshButton)
	} else if s.Remedy == exposure.Refresh {
		return v.T("alert.refresh.other", "Site", name)
	}
	return v.T("exposure.do_"+string(s.Remedy), "Site", name)
}
