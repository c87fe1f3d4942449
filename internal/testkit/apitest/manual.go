package apitest

import (
	"fmt"
	"slices"

	"nightbook/master/night"
)

// Manual connects the room to MakeMyTrip by hand, and returns the connection's id.
// If export is not nil, that listing is its feed, and is read once.
func (c Client) Manual(room string, export *Site) string {
	c.t.Helper()
	body := Body{"kind": "manual", "room": room, "site": "makemytrip"}
	if export == nil {
		return c.Create("/v1/connections", body).ID()
	}
	body["import_url"] = export.URL
	id := c.Create("/v1/connections", body).ID()
	export.client, export.Path = c, "/v1/connections/"+id
	export.Sync()
	return id
}

// Task returns a connection's open task for an action.
func (c Client) Task(connection, action string) Value {
	c.t.Helper()
	tasks := c.Get("/v1/tasks?connection=" + connection).List("items")
	i := slices.IndexFunc(tasks, func(task Value) bool { return task.Str("action") == action })
	if i < 0 {
		c.t.Fatalf("there is no task to %s", action)
	}
	return tasks[i]
}

// Tick ticks a task.
func (c Client) Tick(task Value) {
	c.t.Helper()
	c.OK("POST /v1/tasks/"+task.ID()+"/tick", nil).Is("state", "done")
}

// WantTasks checks a connection's open tasks, written as "close [2 4]" in days.
func (c Client) WantTasks(connection string, want ...string) {
	c.t.Helper()
	var got []string
	for _, task := range c.Get("/v1/tasks?connection=" + connection).List("items") {
		got = append(got, task.Str("action")+" "+task.Days("nights"))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		c.t.Fatalf("the tasks are %q, want %q", got, want)
	}
}

// Days returns the ranges at a path as pairs of days, such as "[2 4 7 8]".
func (v Value) Days(path string) string {
	var days []int
	for _, r := range v.List(path) {
		from, _ := night.Parse(r.Str("from"))
		to, _ := night.Parse(r.Str("to"))
		days = append(days, from.Sub(Today), to.Sub(Today))
	}
	return fmt.Sprint(days)
}
