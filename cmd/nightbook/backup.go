package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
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
