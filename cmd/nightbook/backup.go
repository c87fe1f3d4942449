package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
)

type backupJSON struct {
	File        string    `json:"file"`
	Taken       time.Time `json:"taken"`
	Properties  int64     `json:"properties"`
	Stays       int64     `json:"stays"`
	Connections int64     `json:"connections"`
}

func backupOf(file string, m backup.Manifest) backupJSON {
	return backupJSON{file, m.Taken, m.Rows("properties"), m.Rows("stays"), m.Rows("connections")}
}

func (b backupJSON) String() string {
	return fmt.Sprintf("%s shows %s (properties: %d, stays: %d, connections: %d).\n", b.File, localTime(b.Taken), b.Properties, b.Stays, b.Connections)
}

type backupCommand struct {
	File string `arg:"" optional:"" help:"The file to write, or a folder for it. By default, the working directory."`

	Installation
}

func (cmd *backupCommand) Run(ctx context.Context, c console) error {
	path := cmp.Or(cmd.File, ".")
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, time.Now().UTC().Format(backup.ManualName))
	}
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		m, err := installation.BackUp(ctx, d.Pool, secret.New(d.Settings.SecretKey), path)
		if err != nil {
			return err
		}
		key := "the secret_key setting"
		if cmd.SecretKey.IsZero() {
			key = d.KeyFile()
		}
		saved := backupOf(path, m)
		return cmd.print(c, saved, saved.String()+"It is encrypted, and cannot be read without the secret key. Keep a copy of "+key+" somewhere else.\n")
	})
}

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
