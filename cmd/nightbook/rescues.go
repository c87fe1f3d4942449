package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/internal/daemon"
	"nightbook/master"
	"nightbook/master/night"
)

type rescuesCommand struct {
	State    string `enum:"open,closed,all" default:"open" help:"open, closed or all."`
	Property string `placeholder:"NAME" help:"Only this property's, by name or id."`

	Installation
}

type rescueJSON struct {
	ID           master.CaseID       `json:"id"`
	Property     master.PropertyID   `json:"property"`
	PropertyName string              `json:"property_name"`
	Room         master.RoomID       `json:"room"`
	RoomName     string              `json:"room_name"`
	Certainty    master.Certainty    `json:"certainty"`
	Nights       []night.Night       `json:"nights"`
	Stays        []master.StayID     `json:"stays"`
	Sources      []string            `json:"sources"`
	Due          time.Time           `json:"due"`
	Owner        string              `json:"owner,omitempty"`
	Review       master.ConnectionID `json:"review,omitzero"`
	Closed       *time.Time          `json:"closed,omitempty"`
	Outcome      master.Outcome      `json:"outcome,omitempty"`
	Link         string              `json:"link"`
}

func (cmd *rescuesCommand) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) (err error) {
		filter := master.CaseFilter{Open: cmd.State != "closed", Closed: cmd.State != "open"}
		if filter.Property, err = findProperty(ctx, d.App, cmd.Property); err != nil {
			return err
		}
		cases, err := d.App.CaseSummaries(ctx, commandLine, filter, master.Page[master.Case]{})
		if err != nil {
			return err
		}
		items, rows := []rescueJSON{}, [][]any{{"DUE", "STATE", "NIGHTS", "SOLD BY", "OWNER", "ROOM", "LINK"}}
		for _, s := range cases {
			link := d.Settings.PublicURL + "/rescues/" + s.ID.String()
			sources, soldBy := s.Sellers()
			items = append(items, rescueJSON{
				s.ID, s.Property, s.PropertyName, s.Room, s.RoomName, s.Certainty, slices.Collect(s.Nights.All()), s.Stays, sources,
				s.Due, s.OwnerName, s.Review, s.Closed, s.Outcome, link,
			})
			state := cmp.Or(string(s.Outcome), string(s.Certainty))
			if s.ByHand && s.Outcome == "" {
				state = "by hand"
			}
			if s.Closed == nil && !s.Review.IsZero() {
				state = "host's review"
			}
			rows = append(rows, []any{
				localTime(s.Due), state, fmt.Sprintf("%d from %s", s.Nights.Len(), s.Nights.Bounds().From),
				strings.Join(soldBy, ", "), cmp.Or(s.OwnerName, "-"), s.PropertyName + ", " + s.RoomName, link,
			})
		}
		return printList(&cmd.Installation, c, items, rows)
	})
}
