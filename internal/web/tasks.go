package web

import (
	"cmp"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/app"
	"nightbook/master"
)

const (
	// An ended task is shown for this long, among this many of the newest.
	endedShownFor, endedLookedAt = 24 * time.Hour, 40
	// sitesOffered is how many manual sites the task list offers to record a booking on.
	sitesOffered = 12
)

func (s *server) taskRoutes(r routes) {
	r.get("/tasks", s.showTasks)
	r.post("/tasks/{task}/tick", s.tickTask, s.showTasks)
	r.get("/connections/{connection}/record", s.showRecordForm)
	r.post("/connections/{connection}/record", s.recordBooking, s.showRecordForm)
}

// taskView is a task, less the nights that have passed at its property.
type taskView struct {
	manual.Task

	At place
}

// Grown reports whether the task has gained nights since the host was first asked.
func (t taskView) Grown() bool { return t.Reminders == 0 && t.Told.After(t.Asked) }

// tasks returns the caller's tasks that still have nights to come, newest first.
func (v *visit) tasks(f manual.Filter, limit int) ([]taskView, error) {
	tasks, err := v.server.app.Tasks(v.ctx, v.who, f, master.Page[manual.Task]{Limit: limit})
	if err != nil {
		return nil, err
	}
	if err := preloadPlaces(v, tasks, func(t manual.Task) master.RoomID { return t.Room }); err != nil {
		return nil, err
	}
	var views []taskView
	for _, task := range tasks {
		at, err := v.place(task.Property, task.Room)
		if err != nil {
			return nil, err
		}
		task.Nights = task.Nights.From(at.Property.Tonight(v.Now))
		if !task.Nights.Empty() {
			views = append(views, taskView{task, at})
		}
	}
	return views, nil
}

// openTasks puts closing before reopening, and the nearest night first.
func (v *visit) openTasks(property master.PropertyID) ([]taskView, error) {
	tasks, err := v.tasks(manual.Filter{Scope: master.Scope{Property: property}, State: manual.Open}, 0)
	slices.SortStableFunc(tasks, func(a, b taskView) int {
		return cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.Nights.Bounds().From, b.Nights.Bounds().From))
	})
	return tasks, err
}

type tasksView struct {
	Open, Withdrawn, Done []taskView
	Unlinked              []app.Connection // The manual sites whose bookings must be typed in.
}

// showTasks is not refreshed in place, unlike other lists: a host who has gone to a
// site with some nights in mind must come back to a button for those same nights.
func (s *server) showTasks(v *visit) error {
	open, openErr := v.openTasks(master.PropertyID{})
	withdrawn, withdrawnErr := v.tasks(manual.Filter{State: manual.Withdrawn}, endedLookedAt)
	done, doneErr := v.tasks(manual.Filter{State: manual.Done}, endedLookedAt)
	sites, sitesErr := s.app.Connections(v.ctx, v.who, channels.Filter{Kind: manual.Kind}, master.Page[master.Connection]{Limit: sitesOffered})
	if err := cmp.Or(openErr, withdrawnErr, doneErr, sitesErr); err != nil {
		return err
	}
	old := func(t taskView) bool { return v.Now.Sub(*t.Ended) > endedShownFor }
	return v.render("tasks", tasksView{
		Open: open, Withdrawn: slices.DeleteFunc(withdrawn, old), Done: slices.DeleteFunc(done, old),
		Unlinked: slices.DeleteFunc(sites, func(c app.Connection) bool { return c.Health.NextPoll != nil }),
	})
}

func (s *server) tickTask(v *visit) error {
	task, err := s.app.Tick(v.ctx, v.who, pathID[manual.Task](v, "task"))
	if err != nil {
		return err
	}
	if _, err := v.enterProperty(task.Property); err != nil {
		return err
	}
	left, err := s.app.Tasks(v.ctx, v.who, manual.Filter{Connection: task.Connection, State: manual.Open}, master.Page[manual.Task]{})
	if err != nil {
		return err
	}
	notice := v.T("tasks.ticked_"+string(task.Action), "Site", v.site(task.Site), "Nights", v.Nights(task.Nights))
	if slices.ContainsFunc(left, func(t manual.Task) bool { return t.Action == task.Action || t.Nights.Overlaps(task.Nights) }) {
		notice += " " + v.T("tasks.changed_meanwhile")
	}
	return v.redirect("/tasks", notice)
}
