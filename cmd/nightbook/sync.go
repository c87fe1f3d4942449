package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"nightbook/channels"
	"nightbook/internal/app"
	"nightbook/internal/daemon"
	"nightbook/master"
	"nightbook/master/refusal"
)

// syncsInFlight is few, since all wait on the same budgets as the daemon's own polls.
const syncsInFlight = 8

type syncCommand struct {
	Connections []string `arg:"" optional:"" help:"The ids of the connections to read. By default, all."`
	Property    string   `placeholder:"NAME" help:"Only this property's, by name or id."`
	Failing     bool     `help:"Only those that are failing."`

	Installation
}

type syncedJSON struct {
	ID       master.ConnectionID `json:"id"`
	Property master.PropertyID   `json:"property"`
	Site     string              `json:"site"`
	OK       bool                `json:"ok"`
	Error    string              `json:"error,omitempty"`
	Warnings []string            `json:"warnings,omitempty"`
}

func (r syncedJSON) result() string {
	if r.OK && len(r.Warnings) > 0 {
		return "ok, with warnings: " + r.Warnings[0]
	}
	return cmp.Or(r.Error, "ok")
}

func (cmd *syncCommand) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		connections, err := cmd.choose(ctx, d.App)
		if err != nil {
			return err
		}
		results := make([]syncedJSON, len(connections))
		var group errgroup.Group
		group.SetLimit(syncsInFlight)
		for i, connection := range connections {
			group.Go(func() error {
				synced, err := d.App.Sync(ctx, commandLine, connection.ID)
				if refusal.CodeOf(err) != "" {
					synced.Failure, err = refusal.MessageOf(err), nil
				}
				results[i] = syncedJSON{connection.ID, connection.Property, connection.Site, synced.Failure.IsZero(), synced.Failure.String(), nil}
				for _, warning := range synced.Warnings {
					results[i].Warnings = append(results[i].Warnings, warning.String())
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		rows, failed := [][]any{{"CONNECTION", "SITE", "RESULT"}}, 0
		for _, r := range results {
			rows = append(rows, []any{r.ID, r.Site, r.result()})
			if !r.OK {
				failed++
			}
		}
		if failed > 0 {
			err = fmt.Errorf("%d of %d could not be read", failed, len(results))
		}
		return errors.Join(printList(&cmd.Installation, c, results, rows), err)
	})
}

func (cmd *syncCommand) choose(ctx context.Context, a *app.App) (chosen []app.Connection, err error) {
	if len(cmd.Connections) > 0 && (cmd.Property != "" || cmd.Failing) {
		return nil, errors.New("give ids, or choose with --property and --failing, but not both")
	}
	for _, text := range cmd.Connections {
		var id master.ConnectionID
		_ = id.UnmarshalText([]byte(text)) // Then there is no such connection.
		connection, err := a.Connection(ctx, commandLine, id)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
		chosen = append(chosen, connection)
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	filter := channels.Filter{Failing: cmd.Failing}
	if filter.Property, err = findProperty(ctx, a, cmd.Property); err != nil {
		return nil, err
	}
	chosen, err = a.Connections(ctx, commandLine, filter, master.Page[master.Connection]{})
	return slices.DeleteFunc(chosen, func(c app.Connection) bool { return c.Health.NextPoll == nil }), err
}
