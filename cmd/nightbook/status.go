package main

import (
	"context"
	"fmt"
	"time"

	"nightbook/internal/daemon"
)

type statusJSON struct {
	State              string     `json:"state"` // running, stopped or paused.
	PublicURL          string     `json:"public_url"`
	Properties         int        `json:"properties"`
	Rooms              int        `json:"rooms"`
	Connections        int        `json:"connections"`
	FailingConnections int        `json:"failing_connections"`
	PausedConnections  int        `json:"paused_connections"`
	OpenCases          int        `json:"open_cases"`
	OverdueCases       int        `json:"overdue_cases"`
	OpenAlerts         int        `json:"open_alerts"`
	ExposedStays       int        `json:"exposed_stays"`
	PollLateness       float64    `json:"poll_lateness_seconds"`
	OldestUnsentPush   float64    `json:"oldest_unsent_push_seconds"`
	LastBackup         *time.Time `json:"last_backup"`
}

type statusCommand struct{ Installation }

func (cmd *statusCommand) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		s, err := d.Status(ctx)
		if err != nil {
			return err
		}
		state, backedUp := "stopped", "never"
		if s.RestoredFrom != nil {
			state = "paused"
		} else if d.AtWork(s) {
			state = "running"
		}
		if s.BackedUp != nil {
			backedUp = localTime(*s.BackedUp)
		}
		return cmd.print(c, statusJSON{
			state, d.Settings.PublicURL, s.Properties, s.Rooms, s.Connections, s.Failing, s.Paused, s.OpenCases, s.OverdueCases,
			s.OpenAlerts, s.Exposed, s.PollLateness.Seconds(), s.UnsentFor.Seconds(), s.BackedUp,
		}, table([][]any{
			{"State", state}, {"Address", d.Settings.PublicURL}, {"Properties", s.Properties}, {"Rooms", s.Rooms},
			{"Connections", fmt.Sprintf("%d (%d failing, %d paused)", s.Connections, s.Failing, s.Paused)},
			{"Open cases", fmt.Sprintf("%d (%d overdue)", s.OpenCases, s.OverdueCases)}, {"Open alerts", s.OpenAlerts},
			{"Stays still on sale elsewhere", s.Exposed}, {"Poll lateness", s.PollLateness.Round(time.Second)},
			{"Oldest unsent push", s.UnsentFor.Round(time.Second)}, {"Last backup", backedUp},
		}))
	})
}
