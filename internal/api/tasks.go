package api

import (
	"context"
	"strings"
	"time"

	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/master"
)

type taskJSON struct {
	ID         string        `json:"id"`
	Property   string        `json:"property"`
	Room       string        `json:"room"`
	Connection string        `json:"connection"`
	Site       string        `json:"site"`
	Action     manual.Action `json:"action" enum:"close,reopen"`
	Nights     []rangeJSON   `json:"nights" doc:"They never change: a new task replaces this one."`
	State      manual.State  `json:"state" enum:"open,done,merged,withdrawn"`
	Asked      time.Time     `json:"asked" doc:"When the first of the tasks that it replaces was made."`
	Reminders  int           `json:"reminders"`
	Ended      *time.Time    `json:"ended,omitempty"`
	DoneBy     string        `json:"done_by,omitempty"`
}

func taskOf(t manual.Task) taskJSON {
	return taskJSON{
		ID: t.ID.String(), Property: t.Property.String(), Room: t.Room.String(), Connection: t.Connection.String(), Site: t.Site,
		Action: t.Action, Nights: rangesOf(t.Nights), State: t.State, Asked: t.Asked, Reminders: t.Reminders, Ended: t.Ended, DoneBy: t.DoneBy,
	}
}

type tasksQuery struct {
	Paging

	State      string `query:"state" enum:"open,done,merged,withdrawn,all" default:"open"`
	Property   string `query:"property"`
	Connection string `query:"connection"`
}

type recordedBooking struct {
	CheckIn  date       `json:"check_in"`
	CheckOut date       `json:"check_out"`
	Units    *int       `json:"units,omitempty" default:"1"`
	Guest    *guestJSON `json:"guest,omitempty"`
	Code     string     `json:"code,omitempty" doc:"The site's reservation code. One that is recorded already is refused."`
	Note     string     `json:"note,omitempty"`
}

func (s *server) taskRoutes() {
	handle(s, operation{id: "list-tasks", route: "GET /v1/tasks", summary: "List what is to be done by hand on manual sites, newest first"},
		func(ctx context.Context, who account.Token, in *tasksQuery) (list[taskJSON], error) {
			f := manual.Filter{
				Scope: master.Scope{Property: idOf[master.Property](in.Property)}, Connection: idOf[master.Connection](in.Connection),
				State: manual.State(strings.TrimPrefix(in.State, "all")),
			}
			return paged(in.Paging, func(p master.Page[manual.Task]) ([]manual.Task, error) { return s.app.Tasks(ctx, who, f, p) },
				func(t manual.Task) manual.TaskID { return t.ID }, taskOf)
		})
	action(s, operation{id: "get-task", route: "GET /v1/tasks/{id}", summary: "Get a task"}, s.app.Task, taskOf)
	action(s, operation{
		id: "tick-task", route: "POST /v1/tasks/{id}/tick", summary: "Say that a task has been done",
		detail: "It covers that task's nights and no others, even if the task has since been merged or withdrawn.",
	}, s.app.Tick, taskOf)
	handle(s, operation{
		id: "record-booking", route: "POST /v1/connections/{id}/bookings", summary: "Record a booking made on a manual site", creates: true,
		detail: "Taken nights do not refuse it: a case opens. Change or cancel it as you would a direct booking.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Connection, recordedBooking]) (stayJSON, error) {
		b := in.Body
		stay, err := s.app.RecordBooking(ctx, who, in.id(), manual.Booking{
			Dates: between(b.CheckIn, b.CheckOut), Units: *b.Units, StayDetails: detailsOf(b.Guest, b.Note), Code: b.Code,
		})
		return stayOf(stay), err
	})
}
