package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/importer"
	"nightbook/internal/locale"
)

const (
	progressEvery = 2 * time.Second
	// linksPrinted is the most links that are worth a terminal.
	linksPrinted = 50
)

type importCommand struct {
	Files    []string           `arg:"" type:"existingfile" help:"CSV files of rooms and of bookings, in any order, or the archive that export wrote."`
	DryRun   bool               `short:"n" help:"Say what would happen, and change nothing."`
	Account  string             `placeholder:"NAME" help:"The account, by name or id, for rows that name none. By default, the default account."`
	Dates    importer.DateOrder `enum:",day-first,month-first" default:"" placeholder:"day-first|month-first" help:"How to read a date such as 03/04/2027, if the file does not show."`
	Timezone string             `placeholder:"Asia/Kolkata" help:"The time zone of new properties whose rows give none."`
	Currency string             `placeholder:"INR" help:"Their currency."`
	Links    string             `type:"path" placeholder:"FILE" help:"Write the links to paste into each site to this CSV file."`

	Installation
}

func (cmd *importCommand) Run(ctx context.Context, c console) error {
	var files []importer.File
	for _, name := range cmd.Files {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		files = append(files, importer.File{Name: shortPath(name), Data: data})
	}
	return cmd.with(ctx, c, func(d *daemon.Daemon) (err error) {
		opts := importer.Options{Timezone: cmd.Timezone, Currency: strings.ToUpper(cmd.Currency), Dates: cmd.Dates}
		if cmd.Account != "" {
			if opts.Account, err = accountFor(ctx, d.App, account.Host, cmd.Account); err != nil {
				return err
			}
		}
		im, err := d.App.PlanImport(ctx, commandLine, files, opts, cmd.DryRun)
		if _, ambiguous := errors.AsType[*importer.AmbiguousDate](err); ambiguous {
			return fmt.Errorf("%w, so nothing was imported; add --dates day-first or --dates month-first, or write the dates as 2027-04-03", err)
		} else if err != nil {
			return err
		}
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

type remarkJSON struct {
	File    string `json:"file"`
	Row     int    `json:"row,omitempty"`
	Column  string `json:"column,omitempty"`
	Message string `json:"message"`
}

func (r remarkJSON) String() string {
	place := r.File
	if r.Row > 0 {
		place += fmt.Sprintf(", row %d", r.Row)
	}
	if r.Column != "" {
		place += ", " + r.Column
	}
	return place + ": " + r.Message
}

func inEnglish(remarks []importer.Remark) []remarkJSON {
	all := []remarkJSON{}
	for _, r := range remarks {
		all = append(all, remarkJSON{r.File, r.Row, r.Column, strings.ReplaceAll(r.Wording[locale.English], "\u00a0", " ")})
	}
	return all
}

func (cmd *importCommand) report(c console, r *importer.Report) error {
	problems, notes := inEnglish(r.Problems), inEnglish(r.Notes)
	var words strings.Builder
	for _, note := range notes {
		fmt.Fprintln(&words, "note:", note)
	}
	for _, problem := range problems {
		fmt.Fprintln(&words, "left out:", problem)
	}
	table, added := tabwriter.NewWriter(&words, 0, 0, 2, ' ', 0), "ADDED"
	if cmd.DryRun {
		added = "TO ADD"
	}
	if len(r.Listed()) == 0 {
		fmt.Fprintln(table, "There is nothing to add.")
	} else {
		fmt.Fprintf(table, "\t%s\tALREADY HERE\tPAST OR CANCELLED\n", added)
	}
	for _, t := range r.Listed() {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", t.Name, t.Added, t.Known, t.Skipped)
	}
	var err error
	switch {
	case cmd.DryRun:
		fmt.Fprintln(table, "\nThis was a dry run. Nothing was changed.")
	case cmd.Links != "":
		var file bytes.Buffer
		if err = errors.Join(r.WriteLinks(&file), os.WriteFile(cmd.Links, file.Bytes(), 0o600)); err != nil {
			err = fmt.Errorf("the import is done, but its links were not saved; run it again to save them: %w", err)
			break
		}
		fmt.Fprintf(table, "\nThe %d links to paste into each site's \"import calendar\" are in %s.\n", len(r.Links), shortPath(cmd.Links))
	case len(r.Links) > linksPrinted:
		fmt.Fprintf(table, "\nThere are %d links to paste into the sites. Run this again with --links FILE to save them.\n", len(r.Links))
	case len(r.Links) > 0:
		fmt.Fprintln(table, "\nPaste each link into its site's \"import calendar\":")
		for _, l := range r.Links {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", l.Property, l.Room, l.Site, l.URL)
		}
	}
	err = errors.Join(err, table.Flush(), cmd.print(c, struct {
		DryRun   bool             `json:"dry_run"`
		Counts   importer.Tallies `json:"counts"`
		Problems []remarkJSON     `json:"problems"`
		Notes    []remarkJSON     `json:"notes"`
		Links    []importer.Link  `json:"links"`
	}{cmd.DryRun, r.Tallies, problems, notes, append([]importer.Link{}, r.Links...)}, words.String()))
	if err == nil && len(problems) > 0 {
		return fmt.Errorf("%s; put the rows right and run it again", locale.Printer{Language: locale.English}.T("import.problem_count", "Count", len(problems)))
	}
	return err
}
