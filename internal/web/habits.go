package web

import (
	"slices"
	"strconv"

	"nightbook/channels/feed"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile"
)

// The booking windows and notice periods that are offered, in days.
var (
	usualWindows = []int{0, 30, 60, 90, 180, 270, 365}
	usualNotices = []int{0, 1, 2, 3, 7}
)

// habitsForm asks how a site sells a room, for parts/questions.html.
type habitsForm struct {
	reconcile.ListingOptions

	Path, Next, Site string
	Windows, Notices []choice
	Links            []choice // Empty unless the room contains others.
}

func (v *visit) habitsForm(c app.Connection, room master.Room, next string) *habitsForm {
	if profile, _ := v.server.app.Sites().Get(c.Site); c.Health.NextPoll == nil || profile.Personal || !v.mayManage() {
		return nil
	}
	h := c.Feed.Options
	form := &habitsForm{
		ListingOptions: h, Path: connectionPath(c.ID) + "/habits", Next: next, Site: v.linkName(c),
		Windows: v.dayChoices(usualWindows, h.WindowDays, v.windowLabel), Notices: v.dayChoices(usualNotices, h.NoticeDays, v.noticeLabel),
	}
	if len(room.Contains) > 0 {
		form.Links = append(v.unsaid(h.LinksRooms == nil), choice{Value: "true", Label: v.T("habits.links_yes")}, choice{Value: "false", Label: v.T("habits.links_no")})
	}
	return form
}

// unsaid is the choice that leaves a habit as it is, which only one that has never been said has.
func (v *visit) unsaid(offered bool) []choice {
	if !offered {
		return nil
	}
	return []choice{{Label: v.T("habits.unsaid")}}
}

func (v *visit) dayChoices(usual []int, said *int, label func(int) string) []choice {
	if said != nil {
		usual = slices.Compact(slices.Sorted(slices.Values(append([]int{*said}, usual...))))
	}
	choices := v.unsaid(said == nil)
	for _, days := range usual {
		choices = append(choices, choice{Value: strconv.Itoa(days), Label: label(days)})
	}
	return choices
}

func (v *visit) windowLabel(days int) string {
	switch {
	case days == 0:
		return v.T("habits.window_none")
	case slices.Contains(usualWindows, days):
		return v.T("habits.window_months", "Count", days/30)
	}
	return v.T("habits.window_days", "Count", days)
}

func (v *visit) noticeLabel(days int) string {
	if days == 0 {
		return v.T("habits.notice_none")
	}
	return v.T("habits.notice_days", "Count", days)
}

func (s *server) saveHabits(v *visit) error {
	habits := reconcile.ListingOptions{
		WindowDays: ifTyped(v, "window_days", v.number("window_days")), NoticeDays: ifTyped(v, "notice_days", v.number("notice_days")),
		LinksRooms: ifTyped(v, "links_rooms", v.text("links_rooms") == "true"),
	}
	if err := v.valid(); err != nil {
		return err
	}
	c, err := s.app.UpdateConnection(v.ctx, v.who, connectionID(v), app.ConnectionSettings{Feed: feed.Options{Listing: habits}})
	if err != nil {
		return err
	}
	return v.redirect(v.next(connectionPath(c.ID)), v.T("did.save"))
}
