package main

import (
	"context"
	"errors"
	"os"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
)

type exportCommand struct {
	File    string `arg:"" type:"path" help:"The zip archive to write. It must not exist."`
	Account string `placeholder:"NAME" help:"The account, by name or id. Not needed while there is only one."`

	Installation
}

func (cmd *exportCommand) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		accountID, err := accountFor(ctx, d.App, account.Host, cmd.Account)
		if err != nil {
			return err
		}
		file, err := os.OpenFile(cmd.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(d.App.Export(ctx, commandLine, accountID, file), file.Close()); err != nil {
			return errors.Join(err, os.Remove(cmd.File))
		}
		return cmd.print(c, map[string]string{"account": accountID.String(), "file": cmd.File},
			"Wrote "+cmd.File+". It has guests' details and private calendar links, so keep it safe.\n")
	})
}
