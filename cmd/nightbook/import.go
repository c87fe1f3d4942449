package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/importer"
)

const (
	progressEvery = 2 * time.Second
	// propertiesAtOnce keeps two cores busy, and leaves a running daemon most of the database.
	propertiesAtOnce = 4
)

type importCommand struct {
	Files        []string           `arg:"" type:"existingfile" help:"The sites' downloads and sheets of rooms and bookings, in any order, or the archive that export wrote."`
	DryRun       bool               `short:"n" help:"Say what would happen, and change nothing."`
	ApplyChanges bool               `help:"Apply the other dates, other rooms and cancellations that a site's download has for stays that are here. Without it they are only listed."`
	Account      string             `placeholder:"NAME" help:"The account, by name or id, for rows that name none. By default, the default account."`
	Dates        importer.DateOrder `enum:",day-first,month-first" default:"" placeholder:"day-first|month-first" help:"How to read a date such as 03/04/2027, if the file does not show."`
	Timezone     string             `placeholder:"Asia/Kolkata" help:"The time zone of new properties whose rows give none."`
	Currency     string             `placeholder:"INR" help:"Their currency."`
	Links        string             `type:"path" placeholder:"FILE" help:"Write the links to paste into each site to this CSV file."`

	importAnswers
	Installation
}

func (cmd *importCommand) Run(ctx context.Context, c console) error {
	answers, err := cmd.answers()
	if err != nil {
		return err
	}
	var files []importer.File
	for _, name := range cmd.Files {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		files = append(files, importer.File{Name: shortPath(name), Data: data})
	}
	return cmd.with(ctx, c, func(d *daemon.Daemon) (err error) {
		opts := importer.Options{Timezone: cmd.Timezone, Currency: strings.ToUpper(cmd.Currency), Dates: cmd.Dates, Answers: answers}
		opts.Approval.All = cmd.ApplyChanges
		if cmd.Account != "" {
			if opts.Account, err = accountFor(ctx, d.App, account.Host, cmd.Account); err != nil {
				return err
			}
		}
		im, err := d.App.PlanImport(ctx, commandLine, files, opts, cmd.DryRun)
		if open, asks := errors.AsType[*importer.Questions](err); asks {
			return cmd.ask(c, open)
		}
		if err != nil {
			return err
		}
		im.AtOnce = propertiesAtOnce
		told := time.Now()
		err = d.App.Import(ctx, commandLine, im, func() bool {
			if time.Since(told) >= progressEvery {
				fmt.Fprintf(c.err, "%d of %d properties, %d problems\n", im.Report.Done, im.Report.Total, len(im.Report.Problems))
				told = time.Now()
			}
			return true
		})
		if err != nil {
			return fmt.Errorf("stopped after %d of %d properties; run it again to go on: %w", im.Report.Done, im.Report.Total, err)
		}
		return cmd.report(c, &im.Report)
	})
}

// shortPath undoes the parser's making a path absolute.
func shortPath(path string) string {
	dir, _ := os.Getwd()
	return strings.TrimPrefix(path, dir+string(os.PathSeparator))
}
