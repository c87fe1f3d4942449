package main

import (
	"context"
	"fmt"
	"strings"

	"nightbook/internal/daemon"
	"nightbook/internal/infra/backup"
)

type restoreCommand struct {
	File  string `arg:"" help:"The backup."`
	Check bool   `help:"Only check that the file is whole, and that the secret key fits."`

	Installation
}

func (cmd *restoreCommand) Run(ctx context.Context, c console) error {
	file, err := backup.Open(cmd.File)
	if err != nil {
		return err
	}
	defer file.Close()
	words := "It is whole, and the secret key fits. Nothing was restored.\n"
	if cmd.Check {
		err = daemon.CheckBackup(cmd.Settings, file)
	} else {
		err = daemon.Restore(ctx, cmd.Settings, cmd.options(c), file)
		words = `It is restored, and paused: feeds answer 503, and nothing is sold, pushed or alerted.

  1. Start the daemon. It reads every connection again.
  2. Block the nights of direct bookings made since the backup, and have partners send theirs again.
  3. Run "nightbook resume", or sign in and follow the banner.
`
	}
	if err != nil {
		return err
	}
	found := backupOf(cmd.File, file.Manifest)
	return cmd.print(c, found, found.String()+words)
}

type resumeCommand struct {
	Force bool `help:"Do not wait for connections that have not been read since the restore."`

	Installation
}

func (cmd *resumeCommand) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		p, err := d.App.Pause(ctx, commandLine)
		if err != nil {
			return err
		}
		if p.Unread > 0 && !cmd.Force {
			var unread strings.Builder
			for _, u := range p.Waiting {
				reason := "not read whole yet"
				if u.Health.Failures > 0 {
					reason = u.Health.LastError.String()
				}
				fmt.Fprintf(&unread, "\n  %s  %s: %s", u.ID, u.Site, reason)
			}
			return fmt.Errorf("%d of %d connections have not been read since the restore. Wait for the daemon to read them, "+
				"or pass --force and risk selling nights that they have sold:%s", p.Unread, p.Polled, unread.String())
		}
		resumed, err := d.App.EndPause(ctx, commandLine, cmd.Force)
		if err != nil {
			return err
		}
		words := "The installation is not paused.\n"
		if resumed {
			words = "Resumed. Feeds answer again, rooms are on sale, and partners are being sent every night.\n"
		}
		return cmd.print(c, map[string]bool{"resumed": resumed}, words)
	})
}
